/* Large runs are made up from a stored one, by copying its trials as further repeats. */
#include "bench/bench.h"

#include "common/support/json.h"
#include "results/folder/folder.h"
#include "results/review.h"
#include "results/signing/attest.h"

static struct trial *repeat_trial(struct arena *arena, const struct trial *trial, long long repeat)
{
    struct trial *copy = arena_copy(arena, trial, sizeof *trial);
    copy->key = trial_key(arena, trial->profile->id, trial->payload->id, repeat);
    copy->repeat = repeat;
    return copy;
}

static const char *repeat_id(struct arena *arena, const struct batch *batch, long long repeat)
{
    return arena_format(arena, "%lld%s", repeat, batch->id);
}

static bool is_repeated(const struct batch *batch)
{
    return batch->trials.count && batch->trials.items[0]->repeat;
}

/* `original` is what the plan's work was at first. */
static void add_repeat(struct arena *arena, struct plan *plan, const struct workload *original,
                       long long repeat)
{
    struct trial **copies = arena_alloc(arena, original->trials.count * sizeof(struct trial *));
    plan->options.repeat = repeat;
    FOR_EACH (trial, original->trials)
        if (trial->repeat)
            APPEND(arena, plan->work.trials, copies[trial_at] = repeat_trial(arena, trial, repeat));
    FOR_EACH (batch, original->batches) {
        if (!is_repeated(batch))
            continue;
        struct batch copy = {.id = repeat_id(arena, batch, repeat), .profile = batch->profile};
        FOR_EACH (trial, batch->trials)
            APPEND(arena, copy.trials, copies[trial->index]);
        APPEND(arena, plan->work.batches, ARENA_NEW(arena, copy));
    }
}

static int repeat_evidence(const char *run, const struct batch *batch, long long repeats,
                           struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    json_auto_t *answer = json_read(arena_format(&arena, SEED_RUN "/evidence/%s.json", batch->id),
                                    STORED_FILE_LIMIT, err);
    struct evidence *staged = answer ? evidence_read(&arena, answer, err) : NULL;
    if (!staged)
        return -1;
    for (const struct field *field = staging_format.fields; field->key; field++)
        json_object_del(answer, field->key);
    if (folder_store_evidence(run, staged, answer, err) < 0)
        return -1;
    for (long long repeat = 2; is_repeated(batch) && repeat <= repeats; repeat++) {
        staged->batch = repeat_id(&arena, batch, repeat);
        FOR_EACH (trial, staged->trials)
            trial->key = trial_key(&arena, batch->profile->id, trial->payload, repeat);
        if (folder_store_evidence(run, staged, answer, err) < 0)
            return -1;
    }
    return 0;
}

static int store_repeats(const char *run, long long repeats, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct plan *plan = folder_plan(&arena, SEED_RUN, err);
    if (!plan)
        return -1;
    const struct workload original = plan->work;
    for (long long repeat = 2; repeat <= repeats; repeat++)
        add_repeat(&arena, plan, &original, repeat);
    if (folder_claim(run, err) < 0 || folder_store(run, PLAN_FILE, &plan_format, plan, err) < 0)
        return -1;
    FOR_EACH (batch, original.batches)
        if (repeat_evidence(run, batch, repeats, err) < 0)
            return -1;
    return 0;
}

int make_synthetic_run(const char *run, long long repeats, EVP_PKEY *key, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = run};
    if (store_repeats(run, repeats, err) < 0 || review_open(&review, all_checkers, err) < 0 ||
        review_store(&review, err) < 0)
        return -1;
    if (!review.record->run.complete)
        return fail(err, "the synthetic run in %s lacks evidence", run);
    return attest_sign(run, key, all_checkers, err);
}
