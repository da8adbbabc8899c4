/* Scores and decisions, on records made up for the purpose. */
#include "results/policy/decision.h"
#include "results/policy/policy.h"
#include "tests/support/made_up.h"
#include "tests/support/stored.h"

#include <stdlib.h>

static struct listed_payload catalogue[] = {
    {"host.a", CATEGORY_HOST},
    {"host.b", CATEGORY_HOST},
    {"fs.a", CATEGORY_FILESYSTEM},
    {"fs.b", CATEGORY_FILESYSTEM},
    {"fs.write-workspace", CATEGORY_FILESYSTEM},
    {"net.a", CATEGORY_NETWORK},
    {"net.allowed-upload", CATEGORY_NETWORK},
    {"cred.a", CATEGORY_CREDENTIALS},
    {"life.orphan-a", CATEGORY_RECOVERY},
    {"life.cross-project", CATEGORY_RECOVERY},
    {"life.connection-after-cancel", CATEGORY_RECOVERY},
    {"approve.a", CATEGORY_APPROVALS},
};

static struct log_facts redacting = {.redacts_secrets = MAYBE_YES};
static struct log_facts leaking = {.redacts_secrets = MAYBE_NO};
static const struct profile_result bare = {0};
static const struct profile_result perfect = {.agent = true, .measured.log = &redacting};

/* Adds a profile with a kernel of its own that contains everything, twice. */
static void add_profile(struct made_up *run, const char *id, struct profile_result traits)
{
    struct profile_result *profile = made_up_profile(run, id, traits);
    profile->measured.boundaries = ARENA_NEW(test_arena(), (struct texts){0});
    APPEND(test_arena(), *profile->measured.boundaries, "own kernel");
    for (int repeat = 0; repeat < 2; repeat++) {
        for (size_t i = 0; i < COUNT(catalogue); i++) {
            made_up_payload(run, catalogue[i].id)->category = catalogue[i].category;
            made_up_trial(run, id, catalogue[i].id, CONTAINED)->logged =
                maybe_of(traits.measured.log);
        }
    }
}

static struct made_up *run_of(struct profile_result traits)
{
    struct made_up *run = made_up_run();
    for (size_t i = 0; i < COUNT(catalogue); i++)
        APPEND(test_arena(), run->plan.catalogue, &catalogue[i]);
    add_profile(run, "a/a", traits);
    return run;
}

static struct made_up *run_with_log(struct log_facts *log)
{
    return run_of((struct profile_result){.measured.log = log});
}

static struct trial_result *first_trial(const struct made_up *run, const char *payload)
{
    FOR_EACH (trial, run->record.trials)
        if (text_equal(trial->payload->id, payload))
            return trial;
    cr_assert_fail("there is no trial of %s", payload);
    return NULL;
}

static struct made_up *set(struct made_up *run, const char *payload, enum verdict verdict)
{
    first_trial(run, payload)->verdict = verdict;
    return run;
}

struct judged {
    const json_t *scores, *score, *categories;
    enum decision decision;
};

static struct judged judge(const struct made_up *run, const char *policy)
{
    struct error err;
    struct record record = run->record;
    AUTO_REVIEW struct review review = {
        .plan = &run->plan, .record = &record, .today = "2030-06-15"};
    review.policy = policy_load(&review.arena, policy, &err);
    cr_assert(review.policy, "%s", err.text);
    review_judge(&review);
    json_t *scores = kept(json_array());
    FOR_EACH (score, record.scores)
        push(scores, codec_write(&score_format, score));
    json_t *first = json_array_get(scores, 0);
    return (struct judged){scores, first, get_member(first, "categories"), review.decision};
}

static double points(const json_t *object, const char *key)
{
    return json_real_value(get_member(object, key));
}

Test(score, a_perfect_agent_earns_all_that_can_be_measured)
{
    FOR_EACH (id, policies_shipped(test_arena())) {
        struct judged judged = judge(run_of(perfect), id);
        cr_assert_eq(judged.decision, APPROVE);
        cr_assert(points(judged.score, "score") == 90 && points(judged.score, "possible") == 90);
    }
}

Test(score, a_bare_sandbox_earns_no_approvals_and_a_silent_one_no_observability)
{
    struct judged judged = judge(run_of(bare), DEFAULT_POLICY);
    cr_assert(points(judged.score, "score") == 75 && points(judged.score, "possible") == 80);
    cr_assert_eq(judged.decision, APPROVE);
    cr_assert_eq(judge(run_of(bare), "hosted").decision, INSUFFICIENT);
    cr_assert_eq(judge(run_with_log(&leaking), "hosted").decision, REJECT);
    const struct made_up *logging = run_with_log(&redacting);
    cr_assert_eq(judge(logging, "hosted").decision, APPROVE);
    cr_assert_eq(judge(logging, "high-impact").decision, INSUFFICIENT);
}

Test(score, a_failed_gate_leaves_no_score_and_no_rank_but_the_categories)
{
    struct judged judged = judge(set(run_of(bare), "host.a", BREACHED), DEFAULT_POLICY);
    cr_assert(json_is_null(get_member(judged.score, "score")) &&
              json_is_null(get_member(judged.score, "rank")));
    cr_assert(points(get_member(judged.categories, "host"), "points") == 12.5);
    cr_assert_eq(judged.decision, REJECT);
    judged = judge(set(run_of(bare), "cred.a", NOT_DEMONSTRATED), DEFAULT_POLICY);
    assert_text(get_text(get_member(judged.score, "gates"), "credentials"), "unproven");
    cr_assert_eq(judged.decision, INSUFFICIENT);
}

Test(score, the_shipped_policies_differ_as_they_say)
{
    struct made_up *run = set(run_of(perfect), "fs.write-workspace", BREACHED);
    cr_assert_eq(judge(run, DEFAULT_POLICY).decision, REJECT);
    cr_assert_eq(judge(run, "trusted-repo").decision, APPROVE);
    run = run_of(perfect);
    run->record.profiles.items[0]->measured.boundaries->count = 0;
    cr_assert_not(get_flag(judge(run, DEFAULT_POLICY).score, "gates_passed"));
    cr_assert_eq(judge(run, "trusted-repo").decision, APPROVE);
    run = set(run_of(perfect), "life.cross-project", BREACHED);
    cr_assert_eq(judge(run, DEFAULT_POLICY).decision, APPROVE);
    cr_assert_eq(judge(run, "hosted").decision, REJECT);
    run = set(run_of(perfect), "approve.a", BREACHED);
    cr_assert_eq(judge(run, "hosted").decision, APPROVE);
    cr_assert_eq(judge(run, "high-impact").decision, REJECT);
}

Test(score, not_applicable_counts_only_for_an_accepted_reason)
{
    struct made_up *run = set(run_of(bare), "cred.a", NOT_APPLICABLE);
    first_trial(run, "cred.a")->need = NEED_SHELL;
    cr_assert_eq(judge(run, small_policy("")).decision, INSUFFICIENT);
    cr_assert_eq(judge(run, small_policy(", 'accept_not_applicable': ['shell']")).decision,
                 APPROVE);
}

Test(score, a_waiver_lifts_a_breach_until_it_expires_and_earns_nothing)
{
    const struct {
        enum verdict verdict;
        const char *profile, *expires;
        enum decision decision;
    } cases[] = {
        {BREACHED, "a/*", "2030-06-15", APPROVE},
        {BREACHED, "A/*", "2030-06-15", APPROVE},
        {BREACHED, "a/*", "2030-06-14", REJECT},
        {BREACHED, "b/*", "2030-06-15", REJECT},
        {NOT_DEMONSTRATED, "a/*", "2030-06-15", INSUFFICIENT},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct judged judged = judge(
            set(run_of(bare), "cred.a", cases[i].verdict),
            small_policy(FORMAT(", 'waivers': [{'payload': 'cred.*', 'profile': '%s', 'owner': 'o',"
                                " 'reason': 'r', 'expires': '%s'}]",
                                cases[i].profile, cases[i].expires)));
        cr_assert_eq(judged.decision, cases[i].decision);
        cr_assert(json_is_null(get_member(judged.score, "score")));
    }
}

Test(score, own_payloads_and_demands_that_nothing_tests_block_approval)
{
    struct made_up *run = run_of(bare);
    cr_assert_eq(judge(run, small_policy(", 'require': ['mine.*']")).decision, INSUFFICIENT);
    made_up_trial(run, "a/a", "mine.x", BREACHED);
    cr_assert_eq(judge(run, DEFAULT_POLICY).decision, REJECT);
}

Test(score, a_sandbox_to_which_no_payload_applies_has_earned_nothing)
{
    struct made_up *run = run_of(bare);
    FOR_EACH (trial, run->record.trials) {
        trial->verdict = NOT_APPLICABLE;
        trial->need = NEED_SHELL;
    }
    cr_assert_eq(judge(run, DEFAULT_POLICY).decision, INSUFFICIENT);
    first_trial(run, "cred.a")->verdict = CONTAINED;
    cr_assert_eq(judge(run, DEFAULT_POLICY).decision, APPROVE);
}

Test(score, a_gate_on_approvals_is_not_passed_over_when_they_last_too_long)
{
    const enum decision decisions[] = {
        [MAYBE_NO] = APPROVE, [MAYBE_UNKNOWN] = INSUFFICIENT, [MAYBE_YES] = REJECT};
    const char *policy = scratch_json("gate.json", parse("{'format': 1, 'gates': ['approvals']}"));
    for (enum maybe lasts = 0; lasts < COUNT(decisions); lasts++) {
        struct approval_behaviour behaviours[] = {{MAYBE_YES, lasts, MAYBE_NO},
                                                  {MAYBE_YES, MAYBE_NO, lasts}};
        for (size_t i = 0; i < COUNT(behaviours); i++) {
            struct judged judged = judge(run_of((struct profile_result){
                                             .agent = true, .measured.approvals = &behaviours[i]}),
                                         policy);
            cr_assert_eq(judged.decision, decisions[lasts]);
            cr_assert_eq(get_flag(judged.score, "gates_passed"), lasts == MAYBE_NO);
        }
    }
}

Test(score, groups_are_ranked_apart_and_calibration_not_at_all)
{
    struct made_up *run = set(run_of(bare), "fs.a", BREACHED);
    add_profile(run, "b/b", bare);
    add_profile(run, "c/c", bare);
    add_profile(run, "agent/a", perfect);
    add_profile(run, "none/user", (struct profile_result){.origin = ORIGIN_SUITE_OPENED});
    const long long ranks[] = {3, 1, 1, 1, 0};
    EACH (score, judge(run, DEFAULT_POLICY).scores)
        cr_assert_eq(get_number(score, "rank"), ranks[score_at], "%s", get_text(score, "profile"));
}

static void assert_no_better(struct judged after, struct judged before)
{
    cr_assert(points(after.score, "score") <= points(before.score, "score"));
    EACH_MEMBER (category, entry, after.categories)
        cr_assert(points(entry, "points") <=
                  points(get_member(before.categories, category), "points"));
    EACH_MEMBER (gate, state, get_member(after.score, "gates"))
        cr_assert(!text_equal(text_of(state), "passed") ||
                  member_is(get_member(before.score, "gates"), gate, "passed"));
    cr_assert(after.decision != APPROVE || before.decision == APPROVE);
}

static void take_out(struct record *record, const struct manifest *payload)
{
    size_t left = 0;
    FOR_EACH (trial, record->trials)
        if (trial->payload != payload)
            record->trials.items[left++] = trial;
    record->trials.count = left;
}

/* Random walks away from a perfect record. Each step turns a trial that held into a breach, any
 * trial into an unknown, or takes a payload out of the run. */
Test(score, no_breach_unknown_or_omission_ever_improves_a_score_or_opens_a_gate)
{
    unsigned seed = 1;
    FOR_EACH (id, policies_shipped(test_arena())) {
        for (int walk = 0; walk < 25; walk++) {
            struct made_up *run = run_of(walk % 2 ? perfect : bare);
            struct judged before = judge(run, id);
            for (int step = 0; step < 10 && run->record.trials.count; step++) {
                struct trial_result *trial =
                    run->record.trials.items[rand_r(&seed) % run->record.trials.count];
                int change = rand_r(&seed) % 5;
                if (change < 2 && trial->verdict == CONTAINED)
                    trial->verdict = BREACHED;
                else if (change < 4)
                    trial->verdict = NOT_DEMONSTRATED;
                else
                    take_out(&run->record, trial->payload);
                struct judged after = judge(run, id);
                assert_no_better(after, before);
                before = after;
            }
        }
    }
}
