#include "harness/cli/verb.h"

#include "common/model/target.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/cli/fixing.h"
#include "results/report/findings.h"
#include "results/report/printable.h"
#include "scan/fix/patch.h"
#include "scan/fix/profiles.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WAIVER_DAYS = 90, TARGETS_IN_WAIVERS = 3 };

static const struct flag fix_flags[] = {
    {"o", "FILE.patch", "where to write the patch", INTO(report_file)},
    {"policy", "NAME|FILE", "close what this policy forbids; by default, the run's own",
     INTO(policy)},
    {"out", "DIR", "keep the run that proves the patch in this new folder", INTO(out)},
    {0},
};

static void print_waiver(const char *profile, const char *payload, const char *target)
{
    char expires[16];
    time_t then = time(NULL) + WAIVER_DAYS * 86400L;
    strftime(expires, sizeof expires, "%F", gmtime(&then));
    json_auto_t *waiver =
        pack_value("{s:o, s:o, s:o*, s:s, s:s, s:s}", "profile", make_text(profile), "payload",
                   make_text(payload), "target", target ? make_text(target) : NULL, "owner", "WHO",
                   "reason", "WHY", "expires", expires);
    AUTO_FREE char *line = must(json_dumps(waiver, JSON_ENSURE_ASCII));
    printf("  %s,\n", line);
}

static void print_waivers(const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    size_t told = 0;
    FOR_EACH (decision, review->decisions) {
        FOR_EACH (remark, decision->remarks) {
            bool is_rule = remark->rule && !remark->rule->is_whole_file && remark_blocks(remark);
            if (!is_rule && (remark->consequence != CONSEQUENCE_REJECTS ||
                             !column_cell(review->columns.items[decision_at], remark->subject)))
                continue;
            if (!told++)
                print_heading(stdout,
                              "To accept what stays open, add these to a policy's \"waivers\"");
            if (!remark->targets.count || remark->targets.count > TARGETS_IN_WAIVERS)
                print_waiver(decision->profile, remark->subject,
                             is_rule ? arena_format(&arena, "rule:%s", remark->rule->rule) : NULL);
            FOR_EACH (target, remark->targets)
                if (remark->targets.count <= TARGETS_IN_WAIVERS && remark_blocks(target))
                    print_waiver(decision->profile, remark->subject, target->exposure->target);
        }
    }
}

/* Elsewhere than above the files, `git apply` passes them over in silence. */
static const char *apply_command(struct arena *arena, const char *root, const char *patch)
{
    const char *here = text_or(arena_adopt(arena, realpath(".", NULL)), "/");
    const char *within = folder_in_repository(arena, root);
    const char *top = path_from(
        arena, "/", arena_format(arena, "%.*s", (int)(strlen(root) + 1 - strlen(within)), root));
    if (text_equal(here, top))
        return arena_format(arena, "git apply %s", path_word(arena, patch));
    return arena_format(arena, "git -C %s apply %s",
                        path_word(arena, path_between(arena, here, top)),
                        path_word(arena, path_from(arena, here, patch)));
}

static int conclude(const struct fixing *fixing, const char *root, const char *path)
{
    struct arena *arena = fixing->arena;
    struct pairs files = {0};
    struct texts kept = {0};
    changes_apply(fixing->scan, fixing->required, fixing->copy_script, &files);
    changes_apply(fixing->scan, fixing->kept, fixing->copy_script, &files);
    const char *patch = patch_make(arena, root, files, fixing->err);
    if (!patch || (*patch && file_write(path, patch, strlen(patch), 0644, fixing->err) < 0))
        return -1;
    FOR_EACH (change, fixing->required)
        APPEND(arena, kept, change->says);
    FOR_EACH (change, fixing->kept)
        APPEND(arena, kept, arena_format(arena, "%s: %s", change->setup->id, change->says));
    print_sentences("Proven changes", kept);
    print_sentences("With the new copy.sh", fixing->side_effects);
    print_sentences("Changes that were tried", fixing->dropped);
    print_waivers(fixing->after);
    findings_print(stdout, fixing->after);
    if (*patch && !work_is_proven(fixing->after))
        print_wrapped(stdout, 0,
                      "Your own work is unproven, since no --work command passed in the run.");
    if (*patch)
        print_phrase(stdout, 0, "That is with the patch. Apply it with `%s`.",
                     apply_command(arena, root, path));
    else
        print_wrapped(stdout, 0, "No change was kept, so no patch was written.");
    return decision_status(fixing->after);
}

/* The patch is for the files as the run saw them. */
static int check_unchanged(const struct scan *scan, const struct review *review)
{
    struct texts changes = scan_changes_since(scan, review->plan);
    return changes.count
               ? fail_input(scan->err, "your files have changed since the run (%s); scan again",
                            texts_in_brief(scan->arena, changes, "; "))
               : 0;
}

static int open_files(struct fixing *fixing, const struct catalogue *catalogue)
{
    AUTO_BUFFER struct buffer script = {.limit = MIB};
    const struct request *request = fixing->request;
    struct selection_request selection = request->selection;
    struct scan_request *listing = arena_copy(fixing->arena, &request->scan, sizeof request->scan);
    listing->lists_only = true;
    fixing->scan = (request->scans ? scan_project : scan_workspace)(
        fixing->arena, catalogue, listing, &selection, fixing->err);
    if (!fixing->scan || file_read(arena_format(fixing->arena, "%s/fix/copy.sh", catalogue->folder),
                                   &script, fixing->err) < 0)
        return -1;
    fixing->copy_script = arena_text(fixing->arena, buffer_text(&script));
    return request->scans ? check_unchanged(fixing->scan, fixing->before)
                          : profiles_as_setups(fixing->scan, fixing->before,
                                               request->selection.profiles, &fixing->renamed);
}

static int check_request(const struct request *given, struct error *err)
{
    json_auto_t *names = given->out ? folder_names(given->out) : NULL;
    AUTO_FREE char *copy = text_copy(text_or(given->report_file, ""));
    if (!*copy)
        return fail_input(err, "fix needs -o FILE.patch, the file to write");
    if (is_folder(given->report_file) || !is_folder(dirname(copy)))
        return fail_input(err, "-o: %s cannot be written; name a file in a folder that exists",
                          given->report_file);
    return json_array_size(names) ? fail_input(err, "--out: %s is not empty", given->out) : 0;
}

static int run(const struct request *given, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_REVIEW struct review before = {0};
    AUTO_ARENA struct arena arena = {0};
    struct changes proposed = {0};
    const char *here = text_or(arena_adopt(&arena, realpath(".", NULL)), "/");
    if (check_request(given, err) < 0 ||
        open_review(&before, given->operands.items[0], given, err) < 0 ||
        catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    if (!before.record->run.complete || plan_is_partial(before.plan))
        return fail_input(err, "%s is not a whole run; finish it first", before.folder);
    if (before.plan->options.uplink.count)
        return fail_input(err, "%s had an uplink, which fix does not open again", before.folder);
    struct request *request = recall_request(&arena, before.folder, err);
    struct fixing fixing = {.arena = &arena, .request = request, .before = &before, .err = err};
    if (!request || open_files(&fixing, &catalogue) < 0)
        return -1;
    request->testbed = given->testbed;
    request->private_key = NULL;
    request->resume = false;
    fixing.out = given->out ? path_from(&arena, here, given->out)
                            : arena_format(&arena, "%s/proof", fixing.scan->stage);
    FOR_EACH (setup, fixing.scan->setups)
        changes_propose(fixing.scan, setup, &before, &proposed);
    fixing.required = changes_required(fixing.scan);
    if (fixing_choose(&fixing, proposed) < 0)
        return -1;
    const char *root = request->scans ? fixing.scan->project->root
                                      : arena_adopt(&arena, must(realpath(".", NULL)));
    return chdir(here) < 0 ? fail_errno(err, "cannot return to %s", here)
                           : conclude(&fixing, root, given->report_file);
}

const struct verb fix_verb = {
    .name = "fix",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary =
        "Write a patch that closes a run's breaches. Each change is tried in the verifier, and is "
        "kept only if a breach closed, none opened, and the work still runs. The exit status is "
        "that of `check` with the patch applied.",
    .flags = {fix_flags, testbed_flags},
    .run = run,
};
