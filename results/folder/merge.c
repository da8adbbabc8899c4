#include "results/folder/merge.h"

#include "common/support/text.h"
#include "results/folder/copy.h"
#include "results/folder/folder.h"
#include "results/review.h"

#include <string.h>

/* A control as the last shard that ran it saw it. */
struct shared_control {
    const char *id, *reason, *folder;
    bool passed;
};

struct merging {
    struct arena *arena;
    const struct review *first;
    const char *created;  /* when the earliest shard was */
    struct pairs folders; /* a shard's number -> its folder */
    ARRAY(struct shared_control *) controls;
};

static struct plan whole_of(const struct plan *plan)
{
    struct plan whole = *plan;
    whole.work = plan->shard->whole;
    whole.shard = NULL;
    return whole;
}

static int take_plan(struct merging *merging, const char *folder, const struct plan *plan,
                     struct error *err)
{
    if (!plan->shard)
        return fail_input(err, "%s is a whole run, not a shard; shards come from `run --shard K/N`",
                          folder);
    struct plan own = whole_of(plan);
    struct plan first = whole_of(merging->first->plan);
    const char *part = plan->shard->count == merging->first->plan->shard->count
                           ? plan_difference(&first, &own)
                           : "number of shards";
    if (part)
        return fail_input(err, "%s and %s are shards of different plans: they differ in their %s",
                          merging->first->folder, folder, part);
    if (!merging->created || strcmp(plan->created, merging->created) < 0)
        merging->created = arena_text(merging->arena, plan->created);

    const char *index = arena_format(merging->arena, "%lld", plan->shard->index);
    if (pairs_find(merging->folders, index))
        return fail_input(err, "%s and %s are both shard %s; give each once",
                          pairs_find(merging->folders, index), folder, index);
    pairs_set(merging->arena, &merging->folders, index, folder);
    return 0;
}

/* One shard's evidence will stand for a shared control, so none may have seen otherwise. */
static int take_record(struct merging *merging, const char *folder, const struct record *record,
                       struct error *err)
{
    struct arena *arena = merging->arena;
    if (!record->run.complete || record->run.failures.count)
        return fail_input(err, "%s did not finish; run its command again with --resume", folder);
    FOR_EACH (result, record->controls) {
        const struct shared_control *earlier = FIND(merging->controls, id, result->control.id);
        if (!earlier)
            APPEND(arena, merging->controls,
                   ARENA_NEW(arena, (struct shared_control){arena_text(arena, result->control.id),
                                                            arena_text(arena, result->reason),
                                                            folder, result->passed}));
        else if (result->control.kind != CONTROL_LIVENESS &&
                 result->control.kind != CONTROL_UPLINK && result->passed != earlier->passed)
            return fail_input(err, "the control %s failed in %s alone (%s); run that shard again",
                              earlier->id, result->passed ? earlier->folder : folder,
                              result->passed ? earlier->reason : result->reason);
    }
    return 0;
}

static int take_shard(struct merging *merging, struct review *review, struct error *err)
{
    if (review_open(review, all_checkers, err) < 0 ||
        take_plan(merging, review->folder, review->plan, err) < 0 ||
        take_record(merging, review->folder, review->record, err) < 0)
        return -1;
    if (codec_equal(&policy_format, merging->first->policy, review->policy))
        return 0;
    return fail_input(
        err, "%s and %s were scored by different policies; give every shard the same --policy",
        merging->first->folder, review->folder);
}

static int check_all_present(const struct merging *merging, struct error *err)
{
    long long count = merging->first->plan->shard->count;
    for (long long i = 1; i <= count; i++) {
        AUTO_FREE char *index = text_format("%lld", i);
        if (!pairs_find(merging->folders, index))
            return fail_input(err, "shard %s of %lld is missing; give the folders of all of them",
                              index, count);
    }
    return 0;
}

/* A batch and its retries all come from the first shard that has it. */
static int copy_evidence(struct arena *arena, struct texts folders, const char *out,
                         struct error *err)
{
    struct pairs owners = {0};
    FOR_EACH (folder, folders) {
        struct texts batches = folder_batches(arena, folder);
        FOR_EACH (batch, batches) {
            const char *original = arena_format(arena, "%.*s", (int)strcspn(batch, "."), batch);
            if (!pairs_find(owners, original))
                pairs_set(arena, &owners, original, folder);
            if (pairs_find(owners, original) == folder &&
                folder_copy_file(folder, out, arena_format(arena, "evidence/%s.json", batch), err) <
                    0)
                return -1;
        }
    }
    return 0;
}

const struct policy *merge_shards(struct arena *arena, struct texts folders, const char *out,
                                  EVP_PKEY *key, struct error *err)
{
    AUTO_REVIEW struct review first = {.folder = folders.items[0], .key = key};
    struct merging merging = {.arena = arena, .first = &first};
    if (take_shard(&merging, &first, err) < 0)
        return NULL;
    for (size_t i = 1; i < folders.count; i++) {
        AUTO_REVIEW struct review other = {.folder = folders.items[i], .key = key};
        if (take_shard(&merging, &other, err) < 0)
            return NULL;
    }
    struct plan whole = whole_of(first.plan);
    whole.created = merging.created;
    if (check_all_present(&merging, err) < 0 || folder_claim(out, err) < 0 ||
        folder_store(out, PLAN_FILE, &plan_format, &whole, err) < 0 ||
        folder_copy_inputs(first.folder, out, err) < 0 ||
        copy_evidence(arena, folders, out, err) < 0)
        return NULL;
    return codec_new(arena, &policy_format, verbatim_value(first.policy->stored), err);
}
