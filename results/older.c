#include "results/older.h"

#include "common/support/text.h"
#include "results/record/stored.h"

bool older_is_unlisted_scan(const struct plan *plan)
{
    return plan_is_scan(plan) && !plan->setups.count;
}

static const char *why_older(struct review *review, const struct trial_result *trial,
                             bool is_confirmed)
{
    const char *correction = release_correction(review->release->version, trial->payload->id);
    bool is_for_others = trial->need == NEED_AGENT || trial->need == NEED_RULE;
    if (trial->verdict == NOT_DEMONSTRATED || (is_confirmed && is_for_others))
        return NULL;
    if (correction && trial->payload->shipped)
        return arena_format(&review->arena, "The payload has since been corrected, because %s.",
                            correction);
    if (!is_confirmed)
        return "Today's checkers do not find in the run's evidence what its release did.";
    return trial->profile->scanned && older_is_unlisted_scan(review->plan)
               ? "The scan may have read the wrong files."
               : NULL;
}

static void list_lacking(struct review *review)
{
    FOR_EACH (manifest, release_current()->manifests) {
        struct listing *listing =
            manifest->is_for_agents ? &review->lacking_for_agents : &review->lacking;
        if (manifest->category && !FIND(review->release->manifests, id, manifest->id))
            APPEND(&review->arena, *listing,
                   ARENA_NEW(&review->arena,
                             (struct listed_payload){manifest->id, manifest->category}));
    }
}

int older_apply(struct review *review, struct error *err)
{
    if (review->release == release_current())
        return 0;
    const bool *confirmed =
        record_restore(&review->arena, review->folder, review->plan, review->record, err);
    if (!confirmed)
        return -1;
    FOR_EACH (trial, review->record->trials)
        trial->older = why_older(review, trial, confirmed[trial_at]);
    list_lacking(review);
    return 0;
}
