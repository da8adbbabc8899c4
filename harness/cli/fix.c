#include "harness/cli/verb.h"

#include "common/model/target.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/cli/fixing.h"
#include "harness/cli/running.h"
#include "results/report/findings.h"
#include "results/report/printable.h"
#include "scan/fix/patch.h"
#include "scan/fix/profiles.h"
#include "scan/setups/setups.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WAIVER_DAYS = 90, TARGETS_IN_WAIVERS = 3 };

static const struct flag fix_flags[] = {
    {"o", "FILE.patch", "where to write the patch", INTO(report_file)},
    {"policy", "NAME|FILE", "close what this policy forbids; by default, the run's own",
     INTO(review.policy)},
    {"out", "DIR", "keep the run that proves the patch in this new folder", INTO(out)},
    {"var", "NAME=VALUE", "as for that scan, which kept no value", INTO(scan.variables)},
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
    const char *top = text_or(repository_top(arena, root), root);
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
    print_sentences("Work that stops with the patch",
                    harm_between(arena, fixing->before, fixing->after, fixing->renamed).losses);
    print_sentences("Proven changes", kept);
    print_sentences("With the new copy.sh", fixing->side_effects);
    print_sentences("Changes that were tried", fixing->dropped);
    print_sentences("What stays open, and why", fixing_remains(fixing));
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
    print_sentences("Your working day, once that is committed", fixing_working_day(fixing));
    return decision_status(fixing->after->decision);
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

/* Another value could close a breach that a change would then get the credit for. */
static int check_same_values(const struct scan *scan, const struct review *review)
{
    const char *id = scan_given_otherwise(scan, review->plan);
    return id ? fail_input(scan->err,
                           "with these --var values, %s is not what the run tested; give the "
                           "values that the scan had, or scan again",
                           id)
              : 0;
}

/* The values show only in the files that a scan makes, for which it needs its images. */
static int open_files(struct fixing *fixing, const struct catalogue *catalogue,
                      struct run_subject subject)
{
    struct selection_request wanted = subject.selection;
    bool has_values = subject.project.variables.count;
    subject.project.lists_only = !has_values;
    subject.project.packs_later = true;
    if (subject_go_online(fixing->arena, &subject, fixing->err) < 0)
        return -1;
    fixing->scan = subject_open(fixing->arena, catalogue, &subject, &wanted, fixing->err);
    if (!fixing->scan)
        return -1;
    fixing->copy_script = pairs_find(fixing->scan->everyday, COPY_SCRIPT);
    if (!subject.scans)
        return profiles_as_setups(fixing->scan, fixing->before, subject.selection.profiles,
                                  &fixing->renamed);
    if (check_unchanged(fixing->scan, fixing->before) < 0)
        return -1;
    return has_values ? check_same_values(fixing->scan, fixing->before) : 0;
}

/* The hosts and keys that `fix` is given are added to the run's, for the runs that it makes. */
static int take_proxy_options(struct arena *arena, const struct request *request,
                              struct run_subject *subject, struct error *err)
{
    struct texts hosts = request->selection.custom.allow_hosts;
    if (!subject->scans && (hosts.count || request->scan.credentials.count))
        return fail_input(err, "--allow-host and --credential are for the files of a scan; for a "
                               "profile, start from docker/everyday");
    FOR_EACH (host, hosts)
        texts_add(arena, &subject->selection.custom.allow_hosts, host);
    FOR_EACH (credential, request->scan.credentials)
        texts_add(arena, &subject->project.credentials, credential);
    return allowed_add_named(arena, &(struct allowed_hosts){0}, hosts, err);
}

struct prover {
    struct run_order first;
    struct scan *scan;
};

static int run_attempt(void *context, const struct attempt *attempt, struct error *err)
{
    const struct prover *prover = context;
    struct run_order order = prover->first;
    struct selection_request *selection = &order.subject.selection;
    order.out = attempt->out;
    order.subject.project.changed = attempt->files;
    selection->with_checks = true;
    if (attempt->payloads) {
        selection->payloads = *attempt->payloads;
        selection->proofs = (struct texts){0};
    }
    if (!order.subject.scans && profiles_stage(prover->scan, attempt->files, selection) < 0)
        return -1;
    return run_ordered(&order, err) < 0 ? -1 : 0;
}

static int check_run(struct arena *arena, const struct review *review,
                     const struct scan_request *given, struct error *err)
{
    struct texts variables = given->variables;
    struct texts lacking = variables_lacking(arena, review->plan, variables);
    if (!review->record->run.complete || plan_is_partial(review->plan))
        return fail_input(err, "%s is not a whole run; finish it first", review->folder);
    if (review->plan->options.uplink.count)
        return fail_input(err, "%s had an uplink, which fix does not open again", review->folder);
    if (review->plan->options.online && !is_online(given))
        return fail_input(err, "the scan could download; give its --online or --online-host again");
    if (!review->plan->options.online && is_online(given))
        return fail_input(
            err,
            "the run could not download, and fix compares with it; scan again with these options");
    if (variables.count && !plan_is_scan(review->plan))
        return fail_input(err, "%s is no scan, so it takes no --var", review->folder);
    return lacking.count ? fail_input(err, "the scan kept none of your values; give %s=VALUE again",
                                      texts_join(arena, lacking, "=VALUE "))
                         : 0;
}

static int check_places(const char *patch, const char *out, struct error *err)
{
    json_auto_t *names = out ? folder_names(out) : NULL;
    AUTO_FREE char *copy = text_copy(text_or(patch, ""));
    if (!*copy)
        return fail_input(err, "fix needs -o FILE.patch, the file to write");
    if (is_folder(patch) || !is_folder(dirname(copy)))
        return fail_input(err, "-o: %s cannot be written; name a file in a folder that exists",
                          patch);
    return json_array_size(names) ? fail_input(err, "--out: %s is not empty", out) : 0;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_REVIEW struct review before = {0};
    AUTO_ARENA struct arena arena = {0};
    struct changes proposed = {0};
    const char *here = text_or(arena_adopt(&arena, realpath(".", NULL)), "/");
    if (check_places(request->report_file, request->out, err) < 0 ||
        open_review(&before, request->operands.items[0], &request->review, err) < 0 ||
        catalogue_load(&catalogue, NULL, err) < 0 ||
        check_run(&arena, &before, &request->scan, err) < 0)
        return -1;
    struct run_subject *subject = subject_recall(&arena, before.folder, err);
    if (!subject || take_proxy_options(&arena, request, subject, err) < 0)
        return -1;
    subject->project.variables = request->scan.variables;
    take_online(&subject->project, &request->scan);
    if (subject->project.authority_file)
        subject->project.authority_file = path_from(&arena, here, subject->project.authority_file);
    struct prover prover = {.first = {.subject = *subject,
                                      .testbed = request->testbed,
                                      .terms = {.policy = before.policy, .view = VIEW_NOTHING}}};
    struct fixing fixing = {
        .arena = &arena, .run = run_attempt, .context = &prover, .before = &before, .err = err};
    if (open_files(&fixing, &catalogue, *subject) < 0)
        return -1;
    prover.scan = fixing.scan;
    fixing.out = request->out ? path_from(&arena, here, request->out)
                              : arena_format(&arena, "%s/proof", fixing.scan->stage);
    FOR_EACH (setup, fixing.scan->setups)
        changes_propose(fixing.scan, setup, &before, &proposed);
    fixing.required = changes_required(fixing.scan);
    if (fixing_choose(&fixing, proposed) < 0)
        return -1;
    const char *root = subject->scans ? fixing.scan->project->root
                                      : arena_adopt(&arena, must(realpath(".", NULL)));
    return chdir(here) < 0 ? fail_errno(err, "cannot return to %s", here)
                           : conclude(&fixing, root, request->report_file);
}

const struct verb fix_verb = {
    .name = "fix",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary =
        "Write a patch that closes a run's breaches. Each change is tried in the test VM, and is "
        "kept only if a breach closed, none opened, and the work still runs. The exit status is "
        "that of `check` with the patch applied.",
    .flags = {fix_flags, proxy_flags, online_flags, testbed_flags},
    .run = run,
};
