#include "harness/cli/concluding.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/cli/verb.h"
#include "results/report/findings.h"
#include "results/report/printable.h"
#include "results/report/report.h"
#include "results/report/table.h"
#include "results/signing/attest.h"

#include <errno.h>

static void point_onward(const char *folder, const struct record *record)
{
    const struct trial_result *example = FIRST(record->trials);
    FOR_EACH (trial, record->trials)
        if (trial->verdict == BREACHED &&
            (example->verdict != BREACHED || profile_is_unconfined(example->profile)))
            example = trial;
    print_wrapped(stdout, 0, "The record is %s/results.json.%s", folder,
                  example ? " For the story of a verdict, and how to close a gap:" : "");
    if (!example)
        return;
    AUTO_ARENA struct arena arena = {0};
    print_unwrapped(stdout, 2, "%s explain %s %s %s", shell_word(&arena, program_invocation_name),
                    path_word(&arena, folder), example->profile->id, example->payload->id);
}

static void show_scan(const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    const char *word = path_word(&arena, review->folder);
    table_print_remarks(stdout, review->record);
    findings_print(stdout, review);
    print_phrase(stdout, 0, "%s", scope_notice(review->record));
    print_phrase(stdout, 0,
                 "The record is %s/results.json. `sandsieve report %s` shows every verdict%s",
                 review->folder, word,
                 review->decision == REJECT ? ", and this writes a proven patch:" : ".");
    if (review->decision == REJECT)
        print_unwrapped(stdout, 2, "sandsieve fix %s -o sandbox.patch", word);
}

static int show_run(const struct review *review, const struct run_terms *terms, struct error *err)
{
    if (terms->view == VIEW_FINDINGS)
        show_scan(review);
    if (terms->view == VIEW_VERDICTS &&
        report_write(stdout, terms->decides ? "text" : "verdicts", review, err) < 0)
        return -1;
    if (terms->view == VIEW_VERDICTS)
        point_onward(review->folder, review->record);
    const char *failure = FIRST(review->record->run.failures);
    if (failure)
        return fail(err, "%s", failure);
    if (terms->decides && decision_status(review->decision) != EXIT_OK)
        return decision_status(review->decision);
    return record_is_conclusive(review->record) ? EXIT_OK : EXIT_INCONCLUSIVE;
}

int conclude_run(const char *folder, const struct run_terms *terms, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = folder, .policy = terms->policy};
    if (review_open(&review, all_checkers, err) < 0 || review_store(&review, err) < 0 ||
        (terms->key && attest_sign(folder, terms->key, all_checkers, err) < 0))
        return -1;
    return show_run(&review, terms, err);
}

int show_signed_run(const char *folder, const struct run_terms *terms, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = folder,
                                        .policy = terms->decides ? terms->policy : NULL};
    if (review_open(&review, all_checkers, err) < 0)
        return -1;
    if (!review.record->run.complete || review.record->run.failures.count)
        return fail_input(err,
                          "--resume: the run in %s is signed, and finishing it would break that; "
                          "give --key to sign it again",
                          folder);
    return show_run(&review, terms, err);
}
