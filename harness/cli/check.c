#include "harness/cli/verb.h"

#include "results/report/report.h"

static int run(const struct request *request, struct error *err)
{
    AUTO_REVIEW struct review review = {0};
    if (!request->review.policy)
        return fail_input(err, "check needs --policy NAME|FILE; see `sandsieve list policies`");
    if (open_review(&review, request->operands.items[0], &request->review, err) < 0 ||
        report_write(stdout, "decision", &review, err) < 0)
        return -1;
    return decision_status(review.decision);
}

const struct verb check_verb = {
    .name = "check",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Apply a policy to a stored run. The answer is approve (exit status 0), reject (1) "
               "or insufficient evidence (3), with the blockers and their fixes.",
    .flags = {review_flags},
    .run = run,
};
