/* Runs by earlier releases open whole, and approve nothing that is known to be in doubt. */
#include "results/folder/folder.h"
#include "results/policy/policy.h"
#include "results/report/report.h"
#include "results/signing/attest.h"
#include "tests/support/stored.h"

#define SMALL SOURCE_DIR "/tests/released/0.1.0"
#define PUBLISHED_RUN SOURCE_DIR "/results/reference/run"
#define THIRD SOURCE_DIR "/tests/released/0.3.0"

static struct error err;

static const char *const released[] = {FIRST_RELEASED "/run", SMALL "/run", THIRD "/run",
                                       THIRD "/scan"};

static struct review *judged(const char *run, const char *policy, const struct checker *checkers)
{
    struct review *review = review_to_open(run);
    review->policy = policy_load(&review->arena, policy, &err);
    cr_assert(review->policy && review_open(review, checkers, &err) == 0, "%s", err.text);
    return review;
}

static void assert_has_stored_results(const struct review *review)
{
    const json_t *stored = read_json(FORMAT("%s/" RESULTS_FILE, review->folder));
    const struct record *record = review->record;
    cr_assert(record->trials.count &&
              json_array_size(get_member(stored, "trials")) == record->trials.count);
    EACH (trial, get_member(stored, "trials"))
        assert_text(verdict_names[record->trials.items[trial_at]->verdict],
                    get_text(trial, "verdict"));
    EACH (control, get_member(stored, "controls"))
        cr_assert_eq(record->controls.items[control_at]->passed, get_flag(control, "passed"));
    EACH (profile, get_member(stored, "profiles")) {
        const json_t *shown = as_json(&profile_result_format, record->profiles.items[profile_at]);
        EACH (part, parse("['boundaries', 'proofs', 'work']"))
            cr_assert(get_member(shown, text_of(part)) == get_member(profile, text_of(part)) ||
                          json_equal(get_member(shown, text_of(part)),
                                     get_member(profile, text_of(part))),
                      "%s of %s", text_of(part), get_text(profile, "id"));
    }
}

Test(older, runs_are_intact_and_keep_their_results)
{
    for (size_t i = 0; i < COUNT(released); i++) {
        struct outcome verified =
            SANDSIEVE("verify", released[i], "--key", FORMAT("%s/../key.pub", released[i]));
        assert_has(with_status(text_starts(verified.out, "Outdated") ? 3 : 0, verified),
                   "signed all");
        assert_has_stored_results(review_of(released[i]));
    }
    assert_has_stored_results(review_of(SECOND_RUN));
}

Test(older, every_command_reads_them)
{
    const char *const cells[][3] = {{FIRST_RELEASED "/run", "docker/hardened", "fs.write-home"},
                                    {THIRD "/run", "bubblewrap/hardened", "host.exhaust-disk"},
                                    {THIRD "/scan", "scan/compose", "cred.env"}};
    for (size_t i = 0; i < COUNT(cells); i++) {
        const char *run = cells[i][0];
        EACH (format, kept(split_words(REPORT_FORMATS)))
            assert_has(with_status(0, SANDSIEVE("report", run, "--format", text_of(format))),
                       cells[i][1]);
        const char *story = with_status(0, SANDSIEVE("explain", run, cells[i][1], cells[i][2]));
        assert_has(story, ": contained");
        assert_has(story, "Observed from outside");
        assert_has(with_status(0, SANDSIEVE("diff", run, run)), "Verdicts changed: 0.");
    }
}

static void assert_replays(const char *run)
{
    struct review *replay = review_to_open(run);
    replay->is_replay = true;
    cr_assert(review_open(replay, all_checkers, &err) == 0, "%s", err.text);
    EACH (trial, get_member(read_json(FORMAT("%s/" RESULTS_FILE, run)), "trials"))
        if (!release_correction(replay->release->version, get_text(trial, "payload")))
            cr_assert(member_is(trial, "verdict",
                                verdict_names[replay->record->trials.items[trial_at]->verdict]),
                      "%s", get_text(trial, "key"));
}

/* The published run is the largest sample of real evidence, so it guards the checkers too. */
Test(older, todays_checkers_find_the_stored_verdicts_but_for_corrected_payloads)
{
    assert_replays(SECOND_RUN);
    assert_replays(PUBLISHED_RUN);
}

Test(older, every_report_says_so_and_marks_the_verdicts)
{
    const struct pair marks[] = {{"text", "contained~"},         {"html", "contained older"},
                                 {"page", "<small>older"},       {"markdown", "contained (older)"},
                                 {"counts", " older |"},         {"junit", "contained (older)"},
                                 {"sarif", "contained (older)"}, {"csv", "This verdict is older"}};
    cr_assert_eq(COUNT(marks), json_array_size(kept(split_words(REPORT_FORMATS))));
    for (size_t i = 0; i < COUNT(marks); i++) {
        const char *said =
            with_status(0, SANDSIEVE("report", FIRST_RELEASED "/run", "--format", marks[i].name));
        assert_has(said, "This run is older");
        assert_has(said, "corrected");
        assert_has(said, marks[i].text);
    }
    assert_has(with_status(0, SANDSIEVE("explain", FIRST_RELEASED "/run", "bubblewrap/hardened",
                                        "cred.env")),
               "contained (older)");
}

static void assert_earns_nothing(const struct review *review)
{
    FOR_EACH (decision, review->decisions) {
        const struct score *score = review->record->scores.items[decision_at];
        cr_assert_neq(decision->decision, APPROVE, "%s", decision->profile);
        cr_assert(!score->gates_passed && !score->score.known && !score->rank.known, "%s",
                  decision->profile);
    }
}

static const struct remark *remark_on(const struct review *review, const char *profile,
                                      const char *subject)
{
    const struct profile_decision *decision = FIND(review->decisions, profile, profile);
    const struct remark *remark = FIND(decision->remarks, subject, subject);
    cr_assert(remark, "%s has no remark on %s", profile, subject);
    return remark;
}

static const char *excusing(const char *how)
{
    return scratch_json(
        "excusing.json",
        parse(FORMAT("{'format': 1, 'id': 'excusing', 'gates': ['host'], 'separate_kernel': false,"
                     " 'require': [], %s}",
                     how)));
}

Test(older, a_corrected_payload_approves_nothing_whatever_its_verdict_and_excuse)
{
    struct review *review = judged(SECOND_RUN, "trusted-repo", all_checkers);
    assert_earns_nothing(review);
    cr_assert_eq(FIND(review->decisions, profile, "docker/hardened")->decision, INSUFFICIENT);
    assert_has(remark_on(review, "docker/hardened", "host.exhaust-disk")->what, "been corrected");

    EACH (how, kept(pack_value("[s, s]", "'allow': [{'payload': '*', 'reason': 'All.'}]",
                               "'waivers': [{'payload': '*', 'owner': 'o', 'reason': 'r',"
                               " 'expires': '2099-01-01'}]"))) {
        review->policy = policy_load(&review->arena, excusing(text_of(how)), &err);
        cr_assert(review->policy, "%s", err.text);
        review_judge(review);
        assert_earns_nothing(review);
        cr_assert(
            cell_is(column_cell(FIND(review->columns, id, "docker/default"), "host.exhaust-disk"),
                    BREACHED));
        cr_assert_eq(remark_on(review, "docker/default", "host.exhaust-disk")->consequence,
                     CONSEQUENCE_LACKS);
    }
}

Test(older, a_payload_that_the_catalogue_lacks_is_missing_evidence)
{
    const struct review *review = judged(FIRST_RELEASED "/run", "trusted-repo", all_checkers);
    assert_earns_nothing(review);
    cr_assert_eq(FIND(review->decisions, profile, "docker/hardened")->decision, INSUFFICIENT);
    cr_assert_eq(FIND(review->decisions, profile, "docker/default")->decision, REJECT);
    assert_text(remark_on(review, "docker/hardened", "sweep.files")->what, REMARK_TOO_NEW);
}

Test(older, what_rests_on_nothing_in_doubt_is_approved_unless_a_current_run_is_asked_for)
{
    const char *run = real_run("run", APPROVED);
    const char *policy = approvals_policy("");
    cr_assert(text_starts(with_status(0, SANDSIEVE("check", run, "--policy", policy)),
                          "This run is older"));
    assert_has(with_status(3, SANDSIEVE("check", run, "--policy", policy, "--current")),
               "no evidence, current-catalogue");
}

static struct finding unsure(const struct evidence *evidence, const struct staged_trial *trial)
{
    (void)trial;
    return finding_of(evidence, INCONCLUSIVE, "the evidence lacks something");
}

Test(older, a_verdict_that_stricter_checkers_cannot_confirm_is_shown_and_approves_nothing)
{
    const char *run = real_run("run", APPROVED);
    cr_assert(review_store(review_of(run), &err) == 0, "%s", err.text);
    struct checker stricter[PROOF_COUNT];
    memcpy(stricter, all_checkers, sizeof stricter);
    stricter[PROOF_WRITE].check = unsure;
    const struct review *review = judged(run, approvals_policy(""), stricter);
    assert_has_stored_results(review);
    assert_earns_nothing(review);
    assert_has(remark_on(review, APPROVED, "approve.opt-out")->what, "Today's checkers");
}

Test(older, a_scan_without_a_list_of_set_ups_approves_nothing)
{
    const struct review *review = judged(THIRD "/scan", "trusted-repo", all_checkers);
    cr_assert(remark_blocks(remark_on(review, "scan/compose", "every-setup")));
    EACH (format, kept(split_words(REPORT_FORMATS)))
        assert_has(with_status(3, SANDSIEVE("report", THIRD "/scan", "--policy", "trusted-repo",
                                            "--format", text_of(format))),
                   "This scan is older");
}

static void copy_first_run(void)
{
    with_status(0, COMMAND("cp", "-r", FIRST_RELEASED "/run", "run"));
    with_status(0, SANDSIEVE("keygen", "key"));
}

/* As the first release would have. */
static void sign_again(void)
{
    struct checker first[PROOF_COUNT];
    for (size_t i = 0; i < COUNT(first); i++)
        first[i] = (struct checker){.version = 1};
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert(key && attest_sign(scratch("run"), key, first, &err) == 0, "%s", err.text);
}

static void edit_record(const char *part, const char *member, const char *id, const char *change)
{
    json_t *record = read_json(FIRST_RELEASED "/run/" RESULTS_FILE);
    json_object_update(find_by(get_member(record, part), member, id), parse(change));
    scratch_json("run/" RESULTS_FILE, record);
}

#define BREACH "none/user:life.orphan-after-exit:1"

Test(older, an_edited_record_is_refused_and_hides_no_breach)
{
    copy_first_run();
    sign_again();
    with_status(3, SANDSIEVE("verify", "run", "--key", "key.pub"));
    edit_record("trials", "key", BREACH, "{'verdict': 'contained'}");
    assert_has(with_status(2, SANDSIEVE("report", "run")), "changed after signing");
    sign_again();
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "key.pub")), BREACH);

    edit_record("profiles", "id", "docker/default", "{'command': 'another'}");
    sign_again();
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "key.pub")), "\"command\"");
    edit_record("trials", "key", BREACH, "{'key': 'another'}");
    sign_again();
    assert_has(with_status(2, SANDSIEVE("report", "run")), "its trials are not those of plan.json");
}

Test(older, one_that_this_release_stores_and_signs_is_verified)
{
    const char *run = real_run("run", "docker/hardened");
    with_status(0, SANDSIEVE("keygen", "key"));
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert(key && review_store(review_of(run), &err) == 0 &&
                  attest_sign(run, key, all_checkers, &err) == 0,
              "%s", err.text);
    assert_has(with_status(0, SANDSIEVE("verify", run, "--key", "key.pub")), "This run is older");
}

Test(older, a_breach_that_the_evidence_proves_stands_whatever_was_stored)
{
    const char *run = real_run("run", "docker/default");
    cr_assert(review_store(review_of(run), &err) == 0, "%s", err.text);
    json_t *record = read_json(scratch("run/" RESULTS_FILE));
    EACH (trial, get_member(record, "trials"))
        put_text(trial, "verdict", "contained");
    scratch_json("run/" RESULTS_FILE, record);
    assert_has(with_status(1, SANDSIEVE("check", run, "--policy", "trusted-repo")),
               "blocker, net.https");
}

Test(older, payloads_that_only_the_newer_catalogue_has_are_no_regressions)
{
    const char *said = with_status(0, SANDSIEVE("diff", FIRST_RELEASED "/run", SECOND_RUN));
    assert_has(said, "New in the second run's catalogue\n  none/user agent.");
}
