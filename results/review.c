#include "results/review.h"

#include "results/audit/audit.h"
#include "results/caveats.h"
#include "results/folder/folder.h"
#include "results/notices.h"
#include "results/older.h"
#include "results/policy/policy.h"
#include "results/policy/score.h"
#include "results/record/record.h"
#include "results/signing/attest.h"

#include <time.h>

void review_free(struct review *review)
{
    arena_free(&review->arena);
    *review = (struct review){0};
}

static void add_listed(struct arena *arena, struct listing *listing, struct listing more)
{
    FOR_EACH (payload, more)
        APPEND(arena, *listing, payload);
}

struct listing review_listing(struct arena *arena, const struct review *review,
                              const struct profile_result *profile)
{
    struct listing listing = {0};
    add_listed(arena, &listing, review->plan->catalogue);
    add_listed(arena, &listing, review->lacking);
    if (profile->agent) {
        add_listed(arena, &listing, review->plan->agent_catalogue);
        add_listed(arena, &listing, review->lacking_for_agents);
    }
    return listing;
}

void review_judge(struct review *review)
{
    time_t now = time(NULL);
    if (!*review->today)
        strftime(review->today, sizeof review->today, "%F", gmtime(&now));
    review->columns = columns_make(&review->arena, review->record, review->policy);
    scores_make(review);
    decisions_make(review);
}

static int audit(struct review *review, struct error *err)
{
    if (attest_check(review->folder, review->key, err) < 0)
        return -1;
    if (!(review->release = audit_catalogue(review->plan, err)) ||
        audit_plan(review->plan, review->release, err) < 0)
        return fail_within(err, "%s/" PLAN_FILE " cannot be relied on", review->folder);
    const struct policy *own = policy_of_run(&review->arena, review->folder, err);
    if (!review->policy)
        review->policy = own;
    return own ? 0 : -1;
}

int review_open(struct review *review, const struct checker *checkers, struct error *err)
{
    struct arena *arena = &review->arena;
    struct error absent;
    if (!(review->plan = folder_plan(arena, review->folder, err)) || audit(review, err) < 0 ||
        !(review->record = record_derive(arena, review->folder, review->plan, checkers, err)) ||
        (!review->is_replay && older_apply(review, err) < 0))
        return -1;
    review->inputs = folder_load(arena, review->folder, INPUTS_FILE, &inputs_format, &absent);
    review->notices = notices_make(arena, review->plan, review->release);
    struct texts caveats = caveats_make(arena, review->record);
    FOR_EACH (caveat, caveats)
        APPEND(arena, review->notices, caveat);
    notices_add_misspelt(arena, &review->notices, review->plan, review->policy);
    review_judge(review);
    return 0;
}

/* What is stored has to stay true as catalogues come and go, so it takes no account of its age. */
int review_store(const struct review *review, struct error *err)
{
    AUTO_REVIEW struct review replay = {
        .folder = review->folder, .policy = review->policy, .is_replay = true};
    bool is_aged = !review->is_replay && review->release != release_current();
    if ((is_aged && review_open(&replay, all_checkers, err) < 0) ||
        folder_store(review->folder, POLICY_FILE, &policy_format, review->policy, err) < 0)
        return -1;
    return folder_store(review->folder, RESULTS_FILE, &record_format,
                        is_aged ? replay.record : review->record, err);
}
