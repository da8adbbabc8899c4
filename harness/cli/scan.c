#include "harness/cli/verb.h"

#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/policy/policy.h"
#include "results/report/printable.h"

#define SCAN_POLICY "trusted-repo"

static const struct flag scan_flags[] = {
    {"list", NULL, "say what would be tested, and start no verifier", INTO(scan.lists_only)},
    {"service", "NAME", "the compose service, or pod's container, that is the sandbox",
     INTO(scan.service)},
    {"skip", "GLOB", "set-ups that are not to be tested, nor to block approval",
     INTO(scan.skipped)},
    {"var", "NAME=VALUE", "the value of a variable that a set-up's file uses",
     INTO(scan.variables)},
    {"editor", "vscode", "add what this editor forwards into a dev container", INTO(scan.editor)},
    {"keep-going", NULL, "pass over lifecycle commands that fail; never approved",
     INTO(scan.keeps_going)},
    {0},
};

void describe_scan(const struct scan *scan)
{
    FOR_EACH (setup, scan->setups) {
        const json_t *scanned = json_object_get(setup->profile, "scanned");
        size_t rules = json_array_size(json_object_get(setup->profile, "rules"));
        print_phrase(stdout, 0, "%s: %s", setup->id, get_text(setup->profile, "summary"));
        FOR_EACH (opener, setup->openers)
            print_phrase(stdout, 2, "%s %s",
                         place_in_words(scan->arena, opener->cause->file, opener->cause->line),
                         opener->cause->text);
        if (rules)
            print_wrapped(stdout, 2, "Rules: %zu.", rules);
        FOR_EACH (note, setup->notes)
            print_phrase(stdout, 2, "%s", note);
        EACH (sentence, get_member(scanned, "left_out"))
            print_phrase(stdout, 2, "Left out: %s", text_of(sentence));
    }
    FOR_EACH (found, scan->found)
        if (!found->tested)
            print_phrase(stdout, 0, "%s: %s (%s). %s", found->skipped ? "Skipped" : "Not tested",
                         found->file, found->kind, found->reason);
    FOR_EACH (remark, scan->remarks)
        print_phrase(stdout, 0, "%s", remark);
    FOR_EACH (note, scan->project->notes)
        print_phrase(stdout, 0, "%s", note);
    fflush(stdout);
}

static int run(const struct request *given, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    struct request request = *given;
    request.scan.paths = request.operands;
    request.scans = true;
    const struct policy *policy = policy_load(&arena, text_or(request.policy, SCAN_POLICY), err);
    if (!policy)
        return -1;
    if (!request.scan.lists_only)
        return run_selection(&request, false, policy, err);
    const struct scan *scan =
        catalogue_load(&catalogue, NULL, err) < 0
            ? NULL
            : scan_project(&arena, &catalogue, &request.scan, &request.selection, err);
    if (!scan)
        return -1;
    describe_scan(scan);
    return EXIT_OK;
}

const struct verb scan_verb = {
    .name = "scan",
    .operands = "[DIR|FILE]...",
    .most = 20,
    .summary =
        "Test the sandboxes that a project sets up, and list what they leave open. It finds dev "
        "containers, compose files, pods, systemd services and agents' settings, and the real tool "
        "reads each file in the verifier.",
    .flags = {scan_flags, project_flags, selection_flags, run_flags, key_flags, testbed_flags},
    .run = run,
};
