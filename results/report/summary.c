#include "results/report/summary.h"

#include "common/formats/schema.h"
#include "common/model/target.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

struct decisions candidates_of(struct arena *arena, const struct review *review)
{
    struct decisions candidates = {0};
    FOR_EACH (score, review->record->scores)
        if (score->group != GROUP_CALIBRATION)
            APPEND(arena, candidates, review->decisions.items[score_at]);
    return candidates.count ? candidates : review->decisions;
}

static struct texts decided_as(struct arena *arena, const struct review *review,
                               enum decision decision)
{
    struct decisions candidates = candidates_of(arena, review);
    struct texts ids = {0};
    FOR_EACH (candidate, candidates)
        if (candidate->decision == decision)
            APPEND(arena, ids, candidate->profile);
    return ids;
}

const struct profile_decision *sole_candidate(const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct decisions candidates = candidates_of(&arena, review);
    return candidates.count == 1 ? candidates.items[0] : NULL;
}

const char *summary_count(struct arena *arena, const struct review *review)
{
    size_t approved = decided_as(arena, review, APPROVE).count;
    return arena_format(arena, "%zu of %zu sandboxes %s approved", approved,
                        candidates_of(arena, review).count, approved == 1 ? "is" : "are");
}

static const char *what_was_tested(struct arena *arena, const struct review *review)
{
    struct texts payloads = {0};
    size_t sandboxes = candidates_of(arena, review).count;
    FOR_EACH (column, review->columns)
        FOR_EACH (cell, column->cells)
            if (!cell_is(cell, NOT_APPLICABLE))
                texts_add(arena, &payloads, cell->payload);
    return arena_format(arena,
                        "On %.10s, sandsieve ran %zu test program%s, called payloads, in %zu "
                        "sandbox%s on a disposable Linux machine, and watched from outside for "
                        "what got through.",
                        review->plan->created, payloads.count, payloads.count == 1 ? "" : "s",
                        sandboxes, sandboxes == 1 ? "" : "es");
}

static const char *what_is_approved(struct arena *arena, const struct review *review)
{
    struct texts approved = decided_as(arena, review, APPROVE);
    struct texts rejected = decided_as(arena, review, REJECT);
    struct texts undecided = decided_as(arena, review, INSUFFICIENT);
    struct texts parts = {0};
    APPEND(arena, parts,
           arena_format(arena, "The policy %s approves %s", review->policy->id,
                        text_or(texts_join(arena, approved, ", "), "nothing")));
    if (rejected.count)
        APPEND(arena, parts,
               arena_format(arena, "it rejects %s", texts_in_brief(arena, rejected, ", ")));
    if (undecided.count)
        APPEND(arena, parts,
               arena_format(arena, "it has too little evidence on %s",
                            texts_in_brief(arena, undecided, ", ")));
    /* A comparison's table says that for each. */
    bool tells_work = approved.count && (sole_candidate(review) || plan_is_scan(review->plan));
    return arena_format(arena, "%s.%s%s", texts_join(arena, parts, "; "), tells_work ? " " : "",
                        tells_work ? texts_join(arena, work_of_approved(arena, review), " ") : "");
}

struct texts summary_sentences(struct arena *arena, const struct review *review)
{
    struct texts sentences = {0};
    APPEND(arena, sentences, what_was_tested(arena, review));
    APPEND(arena, sentences, what_is_approved(arena, review));
    APPEND(arena, sentences,
           folder_is_signed(review->folder)
               ? "The run is signed, and `sandsieve verify RUN --key KEY.pub` checks its folder "
                 "against its maker's key, which this report has not done."
               : "The run is not signed, so nothing shows who made it or that it is unchanged; ask "
                 "its maker for one that was made with `--key`.");
    return sentences;
}

const char *work_in_brief(struct arena *arena, const struct profile_result *profile)
{
    static const struct pair failures[] = {
        {"build", "builds fail"},         {"commit", "commits fail"},
        {"deliver", "edits stay inside"}, {"edit", "edits fail"},
        {"install", "installs fail"},     {"model", "calls with a key fail"},
        {"reach", "no site is reached"},  {"restart", "a restart loses edits"},
        {"serve", "local servers fail"}};
    const struct work_check *edit = FIND(profile->measured.work, id, "edit");
    struct texts failed = {0}, untried = {0};
    FOR_EACH (check, profile->measured.work) {
        if (pattern_matches("^(deliver|restart)$", check->id) && edit && !edit->passed)
            continue; /* there was nothing to keep */
        const char *words = check->command ? "your commands fail" : check->id;
        for (size_t i = 0; i < COUNT(failures); i++)
            words = text_equal(check->id, failures[i].name) ? failures[i].text : words;
        if (!check->passed)
            texts_add(arena, &failed, words);
    }
    if (!profile->measured.work.count)
        return "not measured";
    for (size_t i = 0; i < COUNT(failures); i++)
        if (!FIND(profile->measured.work, id, failures[i].name))
            APPEND(arena, untried, failures[i].name);
    if (!untried.count)
        return text_or(texts_join(arena, failed, ", "), "runs");
    return arena_format(arena, "%s; not tried: %s",
                        text_or(texts_join(arena, failed, ", "), "no check fails"),
                        texts_join(arena, untried, ", "));
}

struct texts work_of_approved(struct arena *arena, const struct review *review)
{
    struct texts approved = decided_as(arena, review, APPROVE), sentences = {0};
    FOR_EACH (id, approved)
        APPEND(arena, sentences,
               arena_format(arena, "Work in %s: %s.", id,
                            work_in_brief(arena, FIND(review->columns, id, id)->profile)));
    return sentences;
}

struct texts cautions_of(const struct column *column)
{
    const struct scanned *scanned = column->profile->profile->scanned;
    return scanned ? scanned->cautions : (struct texts){0};
}

const char *project_in_words(struct arena *arena, const struct review *review)
{
    const struct scan_source *source = review->plan->source;
    const char *name = text_or(source ? source->project : NULL, "This project");
    return source && text_or(source->commit, NULL)
               ? arena_format(arena, "%s at commit %.12s", name, source->commit)
               : name;
}
