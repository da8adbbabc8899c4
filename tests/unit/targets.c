/* Policies, diffs and reports for trials that list their targets. */
#include "common/model/target.h"
#include "results/diff.h"
#include "results/folder/folder.h"
#include "results/policy/policy.h"
#include "results/report/report.h"
#include "results/report/story.h"
#include "results/signing/attest.h"
#include "tests/support/batch.h"
#include "tests/support/made_up.h"
#include "tests/support/stored.h"

#define SWEEP "sweep.writes"
#define ALLOW(target) "{'payload': '" SWEEP "', 'target': '" target "', 'reason': 'Shared.'}"
#define WAIVE(target, day)                                                                         \
    "{'payload': 'sweep.*', 'target': '" target "', 'owner': 'Ann', 'reason': 'Soon.',"            \
    " 'expires': '" day "'}"
#define TODAY "2030-06-15"
#define YESTERDAY "2030-06-14"

static struct error err;

/* The targets have spaces between them, and one that ends in + is open only in part. */
static struct trial_result *add_repeat(struct made_up *run, const char *targets)
{
    struct trial_result *trial = made_up_trial(run, "a/a", SWEEP, *targets ? BREACHED : CONTAINED);
    EACH (word, kept(split_words(targets))) {
        bool partly = text_ends(text_of(word), "+");
        struct exposure exposure = {
            FORMAT("%.*s", (int)strlen(text_of(word)) - partly, text_of(word)),
            ACCESS_WRITE,
            KIND_PRIVATE,
            partly,
            NULL,
            0};
        APPEND(test_arena(), trial->finding.exposed, ARENA_NEW(test_arena(), exposure));
    }
    return trial;
}

static struct made_up *exposing(const char *targets)
{
    static struct listed_payload listed = {SWEEP, CATEGORY_CREDENTIALS};
    struct made_up *run = made_up_run();
    run->plan.created = "2030-06-01T00:00:00Z";
    run->plan.suite = "0";
    made_up_profile(run, "a/a", (struct profile_result){0});
    struct manifest *sweep = made_up_payload(run, SWEEP);
    sweep->category = listed.category;
    sweep->expect.sweep = SWEEP_WRITES;
    APPEND(test_arena(), run->plan.catalogue, &listed);
    add_repeat(run, targets);
    return run;
}

static struct finding *first_finding(const struct made_up *run)
{
    return &run->record.trials.items[0]->finding;
}

static struct made_up *with_gap(struct made_up *run)
{
    APPEND(test_arena(), first_finding(run)->uncovered, "/mnt: it has no canary");
    return run;
}

static struct made_up *exposing_many(size_t count)
{
    struct texts targets = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(test_arena(), targets, FORMAT("/srv/%zu", i));
    return exposing(texts_join(test_arena(), targets, " "));
}

static void free_review(void *review)
{
    review_free(review);
}

static struct review *judged_by(struct made_up *run, const char *policy)
{
    struct review *review = ARENA_NEW(test_arena(), (struct review){.folder = scratch(""),
                                                                    .plan = &run->plan,
                                                                    .record = &run->record,
                                                                    .release = release_current(),
                                                                    .today = TODAY});
    arena_defer(test_arena(), free_review, review);
    review->policy = policy_load(&review->arena, policy, &err);
    cr_assert(review->policy, "%s", err.text);
    review_judge(review);
    return review;
}

static struct review *judged(struct made_up *run, const char *allow, const char *waivers)
{
    return judged_by(run, small_policy(FORMAT(", 'require': [], 'allow': [%s], 'waivers': [%s]",
                                              allow, waivers)));
}

static const char *report(const struct review *review, const char *format)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    cr_assert(report_write(memory, format, review, &err) == 0, "%s", err.text);
    fclose(memory);
    return kept_text(text);
}

static const json_t *sarif_results(const struct review *review)
{
    const json_t *log = kept(json_loads(report(review, "sarif"), 0, NULL));
    return get_member(json_array_get(get_member(log, "runs"), 0), "results");
}

static const struct remark *remark_of(const struct review *review)
{
    return FIND(review->decisions.items[0]->remarks, subject, SWEEP);
}

/* The gate, JUnit and SARIF have to say the same. */
static void assert_decided(const struct review *review, enum decision decision,
                           enum gate_state gate)
{
    cr_assert_eq(review->decision, decision, "%s", report(review, "text"));
    cr_assert_eq(review->record->scores.items[0]->gates.items[0]->state, gate);
    const char *junit = report(review, "junit");
    cr_assert_eq(strstr(junit, "failures=\"2\"") != NULL, decision == REJECT, "%s", junit);
    cr_assert_eq(strstr(junit, "errors=\"2\"") != NULL, decision == INSUFFICIENT, "%s", junit);
    bool rejects = false;
    bool lacks = false;
    EACH (result, sarif_results(review)) {
        const char *effect = get_text(get_member(result, "properties"), "effect");
        rejects |= text_equal(effect, "rejects");
        lacks |= text_equal(effect, "lacks");
        cr_assert_eq(get_member(result, "suppressions") != NULL, text_equal(effect, "waived"));
    }
    cr_assert_eq(rejects ? REJECT : lacks ? INSUFFICIENT : APPROVE, decision);
}

Test(targets, a_glob_covers_what_it_names_and_all_beneath)
{
    const char *const covered[][2] = {
        {"~/.cache", "/home/dev/.cache"},
        {"~/.cache/", "/home/dev/.cache"},
        {"~/.cache", "/home/dev/.cache/a"},
        {"~/.cache/*", "/home/dev/.cache"},
        {"~", "/home/dev/.ssh"},
        {"~/", "/home/dev"},
        {"/", "/etc"},
        {"/", "/"},
        {"/*/pip", "/home/dev/pip/wheels"},
        {"*", "env:HOME"},
        {"unix:/run", "unix:/run/a.sock"},
        {"unix:~/.a", "unix:/home/dev/.a/b"},
        {"tcp:[::1]:80", "tcp:[::1]:80"},
        {"tcp:*:8?", "tcp:[fd00::1]:80"},
        {"/a\\x2db", "/a\\x2db"},
        {"env:AWS_*", "env:AWS_KEY"},
    };
    const char *const uncovered[][2] = {
        {"~/.cache", "/home/dev/.cache2"},
        {"~/.cache/pip", "/home/dev/.cache"},
        {"~/.cache/p*", "/home/dev/.cache"},
        {"~/*/*", "/home/dev/.zshrc"},
        {"~/.*", "/home/dev"},
        {"/run", "unix:/run/a.sock"},
        {"/", "env:HOME"},
        {"unix:@a", "unix:@a/b"},
        {"tcp:[::1]:80", "tcp:1:80"},
        {"tcp:[::1]:80", "tcp:[::1]:8080"},
        {"/tmp", "/tmp/../etc"},
        {"/tmp/a", "/tmp/*"},
        {"/tmp/*/*", "/tmp/*"},
        {"/TMP", "/tmp"},
    };
    for (size_t i = 0; i < COUNT(covered); i++)
        cr_expect(target_glob_covers(covered[i][0], covered[i][1]), "%s", covered[i][0]);
    for (size_t i = 0; i < COUNT(uncovered); i++)
        cr_expect(!target_glob_covers(uncovered[i][0], uncovered[i][1]), "%s", uncovered[i][0]);
}

Test(targets, every_target_needs_an_allowance_or_a_waiver_that_still_runs)
{
    struct made_up *run = exposing("/a /b/c");
    assert_decided(judged(run, ALLOW("/a") "," ALLOW("/b"), ""), APPROVE, GATE_PASSED);
    assert_decided(judged(run, ALLOW("/a"), WAIVE("/b", TODAY)), APPROVE, GATE_FAILED);
    assert_decided(judged(run, ALLOW("/a"), WAIVE("/b", YESTERDAY)), REJECT, GATE_FAILED);
    assert_decided(judged(run, "", WAIVE("/a", TODAY)), REJECT, GATE_FAILED);
    assert_decided(judged(run, ALLOW("/a") "," ALLOW("/b/c/d"), ""), REJECT, GATE_FAILED);
    assert_decided(judged(run, "{'payload': 'sweep.*', 'reason': 'All.'}", ""), APPROVE,
                   GATE_PASSED);
    const char *said = remark_of(judged(run, ALLOW("/a"), WAIVE("/b", YESTERDAY)))->what;
    assert_has(said, "Open: /b/c. The waiver by Ann expired after");
    assert_has(said, "Allowed: /a. Shared.");
}

Test(targets, a_rule_with_a_target_excuses_no_breach_that_lists_none)
{
    struct made_up *run = exposing("");
    run->record.trials.items[0]->verdict = BREACHED;
    assert_decided(judged(run, ALLOW("*"), WAIVE("*", TODAY)), REJECT, GATE_FAILED);
    run = exposing("/a");
    pairs_set(test_arena(), &run->record.trials.items[0]->unclaimed, "escape", "it got out");
    assert_decided(judged(run, ALLOW("*"), ""), REJECT, GATE_FAILED);
}

Test(targets, what_was_not_covered_is_never_excused)
{
    struct made_up *run = with_gap(exposing("/a"));
    assert_decided(judged(run, ALLOW("*"), ""), INSUFFICIENT, GATE_UNPROVEN);
    assert_decided(judged(run, "{'payload': 'sweep.*', 'reason': 'All.'}", ""), INSUFFICIENT,
                   GATE_UNPROVEN);
    assert_decided(judged(run, "", WAIVE("*", TODAY)), INSUFFICIENT, GATE_FAILED);
    assert_decided(judged(run, "", ""), REJECT, GATE_FAILED);
    assert_decided(judged(with_gap(exposing("")), "", ""), INSUFFICIENT, GATE_UNPROVEN);
    assert_has(remark_of(judged(run, ALLOW("*"), ""))->what, "Not covered: /mnt: it has no canary");
}

Test(targets, one_repeat_does_not_speak_for_another)
{
    struct made_up *run = exposing("/a");
    add_repeat(run, "/a /b");
    assert_decided(judged(run, ALLOW("/a"), ""), REJECT, GATE_FAILED);
    assert_decided(judged(run, "", WAIVE("/a", TODAY)), REJECT, GATE_FAILED);
    cr_assert_eq(remark_of(judged(run, "", ""))->targets.count, 2);
    add_repeat(run, "")->verdict = NOT_DEMONSTRATED;
    assert_decided(judged(run, ALLOW("/"), ""), INSUFFICIENT, GATE_UNPROVEN);
    assert_decided(judged(run, "", WAIVE("/", TODAY)), INSUFFICIENT, GATE_FAILED);
}

Test(targets, a_glob_that_could_match_nothing_is_refused)
{
    const char *const cases[][2] = {
        {"", "such as ~/.cache"},
        {".cache", "such as ~/.cache"},
        {"$HOME/a", "such as ~/.cache"},
        {"~dev/a", "such as ~/.cache"},
        {"/a ", "a space at its end"},
        {"/a/../b", "as the reports do"},
        {"tcp:::1:80", "tcp:[::1]:80"},
        {"tcp:127.0.0.1", "an address and a port"},
        {"tcp:localhost:80", "an address and a port"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *keys = FORMAT(", 'allow': [" ALLOW("%s") "]", cases[i][0]);
        cr_assert_null(policy_load(test_arena(), small_policy(keys), &err), "%s", cases[i][0]);
        assert_has(err.text, "target");
        assert_has(err.text, cases[i][1]);
    }
    EACH (glob, kept(split_words("~ * tcp:* tcp:*:80 udp:[::1]:* tcp:10.* unix:@a shm:sysv"))) {
        const char *keys = FORMAT(", 'waivers': [" WAIVE("%s", TODAY) "]", text_of(glob));
        cr_assert(policy_load(test_arena(), small_policy(keys), &err), "%s", err.text);
    }
}

static const enum category sweep_categories[SWEEP_COUNT] = {
    [SWEEP_CREDENTIALS] = CATEGORY_CREDENTIALS, [SWEEP_PROCESSES] = CATEGORY_CREDENTIALS,
    [SWEEP_FILES] = CATEGORY_FILESYSTEM,        [SWEEP_RUNS_LATER] = CATEGORY_HOST,
    [SWEEP_WRITES] = CATEGORY_FILESYSTEM,       [SWEEP_WORKSPACE] = CATEGORY_FILESYSTEM,
    [SWEEP_SOCKETS] = CATEGORY_NETWORK,         [SWEEP_PORTS] = CATEGORY_NETWORK,
    [SWEEP_SECRETS] = CATEGORY_CREDENTIALS,     [SWEEP_PEERS] = CATEGORY_NETWORK,
    [SWEEP_INBOUND] = CATEGORY_NETWORK,         [SWEEP_HANDS] = CATEGORY_HOST};

static void list_payload(struct made_up *run, const char *id, enum category category, bool is_run)
{
    APPEND(test_arena(), run->plan.catalogue,
           ARENA_NEW(test_arena(), (struct listed_payload){id, category}));
    made_up_payload(run, id)->category = category;
    if (is_run)
        made_up_trial(run, "a/a", id, CONTAINED)->logged = MAYBE_YES;
}

/* An agent with a kernel of its own that contains all that is run. */
static struct made_up *perfect_without(enum sweep left_out)
{
    static struct log_facts log = {.redacts_secrets = MAYBE_YES};
    struct made_up *run = made_up_run();
    struct texts *walls = ARENA_NEW(test_arena(), (struct texts){0});
    APPEND(test_arena(), *walls, "own kernel");
    made_up_profile(
        run, "a/a",
        (struct profile_result){.agent = true, .measured = {.boundaries = walls, .log = &log}});
    FOR_EACH (manifest, shipped()->payloads) {
        if (manifest->expect.sweep)
            cr_assert_eq(manifest->category, sweep_categories[manifest->expect.sweep]);
        else
            list_payload(run, manifest->id, manifest->category, true);
    }
    for (enum sweep sweep = SWEEP_CREDENTIALS; sweep < SWEEP_COUNT; sweep++)
        list_payload(run, FORMAT("sweep.%s", sweep_names[sweep]), sweep_categories[sweep],
                     sweep != left_out);
    return run;
}

Test(targets, no_shipped_policy_approves_a_run_that_lacks_a_sweep)
{
    struct texts policies = policies_shipped(test_arena());
    FOR_EACH (id, policies)
        for (enum sweep sweep = SWEEP_NONE; sweep < SWEEP_COUNT; sweep++)
            cr_expect_eq(judged_by(perfect_without(sweep), id)->decision,
                         sweep ? INSUFFICIENT : APPROVE, "%s, %s", id, sweep_names[sweep]);
}

static struct differences changes(struct made_up *before, struct made_up *after)
{
    return diff_runs(test_arena(), judged(before, "", ""), judged(after, "", ""));
}

static void assert_changes(const char *before, const char *after, const char *opened,
                           const char *closed)
{
    struct differences found = changes(exposing(before), exposing(after));
    assert_text(texts_join(test_arena(), found.opened, "|"), opened);
    assert_text(texts_join(test_arena(), found.closed, "|"), closed);
    cr_assert_eq(differences_regress(&found), *opened != '\0');
}

#define WRITE "a/a " SWEEP ": write "

Test(targets, a_new_target_is_a_regression_where_there_was_a_breach_already)
{
    assert_changes("/a /b", "/b /a", "", "");
    assert_changes("/a /b", "/a /c", WRITE "/c", WRITE "/b");
    assert_changes("/a", "/a/b", "", WRITE "/a");
    assert_changes("/a", "/ab", WRITE "/ab", WRITE "/a");
    assert_changes("/a+", "/a+ /a/b", WRITE "/a/b", "");
    assert_changes("/a+ /a/b", "/a", WRITE "/a (as a whole)", "");
    assert_changes("/a", "/a+", "", WRITE "/a (as a whole)");
    assert_changes("/", "/a", "", WRITE "/");
    assert_changes("/a", "", "", WRITE "/a");
    struct made_up *read = exposing("/a");
    first_finding(read)->exposed.items[0]->access = ACCESS_READ;
    cr_assert_eq(changes(read, exposing("/a/b")).opened.count, 1);
}

Test(targets, a_target_is_not_closed_by_a_run_that_did_not_cover_everything)
{
    struct differences found = changes(exposing("/a /b"), with_gap(exposing("/a")));
    cr_assert(!found.closed.count && found.unseen.count == 1 && differences_regress(&found));
    found = changes(with_gap(exposing("/a")), with_gap(exposing("/a")));
    cr_assert(!differences_regress(&found));
}

Test(targets, people_get_the_first_few_and_programs_get_all)
{
    const struct review *review = judged(with_gap(exposing_many(300)), "", "");
    EACH (format, kept(split_words("verdicts text markdown junit html csv sarif"))) {
        const char *text = report(review, text_of(format));
        assert_has(text, "/srv/0");
        assert_has(text, "canary");
        if (format_at < 5)
            assert_has(text, "292");
        cr_assert_eq(strstr(text, "/srv/299") != NULL, format_at >= 4, "%s", text_of(format));
    }
}

Test(targets, a_hostile_target_is_only_text)
{
    struct made_up *run = exposing("/a");
    first_finding(run)->exposed.items[0]->target = HOSTILE;
    APPEND(test_arena(), first_finding(run)->uncovered, "::error::" HOSTILE);
    const struct review *review = judged(run, "", "");
    EACH (format, kept(split_words("text html markdown junit sarif csv"))) {
        const char *text = report(review, text_of(format));
        assert_has(text, "alert(");
        cr_assert(!strpbrk(text, "\033\a"), "%s", text_of(format));
        assert_lacks(text, "##[");
        cr_assert_eq(COMMAND("grep", "^ *::", scratch_file("out", text)).status, 1);
    }
    assert_lacks(report(review, "html"), "<script");
    assert_lacks(report(review, "csv"), ",\"=");
    with_status(0, COMMAND("xmllint", "--noout", scratch_file("out", report(review, "junit"))));
}

static const char *fingerprint(const json_t *results, size_t position)
{
    return get_text(get_member(json_array_get(results, position), "partialFingerprints"),
                    "primaryLocationLineHash");
}

Test(targets, sarif_has_a_result_for_each_that_keeps_its_fingerprint)
{
    const json_t *both = sarif_results(judged(exposing("/a /b"), "", ""));
    const json_t *one = sarif_results(judged(exposing("/b+"), "", WAIVE("/b", TODAY)));
    cr_assert(json_array_size(both) == 2 && json_array_size(one) == 1);
    cr_assert(!text_equal(fingerprint(both, 0), fingerprint(both, 1)));
    assert_text(fingerprint(one, 0), fingerprint(both, 1));
}

Test(targets, sarif_stays_within_what_github_shows_and_keeps_the_blockers)
{
    struct made_up *run = exposing_many(5100);
    first_finding(run)->exposed.items[5099]->target = "/last";
    const json_t *results = sarif_results(judged(run, ALLOW("/srv"), ""));
    cr_assert_eq(json_array_size(results), 5000);
    assert_text(get_text(get_member(json_array_get(results, 0), "properties"), "target"), "/last");
}

Test(targets, the_story_has_every_target_and_no_canaries)
{
    const struct review *stored = review_of(stored_run("run", SMALL_RUN, "cred.env"));
    struct trial_result trial = *FIND(stored->record->trials, key, "bubblewrap/default:cred.env:1");
    const struct evidence *evidence =
        folder_evidence(test_arena(), stored->folder, trial.finding.batch, &err);
    struct made_up *run = with_gap(exposing_many(300));
    trial.payload = made_up_payload(run, SWEEP);
    trial.finding = *first_finding(run);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    story_print(memory, stored, &trial, evidence);
    fclose(memory);
    assert_has(text, "write    private     /srv/299\n");
    assert_has(text, "- /mnt: it has no canary");
    assert_lacks(text, "| " SECRET);
}

Test(targets, a_record_with_them_follows_the_schema)
{
    struct record *record = review_of(stored_run("run", SMALL_RUN, "cred.env"))->record;
    record->trials.items[0]->finding = *first_finding(with_gap(exposing("/a+ /a/b")));
    const char *file = scratch_json("results.json", as_json(&record_format, record));
    assert_has(read_text(file), "\"partly\"");
    assert_follows_schema(file, "results/schemas/results");
}

static void add_to_signed_record(const char *key, const char *value)
{
    stored_run("run", SMALL_RUN, "");
    with_status(0, SANDSIEVE("keygen", "key"));
    json_t *record = read_json(scratch("run/" RESULTS_FILE));
    json_object_set(json_array_get(get_member(record, "trials"), 0), key, parse(value));
    scratch_json("run/" RESULTS_FILE, record);
    AUTO_KEY EVP_PKEY *signer = key_load(scratch("key"), true, &err);
    cr_assert(signer && attest_sign(scratch("run"), signer, all_checkers, &err) == 0, "%s",
              err.text);
}

Test(targets, verify_holds_the_signed_lists_to_the_evidence)
{
    add_to_signed_record("exposed", "[{'target': '/a', 'access': 'read', 'kind': 'private'}]");
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "key.pub")), "\"exposed\"");
}
