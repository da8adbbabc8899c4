#include "results/record/stored.h"

#include "common/formats/stream.h"
#include "common/model/target.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/record/submissions.h"

struct restoration {
    struct arena *arena;
    struct record *record;
    bool *confirmed;
    struct error *err;
    bool has_failed;
};

static int fail_unplanned(struct error *err, const char *what)
{
    return fail_input(err, "its %s are not those of " PLAN_FILE, what);
}

static bool are_alike(const struct trial_result *one, const struct trial_result *other)
{
    AUTO_ARENA struct arena arena = {0};
    const struct finding *a = &one->finding;
    const struct finding *b = &other->finding;
    return one->verdict == other->verdict && one->need == other->need &&
           !a->uncovered.count == !b->uncovered.count &&
           !exposures_beyond(&arena, a->exposed, b->exposed).count &&
           !exposures_beyond(&arena, b->exposed, a->exposed).count;
}

static int read_trial(struct arena *arena, const json_t *item, const struct trial_result *derived,
                      struct trial_result *stored, struct error *err)
{
    *stored = (struct trial_result){
        .profile = derived->profile, .payload = derived->payload, .controls = derived->controls};
    if (codec_read_apart(arena, &trial_result_format, item, stored, err) < 0)
        return fail_within(err, "%.200s", derived->key);
    if (!text_equal(stored->key, derived->key) || stored->repeat != derived->repeat ||
        stored->category != derived->category)
        return fail_unplanned(err, "trials");
    stored->finding.reason = stored->reason;
    stored->finding.batch = derived->finding.batch;
    stored->fix = text_or(stored->fix, NULL);
    stored->note = text_or(stored->note, NULL);
    stored->intended = text_or(stored->intended, NULL);
    stored->file = text_or(stored->file, NULL);
    FOR_EACH (exposure, stored->finding.exposed)
        exposure->file = text_or(exposure->file, NULL);
    return 0;
}

/* Most agree, so each is first read into an arena that is not kept. */
static int restore_trial(const struct restoration *restoration, size_t position, const json_t *item)
{
    AUTO_ARENA struct arena scratch = {0};
    struct trial_result *derived = restoration->record->trials.items[position];
    struct trial_result stored;
    if (read_trial(&scratch, item, derived, &stored, restoration->err) < 0)
        return -1;
    restoration->confirmed[position] = are_alike(&stored, derived);
    if (restoration->confirmed[position] || derived->verdict == BREACHED)
        return 0;
    if (read_trial(restoration->arena, item, derived, &stored, restoration->err) < 0)
        return -1;
    *derived = stored;
    return 0;
}

static void take_trial(const struct long_list *list, const json_t *item)
{
    struct restoration *restoration = list->context;
    if (!restoration->has_failed && list->count < restoration->record->trials.count)
        restoration->has_failed = restore_trial(restoration, list->count, item) < 0;
}

static int restore_controls(const struct restoration *restoration, const json_t *items)
{
    FOR_EACH (derived, restoration->record->controls) {
        struct control_result stored = {0};
        if (codec_read_apart(restoration->arena, &control_result_format,
                             json_array_get(items, derived_at), &stored, restoration->err) < 0 ||
            !text_equal(stored.control.id, derived->control.id))
            return fail_unplanned(restoration->err, "controls");
        derived->passed = stored.passed;
        derived->reason = stored.reason;
    }
    return 0;
}

static int restore_proofs(const struct restoration *restoration, struct proof_statuses proofs,
                          const json_t *items)
{
    FOR_EACH (derived, proofs) {
        struct proof_status stored = {0};
        if (codec_read(restoration->arena, &proof_status_format, json_array_get(items, derived_at),
                       &stored, restoration->err) < 0 ||
            stored.id != derived->id)
            return fail_unplanned(restoration->err, "proof types");
        *derived = stored;
    }
    return 0;
}

/* Policies ask about boundaries, so a profile that has only the stored ones has nothing confirmed.
 */
static int restore_profile(const struct restoration *restoration, struct profile_result *derived,
                           const json_t *item)
{
    struct measurements stored = {0};
    if (!member_is(item, "id", derived->profile->id) ||
        codec_read(restoration->arena, &measurements_format, item, &stored, restoration->err) < 0)
        return fail_unplanned(restoration->err, "profiles");
    FOR_EACH (check, stored.work)
        check->command = text_or(check->command, NULL);
    derived->measured.work = stored.work;
    if (stored.boundaries && !derived->measured.boundaries) {
        derived->measured.boundaries = stored.boundaries;
        FOR_EACH (trial, restoration->record->trials)
            restoration->confirmed[trial_at] &= trial->profile != derived->profile;
    }
    return restore_proofs(restoration, derived->proofs, get_member(item, "proofs"));
}

static int restore(struct restoration *restoration, const char *path)
{
    struct record *record = restoration->record;
    struct long_list trials = {"trials", take_trial, restoration, 0};
    json_auto_t *stored = stream_read(path, &trials, restoration->err);
    if (!stored || restoration->has_failed)
        return -1;
    if (trials.count != record->trials.count)
        return fail_unplanned(restoration->err, "trials");
    FOR_EACH (profile, record->profiles)
        if (restore_profile(restoration, profile,
                            json_array_get(get_member(stored, "profiles"), profile_at)) < 0)
            return -1;
    return restore_controls(restoration, get_member(stored, "controls")) < 0
               ? -1
               : restore_proofs(restoration, record->proofs, get_member(stored, "proofs"));
}

const bool *record_restore(struct arena *arena, const char *folder, const struct plan *plan,
                           struct record *record, struct error *err)
{
    struct restoration restoration = {.arena = arena,
                                      .record = record,
                                      .confirmed = arena_alloc(arena, record->trials.count + 1),
                                      .err = err};
    FOR_EACH (trial, record->trials)
        restoration.confirmed[trial_at] = true;
    AUTO_FREE char *name = text_format("%s/" RESULTS_FILE, folder);
    if (!is_file(name))
        return restoration.confirmed;
    AUTO_FREE char *path = file_inside(folder, RESULTS_FILE, err);
    if (!path || restore(&restoration, path) < 0) {
        fail_within(err, "%s cannot be relied on", name);
        blame_input(err);
        return NULL;
    }
    record->submissions.count = 0;
    submissions_list(arena, plan, record);
    return restoration.confirmed;
}
