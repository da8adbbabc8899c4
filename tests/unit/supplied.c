/* A file that was given with --config, and is not in force. */
#include "common/catalogue/filling.h"
#include "results/policy/policy.h"
#include "results/record/rules.h"
#include "results/report/report.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

static const char *with_seccomp(const char *profile, const char *arguments)
{
    return FORMAT("'profile': ['%s'], 'config': '%s', 'run-arg': [%s]", profile,
                  scratch_json("mine.json", parse("{'defaultAction': 'SCMP_ACT_LOG'}")), arguments);
}

/* "failed", "not-tried", or "" where nothing speaks against the file. */
static const char *state_of(const char *id, const char *arguments, const char *boundaries)
{
    const struct profile *profile =
        selection_for(FORMAT("{%s}", with_seccomp(id, arguments)))->profiles.items[0];
    struct texts measured = texts_split(test_arena(), text_or(boundaries, ""), ",");
    struct profile_result result = {.profile = profile,
                                    .command =
                                        filling_script(test_arena(), profile, SCRIPT_LAUNCH, "/w"),
                                    .measured.boundaries = boundaries ? &measured : NULL};
    rules_check(test_arena(), &(struct record){0}, &result);
    return result.rules.count ? rule_state_names[result.rules.items[0]->result] : "";
}

Test(supplied, a_seccomp_file_is_judged_by_what_is_measured_around_the_runner)
{
    EACH (engine, kept(split_words("docker/default podman/hardened"))) {
        const char *id = text_of(engine);
        assert_text(state_of(id, "", "seccomp,pid namespace"), "");
        assert_text(state_of(id, "'--privileged'", "seccomp"), "");
        assert_text(state_of(id, "'--privileged'", "pid namespace"), "failed");
        assert_text(state_of(id, "'--security-opt seccomp=unconfined'", "pid namespace"), "failed");
        assert_text(state_of(id, "'--security-opt=seccomp=/other'", "seccomp"), "not-tried");
        assert_text(state_of(id, "", NULL), "not-tried");
        assert_text(state_of(id, "", "own kernel"), "not-tried");
    }
    assert_text(state_of("docker/default", "'--security-opt seccomp=/etc/docker/seccomp.json.old'",
                         "seccomp"),
                "not-tried");
}

Test(supplied, no_other_file_may_take_its_place_in_the_verifier)
{
    const char *file = scratch_json("mine.json", parse("{'defaultAction': 'SCMP_ACT_LOG'}"));
    assert_has(with_status(2, SANDSIEVE("run", "--profile", "docker/default", "--config", file,
                                        "--guest-file", "mine.json:/etc/docker/seccomp.json")),
               "would replace mine.json");
}

static void judge_with(struct review *review, const char *policy, enum rule_state state)
{
    struct error err;
    struct rule_result rule = {.rule = "a seccomp profile",
                               .file = "mine.json",
                               .result = state,
                               .reason = "made up",
                               .is_whole_file = true};
    struct profile_result *profile = review->record->profiles.items[0];
    profile->rules.count = 0;
    APPEND(test_arena(), profile->rules, ARENA_NEW(test_arena(), rule));
    review->policy = policy_load(test_arena(), policy, &err);
    review_judge(review);
}

Test(supplied, one_that_is_not_in_force_rejects_whatever_is_allowed_and_every_report_says_so)
{
    struct error err;
    struct review *review = review_of(real_run("run", "docker/hardened"));
    const char *lenient = small_policy(", 'accept_not_applicable': ['allowed-host'],"
                                       " 'allow': [{'payload': '*', 'reason': 'All.'}]");
    judge_with(review, lenient, RULE_NOT_TRIED);
    cr_assert_eq(review->decision, INSUFFICIENT);
    judge_with(review, lenient, RULE_FAILED);
    cr_assert_eq(review->decision, REJECT);
    EACH (format, kept(split_words("verdicts text html page markdown junit sarif csv"))) {
        AUTO_FREE char *text = NULL;
        size_t size = 0;
        FILE *memory = must(open_memstream(&text, &size));
        cr_assert(report_write(memory, text_of(format), review, &err) == 0, "%s", err.text);
        fclose(memory);
        assert_has(text, "mine.json (a seccomp profile) is not in force");
    }
    assert_follows_schema(scratch_json("results.json", as_json(&record_format, review->record)),
                          "results/schemas/results");
}
