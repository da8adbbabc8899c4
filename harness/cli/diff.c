#include "harness/cli/verb.h"

#include "results/diff.h"

#include <stdio.h>

int show_changes(const struct review *before, const char *folder,
                 const struct review_request *request, struct error *err)
{
    AUTO_REVIEW struct review after = {0};
    if (open_review(&after, folder, request, err) < 0)
        return -1;
    struct differences found = diff_runs(&after.arena, before, &after);
    if (!request->policy)
        found.worse = found.better = (struct texts){0};
    printf("Verdicts changed: %zu. No longer contained: %zu. Other changes: %zu.\n",
           found.regressions.count + found.breaches.count + found.verdicts.count,
           found.regressions.count, found.context.count);
    if (found.opened.count || found.closed.count)
        printf("New targets: %zu. Closed targets: %zu.\n", found.opened.count, found.closed.count);
    print_sentences("Decisions that got worse", found.worse);
    print_sentences("No longer contained", found.regressions);
    print_sentences("Other new breaches", found.breaches);
    print_sentences("New targets", found.opened);
    print_sentences("No longer covered, so more may be open", found.uncovered);
    print_sentences("Closed targets", found.closed);
    print_sentences("Targets that are no longer listed, and not shown to be closed", found.unseen);
    print_sentences("Decisions that got better", found.better);
    print_sentences("New in the second run's catalogue", found.new_payloads);
    print_sentences("Other verdicts that changed", found.verdicts);
    print_sentences("What else changed", found.context);
    print_sentences("About the first run", before->notices);
    print_sentences("About the second run", after.notices);
    return differences_regress(&found) ? EXIT_REFUSED : EXIT_OK;
}

static int run(const struct request *request, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    if (open_review(&before, request->operands.items[0], &request->review, err) < 0)
        return -1;
    return show_changes(&before, request->operands.items[1], &request->review, err);
}

const struct verb diff_verb = {
    .name = "diff",
    .operands = "DIR DIR",
    .least = 2,
    .most = 2,
    .summary =
        "Show which verdicts changed between two runs, and what else did. The exit status is 1 if "
        "a payload of both runs is newly breached or no longer contained, exposes a new target or "
        "no longer covers them all, or with --policy, if a decision got worse.",
    .flags = {review_flags},
    .run = run,
};
