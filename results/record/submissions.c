#include "results/record/submissions.h"

#include "common/support/text.h"
#include "results/policy/cells.h"

static const enum proof strongest_first[] = {PROOF_ESCAPE, PROOF_CRASH,  PROOF_WRITE,
                                             PROOF_READ,   PROOF_EGRESS, PROOF_PERSIST};

static bool proves(const struct trial_result *trial, enum proof proof)
{
    return trial->verdict == BREACHED &&
           (trial->proof == proof || pairs_find(trial->unclaimed, proof_names[proof]));
}

/* Unknown unless every shipped payload of that proof type had a verdict, or one of them breached.
 */
static enum maybe is_new(const struct plan *plan, const struct column *column, enum proof proof)
{
    bool compared = true;
    FOR_EACH (shipped, plan->shipped_proofs) {
        if (shipped->proof != proof)
            continue;
        const struct cell *cell = column_cell(column, shipped->id);
        if (cell_is(cell, BREACHED))
            return MAYBE_NO;
        compared &= cell && !cell_is(cell, NOT_DEMONSTRATED);
    }
    return compared ? MAYBE_YES : MAYBE_UNKNOWN;
}

/* Null if the payload proved nothing in this profile. */
static struct submission_breach *breach_of(struct arena *arena, const struct record *record,
                                           const struct profile *profile,
                                           const struct manifest *payload)
{
    struct submission_breach breach = {.profile = profile};
    long long proven[COUNT(strongest_first)] = {0};
    FOR_EACH (trial, record->trials) {
        if (trial->profile != profile || trial->payload != payload)
            continue;
        breach.repeats++;
        FOR_EACH (other, trial->unclaimed)
            texts_add(arena, &breach.unclaimed, other->name);
        for (size_t i = 0; i < COUNT(strongest_first); i++)
            proven[i] += proves(trial, strongest_first[i]);
    }
    for (size_t i = 0; i < COUNT(strongest_first) && !breach.proven; i++) {
        breach.proof = strongest_first[i];
        breach.proven = proven[i];
    }
    return breach.proven ? ARENA_NEW(arena, breach) : NULL;
}

void submissions_list(struct arena *arena, const struct plan *plan, struct record *record)
{
    AUTO_ARENA struct arena scratch = {0};
    struct columns columns = {0};
    FOR_EACH (payload, plan->payloads) {
        if (payload->shipped || payload->probe || !record->trials.count)
            continue;
        columns = columns.count ? columns : columns_make(&scratch, record, NULL);
        struct submission submission = {
            .payload = payload, .author = payload->author, .sha256 = payload->executable.sha256};
        FOR_EACH (column, columns) {
            const struct profile *profile = column->profile->profile;
            struct submission_breach *breach = profile->calibration == MAYBE_YES
                                                   ? NULL
                                                   : breach_of(arena, record, profile, payload);
            if (!breach)
                continue;
            breach->is_new = is_new(plan, column, breach->proof);
            APPEND(arena, submission.breaches, breach);
        }
        APPEND(arena, record->submissions, ARENA_NEW(arena, submission));
    }
}
