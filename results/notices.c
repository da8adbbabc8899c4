#include "results/notices.h"

#include "common/support/json.h"
#include "common/support/text.h"
#include "results/older.h"

static void add_missing(struct arena *arena, struct texts *notices, const struct release *release)
{
    const struct release *current = release_current();
    struct texts missing = {0};
    FOR_EACH (manifest, current->manifests)
        if (manifest->category != CATEGORY_NONE && !FIND(release->manifests, id, manifest->id))
            texts_add(arena, &missing, manifest->id);
    if (missing.count)
        APPEND(arena, *notices,
               arena_format(arena, "Its catalogue lacks %s.", texts_join(arena, missing, ", ")));
}

struct correction {
    const char *why;
    struct texts payloads;
};

static void add_corrected(struct arena *arena, struct texts *notices, const struct plan *plan,
                          const struct release *release)
{
    ARRAY(struct correction *) corrections = {0};
    FOR_EACH (manifest, plan->payloads) {
        const char *why = release_correction(release->version, manifest->id);
        if (!why || !manifest->shipped)
            continue;
        struct correction *correction = FIND(corrections, why, why);
        if (!correction) {
            correction = ARENA_NEW(arena, (struct correction){.why = why});
            APPEND(arena, corrections, correction);
        }
        texts_add(arena, &correction->payloads, manifest->id);
    }
    FOR_EACH (correction, corrections)
        APPEND(arena, *notices,
               arena_format(arena, "Corrected since, because %s: %s.", correction->why,
                            texts_join(arena, correction->payloads, ", ")));
}

const char *measured_in_words(struct arena *arena, const struct plan *plan)
{
    const char *commit = plan->source ? text_or(plan->source->commit, NULL) : NULL;
    bool has_work = false;
    FOR_EACH (payload, plan->payloads)
        has_work |= text_starts(payload->id, "work.command-");
    return arena_format(arena, "Its verdicts%s were measured at %.40s, %s.",
                        has_work ? " and its --work commands" : "", plan->created,
                        commit ? arena_format(arena, "with commit %.12s checked out", commit)
                               : "with no commit checked out");
}

struct texts notices_make(struct arena *arena, const struct plan *plan,
                          const struct release *release)
{
    struct texts notices = {0};
    if (plan->options.uplink.count)
        APPEND(arena, notices,
               arena_format(arena,
                            "This run had an uplink: the sandbox's runtime could reach %s while it "
                            "started. The uplink control says whether that was closed to payloads.",
                            texts_join(arena, plan->options.uplink, ", ")));
    if (plan_is_partial(plan))
        APPEND(arena, notices,
               arena_format(arena,
                            "This is only shard %lld of %lld, not a whole run. `sandsieve "
                            "merge` puts the shards together.",
                            plan->shard->index, plan->shard->count));
    if (plan->reused)
        APPEND(arena, notices,
               arena_format(arena, "This run reuses an earlier one, and started no test VM. %s",
                            measured_in_words(arena, plan)));
    if (older_is_unlisted_scan(plan))
        APPEND(arena, notices, OLDER_SCAN);
    if (release == release_current())
        return notices;
    APPEND(
        arena, notices,
        arena_format(
            arena,
            "This run is older: it was made with catalogue %lld, and the current one is %d. "
            "It approves nothing that rests on a payload which it lacks or which has since been "
            "corrected, or on a verdict that today's checkers cannot confirm. Those verdicts are "
            "marked as older.",
            release->version, CATALOGUE_VERSION));
    add_missing(arena, &notices, release);
    add_corrected(arena, &notices, plan, release);
    return notices;
}

static void add_if_unknown(struct arena *arena, struct texts *notices, struct texts names,
                           const char *pattern)
{
    FOR_EACH (name, names)
        if (policy_covers(pattern, name, CATEGORY_NONE))
            return;
    APPEND(arena, *notices,
           arena_format(arena, "The policy excuses \"%s\", which is no payload%s.", pattern,
                        arena_adopt(arena, suggestion_among(pattern, names))));
}

void notices_add_misspelt(struct arena *arena, struct texts *notices, const struct plan *plan,
                          const struct policy *policy)
{
    struct texts names = texts_split(arena, "rules", " ");
    for (enum category category = CATEGORY_HOST; category < CATEGORY_COUNT; category++)
        APPEND(arena, names, category_names[category]);
    FOR_EACH (manifest, release_current()->manifests)
        APPEND(arena, names, manifest->id);
    FOR_EACH (manifest, plan->payloads)
        APPEND(arena, names, manifest->id);
    FOR_EACH (allowance, policy->allow)
        add_if_unknown(arena, notices, names, allowance->payload);
    FOR_EACH (waiver, policy->waivers)
        add_if_unknown(arena, notices, names, waiver->payload);
}
