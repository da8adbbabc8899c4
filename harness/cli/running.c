#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/mask.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/cli/running.h"
#include "harness/plan/plan.h"
#include "harness/plan/shard.h"
#include "harness/testbed/schedule.h"
#include "results/audit/audit.h"
#include "results/folder/folder.h"
#include "results/report/findings.h"
#include "results/report/printable.h"
#include "results/report/report.h"
#include "results/report/table.h"
#include "results/signing/attest.h"

#include <errno.h>
#include <string.h>
#include <time.h>

const struct flag key_flags[] = {
    {"key", "FILE", "sign the record with this key, from `sandsieve keygen`", INTO(private_key)},
    {0},
};

static const struct plan *make_plan(struct arena *arena, const struct catalogue *catalogue,
                                    const struct request *request, bool controls_only,
                                    struct testbed *testbed, struct error *err)
{
    if (refuse_uplink_for_project(request, err) < 0)
        return NULL;
    struct selection_request wanted = request->selection;
    wanted.privacy = ARENA_NEW(arena, (struct privacy){.arena = arena});
    testbed->privacy = wanted.privacy;
    bool has_project = request->scans || request->scan.workspace || request->scan.included.count;
    const struct scan *scan = has_project ? (request->scans ? scan_project : scan_workspace)(
                                                arena, catalogue, &request->scan, &wanted, err)
                                          : NULL;
    if (has_project && !scan)
        return NULL;
    if (request->scans && !request->is_quiet)
        describe_scan(scan);
    if (request->scans && request->repeats)
        print_sentences("Changed since the first scan", scan_changes_since(scan, request->repeats));
    if (!controls_only && !wanted.profiles.count && !wanted.wrap && !wanted.scanned)
        wanted.profiles = catalogue->controls.default_profiles;
    struct selection *selection = select_targets(arena, catalogue, &wanted, err);
    struct plan_options how = {.controls_only = controls_only,
                               .isolate = request->isolate,
                               .repeat = request->repeat ? request->repeat : 1};
    if (!selection || check_testbed_request(&request->testbed, err) < 0 ||
        take_uplink(arena, request, selection, &testbed->uplink, &how.uplink, err) < 0 ||
        compile_selection(arena, selection, catalogue->folder, &request->testbed, err) < 0)
        return NULL;
    const struct plan *whole = plan_make(arena, catalogue, selection, how);
    return request->shard.count
               ? plan_shard(arena, whole, request->shard.index, request->shard.count)
               : whole;
}

static const char *folder_for(struct arena *arena, const struct request *request)
{
    char name[64];
    time_t now = time(NULL);
    strftime(name, sizeof name, "sandsieve-%Y%m%d-%H%M%S", localtime(&now));
    return request->out ? request->out : arena_text(arena, name);
}

static void point_onward(const char *folder, const struct record *record)
{
    const struct trial_result *example = FIRST(record->trials);
    FOR_EACH (trial, record->trials)
        if (trial->verdict == BREACHED &&
            (example->verdict != BREACHED || text_starts(example->profile->id, "none/")))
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
    if (terms->decides && decision_status(review) != EXIT_OK)
        return decision_status(review);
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

/* Without a key nothing in a signed folder may change, so the run can only be shown again. */
static int show_signed_run(const char *folder, const struct run_terms *terms, struct error *err)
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

/* A folder that no longer matches its signature must not come out of a resume freshly signed. */
static int take_up_signed_run(const char *folder, EVP_PKEY *key, struct error *err)
{
    if (attest_check(folder, key, err) < 0)
        return -1;
    folder_unsign(folder);
    return 0;
}

static int check_released(const struct plan *plan, struct error *err)
{
    if (audit_catalogue(plan, err))
        return 0;
    fail_within(err, "the shipped manifests are not those of a released catalogue; `./dev "
                     "catalogue` makes them one");
    return -1;
}

int run_selection(const struct request *request, bool controls_only, const struct policy *policy,
                  struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    AUTO_TESTBED struct testbed testbed = {0};
    const char *folder = folder_for(&arena, request);
    AUTO_KEY EVP_PKEY *key = NULL;
    if (request->private_key && !(key = key_load(request->private_key, true, err)))
        return -1;
    if (request->resume && !request->out)
        return fail_input(err, "--resume needs --out DIR, the folder of the run to finish");
    const struct run_terms terms = {policy, request->policy != NULL, key,
                                    request->is_quiet ? VIEW_NOTHING
                                    : request->scans  ? VIEW_FINDINGS
                                                      : VIEW_VERDICTS};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    const struct plan *plan = make_plan(&arena, &catalogue, request, controls_only, &testbed, err);
    if (!plan || check_released(plan, err) < 0)
        return -1;
    AUTO_CLOSE int lock = folder_begin(folder, plan, request->resume, err);
    if (lock < 0)
        return -1;
    if (folder_is_signed(folder) && !key)
        return show_signed_run(folder, &terms, err);
    if (take_up_signed_run(folder, key, err) < 0)
        return -1;

    bool ran = open_testbed(&testbed, catalogue.folder, &request->testbed, err) == 0 &&
               (request->is_quiet || remember_request(folder, request, err) == 0) &&
               schedule_run(&testbed, plan, folder, err) == 0;
    const struct privacy *privacy = testbed.privacy;
    testbed_close(&testbed);
    if (ran)
        return conclude_run(folder, &terms, err);
    mask_apply(mask_new(&arena, mask_pieces(&arena, privacy->values)), err->text,
               strlen(err->text));
    struct error later;
    if (!folder_abandon(folder))
        conclude_run(folder, &terms, &later);
    return -1;
}
