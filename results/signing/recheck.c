/* Compares the signed record with one that is derived afresh from the signed evidence. */
#include "results/signing/attest.h"

#include "common/json.h"
#include "common/text.h"
#include "common/version.h"
#include "results/folder.h"
#include "results/review.h"

/* Another release may word things differently, so its record is held to the decisive members. */
static const struct section {
    const char *name, *noun, *id, *decisive;
} sections[] = {
    {"controls", "control", "id", "id kind proof passed"},
    {"proofs", "proof type", "id", "id enabled"},
    {"trials", "trial", "key", "key profile payload proof category verdict need logged"},
    {"profiles", "profile", "id", "id origin version command boundaries"},
    {"scores", "score of", "profile", "profile policy gates_passed score rank gates categories"},
};

struct recheck {
    json_t *outcome;
    json_t *corrected; /* the proof types whose checkers are newer now */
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
        if (!same(get(stored, text_of(key)), get(fresh, text_of(key))))
            return text_of(key);
    return NULL;
}

/* Scores follow from verdicts, so a correction explains them only once it has changed one. */
static bool is_explained(const struct recheck *recheck, const struct section *section,
                         const json_t *fresh)
{
    if (text_equal(section->name, "scores"))
        return json_array_size(get(recheck->outcome, "corrections")) > 0;
    return has_text(recheck->corrected,
                    get_text(fresh, text_equal(section->name, "proofs") ? "id" : "proof"));
}

static void compare_entry(const struct recheck *recheck, const struct section *section,
                          const json_t *stored, const json_t *fresh)
{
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
    AUTO_FREE char *said = shown(get(stored, key));
    AUTO_FREE char *found = shown(get(fresh, key));
    bool explained = is_explained(recheck, section, fresh);
    push(get(recheck->outcome, explained ? "corrections" : "problems"),
         make_format("%s %s: \"%s\" was signed as %.200s, but the evidence gives %.200s",
                     section->noun, get_text(fresh, section->id), key, said, found));
}

static void compare_section(const struct recheck *recheck, const struct section *section,
                            const json_t *stored, const json_t *fresh)
{
    if (json_array_size(stored) != json_array_size(fresh)) {
        push(get(recheck->outcome, "problems"),
             make_format("results.json has %zu %s, but the plan and the evidence give %zu",
                         json_array_size(stored), section->name, json_array_size(fresh)));
        return;
    }
    EACH (entry, fresh)
        compare_entry(recheck, section, json_array_get(stored, entry_at), entry);
}

static void compare_checkers(struct recheck *recheck, const json_t *versions,
                             const struct checker *checkers)
{
    EACH_MEMBER (proof, version, versions) {
        const struct checker *checker = checker_for(checkers, proof);
        json_int_t then = json_integer_value(version);
        if (!checker || then > checker->version || then < 1) {
            push(get(recheck->outcome, "problems"),
                 make_format("it names the checker %s/%lld, which this release does not know",
                             proof, then));
        } else if (then < checker->version) {
            push_once(recheck->corrected, proof);
            recheck->same_release = false;
        }
    }
}

void recheck_record(const char *folder, const json_t *predicate, const struct checker *checkers,
                    json_t *outcome)
{
    static const struct section run = {"run", "the run started", "started", "complete accelerator"};
    struct error err;
    AUTO_REVIEW struct review review = {.folder = folder};
    json_auto_t *stored = folder_load(folder, "results.json", &err);
    if (!stored || review_open(&review, checkers, &err) < 0) {
        push(get(outcome, "problems"), make_text(err.text));
        return;
    }
    json_object_set(outcome, "notices", review.notices);
    json_auto_t *corrected = json_array();
    struct recheck recheck = {outcome, corrected, is(predicate, "suite", SANDSIEVE_VERSION)};
    compare_checkers(&recheck, get(predicate, "checkers"), checkers);
    compare_entry(&recheck, &run, get(stored, "run"), get(review.record, "run"));
    for (size_t i = 0; i < COUNT(sections); i++)
        compare_section(&recheck, &sections[i], get(stored, sections[i].name),
                        get(review.record, sections[i].name));
}
