#include "results/review.h"

#include "common/json.h"
#include "results/audit/audit.h"
#include "results/folder.h"
#include "results/notices.h"
#include "results/policy/cells.h"
#include "results/policy/decision.h"
#include "results/policy/policy.h"
#include "results/policy/score.h"
#include "results/record.h"
#include "results/signing/attest.h"

#include <time.h>

void review_free(struct review *review)
{
    json_decref(review->plan);
    json_decref(review->policy);
    json_decref(review->declarations);
    json_decref(review->inputs);
    json_decref(review->record);
    json_decref(review->cells);
    json_decref(review->decisions);
    json_decref(review->notices);
    *review = (struct review){0};
}

void review_judge(struct review *review)
{
    time_t now = time(NULL);
    if (!*review->today)
        strftime(review->today, sizeof review->today, "%F", gmtime(&now));
    put(review->record, "scores", scores_make(review->plan, review->record, review->policy));
    review->cells = cells_make(review->record, review->policy);
    review->decisions = decisions_make(
        &(struct grounds){review->plan, review->policy, review->record, review->declarations,
                          review->today, review->wants_current ? review->release : NULL});
    review->decision = decision_overall(review->decisions, get(review->record, "scores"));
}

static int audit(struct review *review, struct error *err)
{
    if (attest_check(review->folder, review->key, err) < 0)
        return -1;
    if (!(review->release = audit_catalogue(review->plan, err)) ||
        audit_plan(review->plan, review->release, err) < 0)
        return fail_within(err, "%s/plan.json cannot be relied on", review->folder);
    json_auto_t *own = policy_of_run(review->folder, err);
    if (!review->policy)
        review->policy = json_incref(own);
    return own ? 0 : -1;
}

int review_open(struct review *review, const struct checker *checkers, struct error *err)
{
    struct error absent;
    if (!(review->plan = folder_plan(review->folder, err)) || audit(review, err) < 0 ||
        !(review->record = record_derive(review->folder, review->plan, checkers, err)))
        return -1;
    review->inputs = folder_load(review->folder, INPUTS_FILE, &absent);
    review->notices = notices_make(review->plan, review->release);
    review_judge(review);
    return 0;
}
