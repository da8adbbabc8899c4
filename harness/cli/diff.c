#include "harness/cli/verb.h"

#include "common/json.h"
#include "results/diff.h"

#include <stdio.h>

int show_changes(const struct review *before, const char *folder, const json_t *options,
                 struct error *err)
{
    AUTO_REVIEW struct review after = {.folder = folder};
    if (open_review(&after, options, err) < 0)
        return -1;
    json_auto_t *changes = diff_verdicts(before, &after);
    json_auto_t *context = diff_context(before, &after);
    json_auto_t *decisions = get(options, "policy") ? diff_decisions(before, &after) : NULL;
    size_t regressions = json_array_size(get(changes, "regressions"));
    size_t breaches = json_array_size(get(changes, "breaches"));
    printf("Verdicts changed: %zu. No longer contained: %zu. Other changes: %zu.\n",
           regressions + breaches + json_array_size(get(changes, "verdicts")), regressions,
           json_array_size(context));
    print_sentences("Decisions that got worse", get(decisions, "worse"));
    print_sentences("No longer contained", get(changes, "regressions"));
    print_sentences("Other new breaches", get(changes, "breaches"));
    print_sentences("Decisions that got better", get(decisions, "better"));
    print_sentences("New in the second run's catalogue", get(changes, "new"));
    print_sentences("Other verdicts that changed", get(changes, "verdicts"));
    print_sentences("What else changed", context);
    print_sentences("About the first run", before->notices);
    print_sentences("About the second run", after.notices);
    return regressions || breaches || json_array_size(get(decisions, "worse")) ? EXIT_REFUSED
                                                                               : EXIT_OK;
}

static int run(const json_t *options, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    return open_review(&before, options, err) < 0
               ? -1
               : show_changes(&before, operand(options, 1), options, err);
}

const struct verb diff_verb = {
    .name = "diff",
    .operands = "DIR DIR",
    .least = 2,
    .most = 2,
    .summary =
        "Show which verdicts changed between two runs, and what else did. The exit status is 1 if "
        "a payload of both runs "
        "is newly breached or no longer contained, or with --policy, if a decision got worse.",
    .flags = {review_flags},
    .run = run,
};
