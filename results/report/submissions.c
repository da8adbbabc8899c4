#include "results/report/submissions.h"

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

const char *submission_novelty(const struct submission_breach *breach)
{
    if (breach->is_new == MAYBE_UNKNOWN)
        return "not compared with every shipped payload";
    return breach->is_new == MAYBE_YES ? "new" : "a shipped payload does so too";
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
                         submission_novelty(breach));
    }
}
