#include "harness/cli/verb.h"

#include "harness/cli/running.h"

#define SCAN_POLICY "trusted-repo"

static const struct flag scan_flags[] = {
    {"list", NULL, "say what would be tested, and start no test VM", INTO(scan.lists_only)},
    {"reuse", "RUN", "take this scan's evidence, unless what it rests on has changed", INTO(reuse)},
    {"service", "NAME", "the compose service, or pod's container, that is the sandbox",
     INTO(scan.service)},
    {"skip", "GLOB", "set-ups that are not to be tested, nor to block approval",
     INTO(scan.skipped)},
    {"var", "NAME=VALUE", "the value of a variable that a set-up's file uses",
     INTO(scan.variables)},
    {"credential", "HOST=VARIABLE", "a key that the work needs, and its host",
     INTO(scan.credentials)},
    {"config", "FILE", "a company's managed settings, to lay over an agent's",
     INTO(selection.custom.configs)},
    {"editor", "vscode", "add what this editor forwards into a dev container", INTO(scan.editor)},
    {"keep-going", NULL, "pass over lifecycle commands that fail; never approved",
     INTO(scan.keeps_going)},
    {0},
};

static int list(struct run_subject *subject, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    struct selection_request wanted = subject->selection;
    const struct scan *scan =
        catalogue_load(&catalogue, NULL, err) < 0 || subject_go_online(&arena, subject, err) < 0
            ? NULL
            : subject_open(&arena, &catalogue, subject, &wanted, err);
    if (!scan)
        return -1;
    describe_scan(scan);
    return EXIT_OK;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct run_order order;
    if (order_from(&arena, request, SCAN_POLICY, &order, err) < 0)
        return -1;
    order.subject.scans = true;
    order.subject.project.paths = request->operands;
    order.terms.view = VIEW_FINDINGS;
    order.is_fixable = true;
    order.reuse = request->reuse;
    if (order.reuse && order.resume)
        return fail_input(err, "--reuse makes a new run, and --resume finishes one; keep one");
    if (request->scan.lists_only && order.reuse)
        return foretell_reuse(&order, err);
    return request->scan.lists_only ? list(&order.subject, err) : run_ordered(&order, err);
}

const struct verb scan_verb = {
    .name = "scan",
    .operands = "[DIR|FILE]...",
    .most = 20,
    .summary =
        "Test the sandboxes that a project sets up, and list what they leave open. It finds dev "
        "containers, compose files, pods, systemd services, launcher scripts and agents' settings, "
        "and the real tool "
        "reads each file in the test VM.",
    .flags = {scan_flags, online_flags, project_flags, selection_flags, run_flags, key_flags,
              testbed_flags},
    .run = run,
};
