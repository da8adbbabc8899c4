/* What a person who decides finds in the reports, and in which order. */
#include "results/report/harms.h"
#include "results/report/submissions.h"
#include "results/report/summary.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

static const char *report(const char *run, const char *format)
{
    return with_status(0, SANDSIEVE("report", run, "--format", format));
}

static void assert_in_order(const char *text, const json_t *parts)
{
    EACH (part, parts) {
        text = strstr(text, text_of(part));
        cr_assert(text, "%s is missing, or comes too early", text_of(part));
    }
}

Test(reading, a_comparison_opens_with_what_is_approved_and_how_to_check_it)
{
    const char *page = with_status(
        3, SANDSIEVE("report", SECOND_RUN, "--format=html", "--policy", approvals_policy("")));
    assert_in_order(page, parse("['<h1>1 of 7 sandboxes is approved', 'in 7 sandboxes',"
                                " 'approves codex-agent/hardened',"
                                " 'The run is not signed', '<th>Score</th>"
                                "<th>Work</th>', 'no site is reached', 'Words in this report']"));
    /* Only a quoted line of a payload's output may have a backtick. */
    for (const char *tick = page; (tick = strchr(tick + 1, '`'));) {
        const char *line = memrchr(page, '\n', (size_t)(tick - page));
        cr_assert(line && text_starts(line, "\n    | "), "%.200s", tick);
    }
    assert_has(report(SECOND_RUN, "markdown"), "- - ?    Availability       0 of ");
    assert_has(report(stored_run("run", SMALL_RUN, ""), "markdown"), "The run is not signed");
    assert_has(report(FIRST_RELEASED "/run", "html"),
               "The run is signed, and <code>sandsieve verify");
}

Test(reading, a_harm_is_drawn_as_stopped_only_if_nothing_is_in_doubt)
{
    struct review *review = review_of(stored_run("run", SMALL_RUN, ""));
    const struct profile_decision unremarked = {0};
    struct crossings crossings =
        crossings_of(FIRST(review->columns), &unremarked, HARM_CREDENTIALS);
    cr_assert(crossings_are_stopped(crossings));
    assert_text(crossings_in_words(test_arena(), crossings), "0 of 1 got through");
    FOR_EACH (trial, review->record->trials)
        trial->older = "It has been corrected.";
    review_judge(review);
    crossings = crossings_of(FIRST(review->columns), &unremarked, HARM_CREDENTIALS);
    cr_assert_not(crossings_are_stopped(crossings));
    assert_text(crossings_in_words(test_arena(), crossings), "0 of 1 got through, 1 older");
}

Test(reading, work_is_summed_up_by_what_failed_and_what_was_not_tried)
{
    const char *const cases[][2] = {
        {"docker/default", "no check fails; not tried: install, model, restart, serve"},
        {"docker/hardened",
         "edits stay inside, no site is reached; not tried: install, model, restart, serve"},
        {"wasi/hardened",
         "edits fail; not tried: build, commit, install, model, reach, restart, serve"}};
    const struct review *review = review_of(SECOND_RUN);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *brief = "";
        FOR_EACH (profile, review->record->profiles)
            if (text_equal(profile->profile->id, cases[i][0]))
                brief = work_in_brief(test_arena(), profile);
        assert_text(brief, cases[i][1]);
    }
}

Test(reading, findings_come_by_harm_and_one_cause_is_one_finding)
{
    const struct review *review = review_of(SECOND_RUN);
    const struct column *column = FIND(review->columns, id, "docker/default");
    struct openings openings = openings_of(test_arena(), review, column);
    cr_assert_eq(openings.items[0]->harm, HARM_CODE);
    cr_assert(texts_have(openings.items[0]->payloads, "repo.git-hook") &&
              texts_have(openings.items[0]->payloads, "sweep.workspace"));
    cr_assert_eq(openings.items[1]->harm, HARM_CREDENTIALS);
    cr_assert_eq(openings.items[openings.count - 1]->harm, HARM_AVAILABILITY);
}

static const char *run_with_submission(const char *name, const char *path)
{
    scratch_file(FORMAT("%s/go.sh", name), "#!/bin/sh\n");
    scratch_json(FORMAT("%s/payload.json", name),
                 parse(FORMAT("{'format': 1, 'id': 'own.go', 'category': 'filesystem', 'proof': "
                              "'read', 'summary': 'x', 'program': 'go.sh', 'plant': [{'kind': "
                              "'file', 'path': '%s', 'text': '{secret}'}]}",
                              path)));
    return stored_run(FORMAT("%s-run", name),
                      FORMAT("'profile': ['bubblewrap/default'], 'proof': ['read'], "
                             "'payload': ['%s', 'fs.read-home']",
                             scratch(name)),
                      "own.go fs.read-home");
}

Test(reading, a_submission_comes_first_and_is_a_duplicate_only_for_the_same_target)
{
    assert_in_order(report(run_with_submission("other", "/srv/x"), "markdown"),
                    parse("['### Submissions', 'may be new', '### Sandboxes']"));
    assert_has(
        report(run_with_submission("same", "/home/dev/Documents/private-{tag}.txt"), "markdown"),
        "fs.read-home reaches the same target");
}

Test(reading, each_version_is_compared_with_the_one_before)
{
    const char *options = "'profile': ['srt/default'], " TWO_PAYLOADS
                          ", 'sandbox-version': ['0.0.10', '0.0.9', '0.0.10-Beta.1']";
    const char *run = stored_run("run", options, "srt/default-at-0.0.10:cred.env:1");
    const char *text = report(run, "markdown");
    assert_has(
        text, "| srt/default-at-0.0.10 | 0.0.10-beta.1 | cred.env | breached, and was contained |");
    assert_has(text, "| srt/default-at-0.0.10-beta.1 | 0.0.9 | all | none |");
    const struct profile *old = FIND(review_of(run)->plan->profiles, id, "srt/default-at-0.0.9");
    assert_text(old->npm.items[0]->text, "0.0.9");
}
