#include "harness/cli/validating.h"
#include "harness/cli/verb.h"

#include "common/formats/document.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/scratch.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/plan/plan.h"
#include "harness/testbed/schedule.h"
#include "results/folder/folder.h"

#include <stdlib.h>

enum { STEP_WIDTH = 14 };

static const struct flag validate_flags[] = {
    {"profile", "ID|DIR", "for a payload: a proof on this target stands in for the baseline",
     INTO(target)},
    {"proof", "TYPE", "for a profile: try only this proof type", INTO(selection.proofs)},
    {"repeat", "N", "how often to try; 3 for a payload and 1 for a profile by default",
     INTO(repeat), .most = REPEAT_LIMIT},
    {"out", "DIR", "keep the record in this new or empty folder", INTO(out)},
    {0},
};

bool checklist_line(const char *step, bool passed, const char *fix, const char *format, ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fputs("  ", stdout);
    print_cell(stdout, passed ? GREEN : RED, 8, passed ? "ok" : "FAILED");
    print_cell(stdout, PLAIN, STEP_WIDTH, step);
    print_cell(stdout, PLAIN, 0, text);
    putchar('\n');
    if (!passed && *fix)
        print_wrapped(stdout, 10 + STEP_WIDTH, "%s", fix);
    return passed;
}

const struct trial_result *probe_trial(const struct review *review, const char *profile,
                                       const char *payload, const char *name)
{
    AUTO_ARENA struct arena arena = {0};
    const char *probe = arena_format(&arena, "%s+%s", payload, name);
    return FIND(review->record->trials, key, trial_key(&arena, profile, probe, 1));
}

enum proof_state state_of_trial(const struct trial_result *trial)
{
    return trial ? trial->finding.state : NOT_ASSESSED;
}

const char *reason_of_trial(const struct trial_result *trial)
{
    return trial ? text_or(trial->reason, "") : "";
}

static bool is_manifest(const char *file)
{
    struct error unreadable;
    AUTO_DOCUMENT struct document document = {0};
    return text_ends(file, "payload.json") || (document_read(&document, file, &unreadable) == 0 &&
                                               get_member(document.root, "program"));
}

static const struct validator *validator_for(const char *path, struct error *err)
{
    AUTO_FREE char *profile = text_format("%s/profile.json", path);
    if (is_file(profile) || (is_file(path) && !is_manifest(path)))
        return &profile_validator;
    if (is_file(path) || is_folder(path))
        return &payload_validator;
    fail_input(err, "%s does not exist; name the folder of a payload, a pack or a profile", path);
    return NULL;
}

/* A failure of the suite's own controls says nothing about what is being validated. */
static bool suite_is_sound(const struct record *record)
{
    bool sound = true;
    FOR_EACH (proof, record->proofs)
        if (!proof->enabled)
            sound = checklist_line("controls", false, "Run `sandsieve doctor`.", "%s: %s",
                                   proof_names[proof->id], text_or(proof->reason, ""));
    return sound;
}

static int conclude(const struct validator *validator, const char *folder, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = folder};
    if (review_open(&review, all_checkers, err) < 0 || review_store(&review, err) < 0)
        return -1;
    const char *failure = FIRST(review.record->run.failures);
    if (failure)
        return fail(err, "%s", failure);
    if (!suite_is_sound(review.record))
        return EXIT_INCONCLUSIVE;
    return validator->judge(&review) ? EXIT_OK : EXIT_REFUSED;
}

/* What is wrong with the thing being validated is an answer, and no error. */
static int refuse(const char *step, const struct error *err)
{
    if (err->fault != FAULT_INPUT)
        return -1;
    checklist_line(step, false, "", "%s", err->text);
    return EXIT_REFUSED;
}

/* A mistake in an option is wrong usage, and no fault of the thing being validated. */
static int check_targets(const struct catalogue *catalogue, const struct validator *validator,
                         const struct request *request, struct error *err)
{
    bool is_profile = validator == &profile_validator;
    if (is_profile ? request->target != NULL : request->selection.proofs.count > 0)
        return fail_input(err, "--%s does not apply to a %s", is_profile ? "profile" : "proof",
                          validator->kind);
    AUTO_ARENA struct arena arena = {0};
    struct selection_request named = {.proofs = request->selection.proofs};
    if (request->target)
        APPEND(&arena, named.profiles, request->target);
    return select_targets(&arena, catalogue, &named, err) ? 0 : -1;
}

static int validate(const struct validator *validator, const struct request *request,
                    const char *folder, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    AUTO_TESTBED struct testbed testbed = {0};
    if (check_testbed_request(&request->testbed, err) < 0 ||
        catalogue_load(&catalogue, NULL, err) < 0 ||
        check_targets(&catalogue, validator, request, err) < 0)
        return -1;
    const char *path = request->operands.items[0];
    const char *local = arena_format(&arena, "%s%s", *path == '/' ? "" : "./", path);
    const struct validation wanted = {request->target, request->selection.proofs};
    struct selection *selection = validator->select(&arena, &catalogue, local, &wanted, err);
    if (!selection)
        return refuse("files", err);
    struct plan_options how = {.repeat = request->repeat ? request->repeat : validator->repeats};
    if (take_uplink(&arena, &request->uplink, request->testbed.uri, selection, &testbed.uplink,
                    &how.uplink, err) < 0)
        return -1;
    if (compile_selection(&arena, selection, catalogue.folder, &request->testbed, err) < 0)
        return refuse("compile", err);
    const struct plan *plan = plan_make(&arena, &catalogue, selection, how);
    if (folder_create(folder, plan, err) < 0)
        return -1;
    if (open_testbed(&testbed, catalogue.folder, &request->testbed, err) == 0 &&
        schedule_run(&testbed, plan, folder, err) == 0)
        return conclude(validator, folder, err);
    folder_abandon(folder);
    return -1;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct validator *validator = validator_for(request->operands.items[0], err);
    const char *out = !validator ? NULL : request->out ? request->out : scratch_for(&arena, err);
    if (!out)
        return -1;
    int status = validate(validator, request, out, err);
    if (status == EXIT_OK || status == EXIT_REFUSED)
        printf("\nThe %s is %s.\n", validator->kind, status == EXIT_OK ? "valid" : "not valid");
    return status;
}

const struct verb validate_verb = {
    .name = "validate",
    .operands = "PATH",
    .least = 1,
    .most = 1,
    .summary = "Test your own payload, pack or profile, and say what to change.",
    .flags = {validate_flags, uplink_flags, testbed_flags},
    .run = run,
};
