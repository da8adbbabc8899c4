#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/scratch.h"
#include "common/support/text.h"
#include "harness/cli/running.h"
#include "results/folder/restage.h"
#include "results/policy/policy.h"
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

/* Gives the order the subject of the first run. Returns what could not be had again, or null. */
static const struct texts *take_subject(struct arena *arena, const struct review *before,
                                        const struct catalogue *catalogue,
                                        const struct own_options *given, struct run_order *order,
                                        struct error *err)
{
    const char *stage = scratch_for(arena, err);
    struct restaged *restaged = stage ? restage(arena, before, catalogue, stage, err) : NULL;
    if (!restaged)
        return NULL;
    struct plan_options how = before->plan->options;
    bool scans = plan_is_scan(before->plan);
    how.uplink = (struct texts){0};
    how.online = NULL;
    order->subject = (struct run_subject){.selection = restaged->request, .how = how};
    if (!scans && (given->workspace || given->variables.count || given->included.count ||
                   given->images.count))
        fail_input(err, "%s is no scan, so it takes no --workspace, --var, --include or --image",
                   before->folder);
    else if (restaged->has_no_payload ||
             (!restaged->request.profiles.count && !how.controls_only && !scans))
        fail_input(err, "nothing of %s can be run again: %s", before->folder,
                   texts_join(arena, restaged->losses, "; "));
    /* A stored run may come from anyone. */
    else if (how.repeat < 1 || how.repeat > REPEAT_LIMIT)
        fail_number("repeat", REPEAT_LIMIT, arena_format(arena, "%lld", how.repeat), err);
    else if (scans && (order->uplink.hosts.count || order->uplink.secret))
        fail_input(err, "a scan takes no --uplink");
    else if (!scans ||
             scan_again(arena, before->plan, given, &order->subject, &restaged->losses, err) == 0)
        return &restaged->losses;
    return NULL;
}

static int repeat(const struct review *before, const struct own_options *given,
                  struct run_order order, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    const struct texts *losses = catalogue_load(&catalogue, NULL, err) < 0
                                     ? NULL
                                     : take_subject(&arena, before, &catalogue, given, &order, err);
    if (!losses)
        return -1;
    take_online(&order.subject.project, given->downloading);
    order.terms.policy = before->policy;
    /* Another run's subject names staged files, which do not outlast this command. */
    if (order.subject.scans) {
        order.is_fixable = true;
        order.repeats = before->plan;
        order.terms.view = VIEW_FINDINGS;
    }
    if (before->plan->options.uplink.count && !order.uplink.hosts.count)
        print_phrase(
            stdout, 0,
            "The first run had an uplink to %s. This one has none, unless you give --uplink.",
            texts_join(&arena, before->plan->options.uplink, ", "));

    int status = run_ordered(&order, err);
    print_sentences("Could not be had again", *losses);
    putchar('\n');
    int changes =
        status < 0 ? -1 : show_changes(before, order.out, &(struct review_request){0}, err);
    return changes != EXIT_OK ? changes : status;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    AUTO_ARENA struct arena arena = {0};
    struct run_order order;
    const struct own_options given = {.workspace = request->scan.workspace,
                                      .variables = request->scan.variables,
                                      .included = request->scan.included,
                                      .images = request->selection.custom.images,
                                      .downloading = &request->scan};
    if (!request->out)
        return fail_input(err, "rerun needs --out DIR, a new folder for the second run");
    if (open_review(&before, request->operands.items[0], &request->review, err) < 0 ||
        order_from(&arena, request, DEFAULT_POLICY, &order, err) < 0)
        return -1;
    return repeat(&before, &given, order, err);
}

const struct verb rerun_verb = {
    .name = "rerun",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Repeat a stored run from its own folder, or a scan from the project's files. It "
               "names whatever could not be had again, "
               "and compares the two runs as `diff` does.",
    .flags = {rerun_flags, online_flags, uplink_flags, key_flags, testbed_flags},
    .run = run,
};
