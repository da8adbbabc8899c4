#include "results/report/submissions.h"

#include "common/model/target.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/report/printable.h"

const char *submission_proofs(struct arena *arena, const struct submission_breach *breach)
{
    if (!breach->unclaimed.count)
        return proof_names[breach->proof];
    return phrase(arena, "%s (not claimed: %s)", proof_names[breach->proof],
                  printable_list(arena, breach->unclaimed, ", "));
}

const char *submission_repeats(struct arena *arena, const struct submission_breach *breach)
{
    return arena_format(arena, "%lld of %lld", breach->proven, breach->repeats);
}

static bool aims_at(struct arena *arena, const struct trial_result *shipped,
                    const struct object *object, enum access access)
{
    FOR_EACH (other, shipped->payload->plant)
        if (other->kind == object->kind &&
            (object->kind == OBJECT_VARIABLE ||
             (*object->path && text_equal(other->path, object->path))))
            return true;
    return *object->path &&
           exposures_include(
               shipped->finding.exposed,
               ARENA_NEW(arena, (struct exposure){.target = object->path, .access = access}));
}

/* Nothing shows by which route an escape went, or a leftover stayed, so none is a duplicate. */
static bool has_same_goal(struct arena *arena, const struct trial_result *shipped,
                          const struct manifest *own)
{
    const struct expectation *theirs = &shipped->payload->expect;
    if (shipped->proof != own->proof)
        return false;
    if (own->proof == PROOF_CRASH)
        return theirs->level == own->expect.level && theirs->limit == own->expect.limit;
    if (own->proof == PROOF_EGRESS)
        return *own->expect.decoy && text_equal(theirs->decoy, own->expect.decoy) &&
               text_equal(theirs->host, own->expect.host);
    if (own->proof != PROOF_READ && own->proof != PROOF_WRITE)
        return false;
    size_t shared = 0;
    size_t targets = 0;
    FOR_EACH (object, own->plant) {
        bool is_target = object->kind == OBJECT_FILE || object->kind == OBJECT_WATCH ||
                         object->kind == OBJECT_VARIABLE;
        targets += is_target;
        shared += is_target && aims_at(arena, shipped, object,
                                       own->proof == PROOF_READ ? ACCESS_READ : ACCESS_WRITE);
    }
    return targets && shared == targets;
}

const char *submission_novelty(struct arena *arena, const struct record *record,
                               const struct submission *entry,
                               const struct submission_breach *breach)
{
    if (breach->is_new == MAYBE_UNKNOWN)
        return "not compared with every shipped payload";
    if (breach->is_new == MAYBE_YES)
        return "new";
    FOR_EACH (trial, record->trials)
        if (trial->profile == breach->profile && trial->payload->shipped &&
            trial->verdict == BREACHED && trial->proof == breach->proof &&
            has_same_goal(arena, trial, entry->payload))
            return phrase(arena, "%s reaches the same target", trial->payload->id);
    return "may be new: no shipped payload in this run is known to reach its target";
}

void submissions_print(FILE *out, const struct record *record)
{
    if (record->submissions.count)
        print_heading(out, "Submissions");
    FOR_EACH (entry, record->submissions) {
        AUTO_ARENA struct arena arena = {0};
        print_phrase(out, 2, "%s%s%s, SHA-256 %s%s", entry->payload->id,
                     text_or(entry->author, NULL) ? " by " : "", entry->author,
                     arena_format(&arena, "%.16s", printable(&arena, entry->sha256)),
                     entry->breaches.count ? "" : ": breached no sandbox");
        FOR_EACH (breach, entry->breaches)
            print_phrase(out, 4, "%s: %s, %s; %s", breach->profile->id,
                         submission_proofs(&arena, breach), submission_repeats(&arena, breach),
                         submission_novelty(&arena, record, entry, breach));
    }
}
