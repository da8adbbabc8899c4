#include "harness/cli/validating.h"
#include "harness/cli/verb.h"

#include "common/document.h"
#include "common/file.h"
#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "harness/plan/plan.h"
#include "harness/plan/schedule.h"
#include "harness/plan/select.h"
#include "results/folder.h"

#include <stdlib.h>

enum { REPEAT_LIMIT = 1000, STEP_WIDTH = 14 };

static const struct flag validate_flags[] = {
    {"profile", "ID|DIR", "for a payload: a proof on this target stands in for the baseline",
     false},
    {"proof", "TYPE", "for a profile: try only this proof type", true},
    {"repeat", "N", "how often to try; 3 for a payload and 1 for a profile by default", false},
    {"out", "DIR", "keep the record in this new or empty folder", false},
    {NULL, NULL, NULL, false},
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

json_t *add_probe(json_t *selection, const json_t *manifest, const char *name)
{
    json_t *probe = json_deep_copy(manifest);
    put(probe, "id", make_format("%s+%s", get_text(manifest, "id"), name));
    put(probe, "probe", json_true());
    put(probe, "shares_launch", json_false());
    put(get_or_add(selection, "probes", json_object), get_text(probe, "id"), probe);
    return probe;
}

const json_t *probe_trial(const struct review *review, const char *profile, const char *payload,
                          const char *name)
{
    AUTO_FREE char *key = text_format("%s:%s+%s:1", profile, payload, name);
    return find_by(get(review->record, "trials"), "key", key);
}

static bool is_manifest(const char *file)
{
    struct error unreadable;
    AUTO_DOCUMENT struct document document = {0};
    return text_ends(file, "payload.json") ||
           (document_read(&document, file, &unreadable) == 0 && get(document.root, "program"));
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
static bool suite_is_sound(const json_t *record)
{
    bool sound = true;
    EACH (proof, get(record, "proofs"))
        if (!get_flag(proof, "enabled"))
            sound = checklist_line("controls", false, "Run `sandsieve doctor`.", "%s: %s",
                                   get_text(proof, "id"), get_text(proof, "reason"));
    return sound;
}

static int conclude(const struct validator *validator, const char *folder, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = folder};
    if (review_open(&review, all_checkers, err) < 0 ||
        folder_store(folder, POLICY_FILE, review.policy, err) < 0 ||
        folder_store_results(folder, review.record, err) < 0)
        return -1;
    const json_t *failure = json_array_get(get(get(review.record, "run"), "failures"), 0);
    if (failure)
        return fail(err, "%s", text_of(failure));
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
                         const json_t *options, struct error *err)
{
    const char *other = validator == &profile_validator ? "profile" : "proof";
    if (get(options, other))
        return fail_input(err, "--%s does not apply to a %s", other, validator->kind);
    json_auto_t *named =
        make("{s:[O*], s:O*}", "profile", get(options, "profile"), "proof", get(options, "proof"));
    json_auto_t *selection = select_targets(catalogue, named, err);
    return selection ? 0 : -1;
}

static int validate(const struct validator *validator, const json_t *options, const char *folder,
                    struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_SITE struct site site = {0};
    struct plan_options how = {.repeat = validator->repeats};
    if (option_number(options, "repeat", REPEAT_LIMIT, &how.repeat, err) < 0 ||
        open_site(NULL, NULL, options, err) < 0 || catalogue_load(&catalogue, NULL, err) < 0 ||
        check_targets(&catalogue, validator, options, err) < 0)
        return -1;
    json_auto_t *selection = validator->select(&catalogue, operand(options, 0), options, err);
    if (!selection)
        return refuse("files", err);
    json_auto_t *plan = plan_make(&catalogue, selection, &how);
    if (compile_payloads(plan, catalogue.folder, options, err) < 0)
        return refuse("compile", err);
    if (folder_create(folder, plan, err) < 0)
        return -1;
    if (open_site(&site, catalogue.folder, options, err) == 0 &&
        schedule_run(&site, plan, folder, err) == 0)
        return conclude(validator, folder, err);
    folder_abandon(folder);
    return -1;
}

static int run(const json_t *options, struct error *err)
{
    const char *temporary = getenv("TMPDIR");
    const struct validator *validator = validator_for(operand(options, 0), err);
    AUTO_FREE char *scratch =
        text_format("%s/sandsieve-validate-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!validator)
        return -1;
    if (!mkdtemp(scratch))
        return fail_errno(err, "cannot create %s", scratch);
    int status =
        validate(validator, options, get(options, "out") ? get_text(options, "out") : scratch, err);
    tree_remove(scratch);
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
    .flags = {validate_flags, site_flags},
    .run = run,
};
