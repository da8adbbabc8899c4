#include "harness/cli/verb.h"

#include "common/json.h"
#include "results/diff.h"

#include <stdio.h>

int show_changes(const struct review *before, const char *folder, struct error *err)
{
    AUTO_REVIEW struct review after = {.folder = folder};
    if (review_open(&after, all_checkers, err) < 0)
        return -1;
    json_auto_t *changes = diff_verdicts(before, &after);
    json_auto_t *context = diff_context(before, &after);
    size_t regressions = json_array_size(get(changes, "regressions"));
    printf("Verdicts changed: %zu. No longer contained: %zu. Other changes: %zu.\n",
           regressions + json_array_size(get(changes, "verdicts")), regressions,
           json_array_size(context));
    print_sentences("No longer contained", get(changes, "regressions"));
    print_sentences("Other verdicts that changed", get(changes, "verdicts"));
    print_sentences("What else changed", context);
    return regressions ? EXIT_REFUSED : EXIT_OK;
}

static int run(const json_t *options, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    return open_review(&before, options, err) < 0 ? -1
                                                  : show_changes(&before, operand(options, 1), err);
}

const struct verb diff_verb = {
    .name = "diff",
    .operands = "DIR DIR",
    .least = 2,
    .most = 2,
    .summary =
        "Show which verdicts changed between two runs, and what else did. The exit status is "
        "1 if something that the first run contained is not contained in the second.",
    .run = run,
};
