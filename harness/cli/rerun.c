#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/scratch.h"
#include "common/support/text.h"
#include "results/folder/restage.h"
#include "results/report/printable.h"

#include <stdio.h>
#include <stdlib.h>

static const struct flag rerun_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", INTO(out)},
    {"workspace", "DIR", "the project of a scan", INTO(scan.workspace)},
    {"var", "NAME=VALUE", "as for that scan", INTO(scan.variables)},
    {"include", "PATH", "as for that scan", INTO(scan.included)},
    {"image", "FILE.tar", "as for that scan", INTO(selection.custom.images)},
    {0},
};

static int repeat(const struct review *before, const struct request *given, const char *stage,
                  struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    struct restaged *restaged = restage(&arena, before, &catalogue, stage, err);
    if (!restaged)
        return -1;
    struct plan_options how = before->plan->options;
    bool scans = plan_is_scan(before->plan);
    if (!scans && (given->scan.workspace || given->scan.variables.count ||
                   given->scan.included.count || given->selection.custom.images.count))
        return fail_input(err,
                          "%s is no scan, so it takes no --workspace, --var, --include or --image",
                          before->folder);
    if (restaged->has_no_payload ||
        (!restaged->request.profiles.count && !how.controls_only && !scans))
        return fail_input(err, "nothing of %s can be run again: %s", before->folder,
                          texts_join(&arena, restaged->losses, "; "));
    /* A stored run may come from anyone. */
    if (how.repeat < 1 || how.repeat > REPEAT_LIMIT)
        return fail_number("repeat", REPEAT_LIMIT, arena_format(&arena, "%lld", how.repeat), err);
    struct request request = *given;
    request.selection = restaged->request;
    request.repeat = how.repeat;
    request.isolate = how.isolate;
    if (scans && scan_again(&arena, before->plan, &request, given, &restaged->losses, err) < 0)
        return -1;
    if (how.uplink.count && !request.uplink.count)
        print_phrase(
            stdout, 0,
            "The first run had an uplink to %s. This one has none, unless you give --uplink.",
            texts_join(&arena, how.uplink, ", "));

    int status = run_selection(&request, how.controls_only, before->policy, err);
    print_sentences("Could not be had again", restaged->losses);
    putchar('\n');
    int changes = status < 0 ? -1 : show_changes(before, given->out, given, err);
    return changes != EXIT_OK ? changes : status;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    AUTO_ARENA struct arena arena = {0};
    if (!request->out)
        return fail_input(err, "rerun needs --out DIR, a new folder for the second run");
    if (open_review(&before, request->operands.items[0], request, err) < 0)
        return -1;
    const char *stage = scratch_for(&arena, err);
    return stage ? repeat(&before, request, stage, err) : -1;
}

const struct verb rerun_verb = {
    .name = "rerun",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Repeat a stored run from its own folder, or a scan from the project's files. It "
               "names whatever could not be had again, "
               "and compares the two runs as `diff` does.",
    .flags = {rerun_flags, uplink_flags, key_flags, testbed_flags},
    .run = run,
};
