/* The signed record is compared as it is stored, so that no part of it can go unread. */
#include "results/signing/recheck.h"

#include "common/formats/stream.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/version.h"
#include "results/folder/folder.h"
#include "results/review.h"

enum { CONTROLS, PROOFS, TRIALS, PROFILES, SCORES, RUN };

/* Another release may word things differently, so its record is held to the decisive members. */
static const struct section {
    const char *name, *noun, *id, *decisive;
} sections[] = {
    [CONTROLS] = {"controls", "control", "id", "id kind proof passed"},
    [PROOFS] = {"proofs", "proof type", "id", "id enabled"},
    [TRIALS] = {"trials", "trial", "key",
                "key profile payload proof category verdict need logged exposed uncovered"},
    [PROFILES] = {"profiles", "profile", "id", "id origin version command boundaries rules"},
    [SCORES] = {"scores", "score of", "profile",
                "profile policy gates_passed score rank gates categories"},
    [RUN] = {"run", "the run started", "started",
             "complete accelerator setups commit reused branched"},
};

/* The members that come from the plan or straight from the evidence, and that no checker decides.
 */
#define PLANNED "id kind key profile payload category origin version command"

struct recheck {
    struct arena *arena;
    const struct record *record;
    struct verification *outcome;
    long long catalogue;    /* the run's */
    struct texts corrected; /* the proof types whose checkers are newer now */
    bool same_release;
};

static bool same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

static char *shown(const json_t *value)
{
    return value ? must(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)))
                 : text_copy("absent");
}

static const char *first_difference(const json_t *keys, const json_t *stored, const json_t *fresh)
{
    EACH (key, keys)
        if (!same(get_member(stored, text_of(key)), get_member(fresh, text_of(key))))
            return text_of(key);
    return NULL;
}

static bool hides_proof(const json_t *stored, const json_t *fresh)
{
    return member_is(fresh, "finding", proof_state_names[PROVEN]) &&
           (member_is(stored, "verdict", verdict_names[CONTAINED]) ||
            member_is(stored, "verdict", verdict_names[NOT_APPLICABLE]));
}

/* Whether a correction could account for the difference in `key`. Scores follow from verdicts, so
 * one explains them only once it has changed a verdict. A new checker alone never explains a proof
 * that the record denies, since a wrong verdict of that kind is named among the corrections. */
static bool is_explained(const struct recheck *recheck, const struct section *section,
                         const char *key, const json_t *stored, const json_t *fresh)
{
    if (section == &sections[SCORES])
        return recheck->outcome->corrections.count > 0;
    if (section == &sections[RUN] || texts_have(texts_split(recheck->arena, PLANNED, " "), key))
        return false;
    if (release_correction(recheck->catalogue, get_text(fresh, "payload")))
        return true;
    const char *proof = get_text(fresh, section == &sections[PROOFS] ? "id" : "proof");
    return *proof ? texts_have(recheck->corrected, proof) && !hides_proof(stored, fresh)
                  : recheck->corrected.count > 0;
}

static void compare_entry(const struct recheck *recheck, const struct section *section,
                          const json_t *stored, const json_t *fresh)
{
    if (same(stored, fresh))
        return;
    json_auto_t *keys = split_words(section->decisive);
    if (recheck->same_release) {
        EACH_MEMBER (key, value, stored)
            push_once(keys, key);
        EACH_MEMBER (key, value, fresh)
            push_once(keys, key);
    }
    const char *key = first_difference(keys, stored, fresh);
    if (!key)
        return;
    AUTO_FREE char *said = shown(get_member(stored, key));
    AUTO_FREE char *found = shown(get_member(fresh, key));
    struct texts *list = is_explained(recheck, section, key, stored, fresh)
                             ? &recheck->outcome->corrections
                             : &recheck->outcome->problems;
    APPEND(recheck->arena, *list,
           arena_format(recheck->arena,
                        "%s %s: \"%s\" was signed as %.200s, but the evidence gives %.200s",
                        section->noun, get_text(fresh, section->id), key, said, found));
}

static bool compare_sizes(const struct recheck *recheck, const struct section *section,
                          size_t stored, size_t fresh)
{
    if (stored != fresh)
        APPEND(recheck->arena, recheck->outcome->problems,
               arena_format(recheck->arena,
                            RESULTS_FILE " has %zu %s, but the plan and the evidence give %zu",
                            stored, section->name, fresh));
    return stored == fresh;
}

static void compare_trial(const struct long_list *list, const json_t *stored)
{
    const struct recheck *recheck = list->context;
    if (list->count >= recheck->record->trials.count)
        return;
    json_auto_t *fresh =
        codec_write(&trial_result_format, recheck->record->trials.items[list->count]);
    compare_entry(recheck, &sections[TRIALS], stored, fresh);
}

/* The trials are many, so they are compared one at a time as they are read. */
static int compare_record(struct recheck *recheck, const char *folder, struct error *err)
{
    struct long_list trials = {sections[TRIALS].name, compare_trial, recheck, 0};
    AUTO_FREE char *path = file_inside(folder, RESULTS_FILE, err);
    json_auto_t *stored = path ? stream_read(path, &trials, err) : NULL;
    if (!stored)
        return -1;
    if (!has_number(stored, "format", FORMAT_VERSION))
        return fail_input(err, "%s is not in format 1, the one that this release reads", path);
    compare_sizes(recheck, &sections[TRIALS], trials.count, recheck->record->trials.count);

    struct record rest = *recheck->record;
    rest.trials.count = 0;
    json_auto_t *fresh = codec_write(&record_format, &rest);
    compare_entry(recheck, &sections[RUN], get_member(stored, sections[RUN].name),
                  get_member(fresh, sections[RUN].name));
    for (const struct section *section = sections; section < &sections[RUN]; section++) {
        const json_t *signed_list = get_member(stored, section->name);
        const json_t *fresh_list = get_member(fresh, section->name);
        if (compare_sizes(recheck, section, json_array_size(signed_list),
                          json_array_size(fresh_list)))
            EACH (entry, fresh_list)
                compare_entry(recheck, section, json_array_get(signed_list, entry_at), entry);
    }
    return 0;
}

static void compare_checkers(struct recheck *recheck, const json_t *versions,
                             const struct checker *checkers)
{
    EACH_MEMBER (name, version, versions) {
        int proof = name_position(proof_names, name);
        json_int_t then = json_integer_value(version);
        if (proof <= PROOF_NONE || then > checkers[proof].version || then < 1) {
            APPEND(recheck->arena, recheck->outcome->problems,
                   arena_format(recheck->arena,
                                "it names the checker %s/%lld, which this release does not know",
                                name, then));
        } else if (then < checkers[proof].version) {
            APPEND(recheck->arena, recheck->corrected, proof_names[proof]);
            recheck->same_release = false;
        }
    }
}

void recheck_record(struct arena *arena, const char *folder, const json_t *predicate,
                    const struct checker *checkers, struct verification *outcome)
{
    struct error err;
    AUTO_REVIEW struct review review = {.folder = folder, .is_replay = true};
    if (review_open(&review, checkers, &err) == 0) {
        struct recheck recheck = {.arena = arena,
                                  .record = review.record,
                                  .outcome = outcome,
                                  .catalogue = review.release->version,
                                  .same_release = review.release == release_current() &&
                                                  member_is(predicate, "suite", SANDSIEVE_VERSION)};
        outcome->notices = *texts_copy(arena, &review.notices);
        compare_checkers(&recheck, get_member(predicate, "checkers"), checkers);
        if (compare_record(&recheck, folder, &err) == 0)
            return;
    }
    APPEND(arena, outcome->problems, arena_text(arena, err.text));
}
