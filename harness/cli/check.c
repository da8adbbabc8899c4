#include "harness/cli/verb.h"

#include "common/json.h"
#include "results/report/report.h"

static int run(const json_t *options, struct error *err)
{
    AUTO_REVIEW struct review review = {0};
    if (!get(options, "policy"))
        return fail_input(err, "check needs --policy NAME|FILE; see `sandsieve list policies`");
    if (open_review(&review, options, err) < 0 ||
        report_write(stdout, "decision", &review, err) < 0)
        return -1;
    return decision_status(&review);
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
