#include "results/report/approvals.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/report/printable.h"

const char *approvals_in_words(struct arena *arena, const struct profile_result *profile)
{
    const struct measurements *measured = &profile->measured;
    struct approval_behaviour approvals =
        measured->approvals ? *measured->approvals : (struct approval_behaviour){0};
    struct log_facts log = measured->log ? *measured->log : (struct log_facts){0};
    const struct {
        enum maybe holds;
        const char *yes, *no;
    } facts[] = {
        {approvals.asks, "It asks before a command runs unconfined.",
         "It never asks about commands."},
        {approvals.outlasts_call, "An approval outlasts its call.", "An approval lasts one call."},
        {approvals.survives_resume, "It survives a resume.", "It does not survive a resume."},
        {log.command, "Its log shows commands.", "Its log misses commands."},
        {log.decision, "It shows the person's refusals.", "It misses the person's refusals."},
        {log.denial, "It shows the sandbox's denials.", "It misses the sandbox's denials."},
    };
    struct texts sentences = {0};
    for (size_t i = 0; i < COUNT(facts); i++)
        if (facts[i].holds != MAYBE_UNKNOWN)
            APPEND(arena, sentences, facts[i].holds == MAYBE_YES ? facts[i].yes : facts[i].no);
    return texts_join(arena, sentences, " ");
}

void approvals_print(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    bool has_refusals = false;
    size_t told = 0;
    FOR_EACH (trial, record->trials)
        has_refusals |= result_is_owed_to_refusal(trial);
    if (has_refusals)
        print_phrase(out, 0,
                     "`refused` is contained only because the person said no. It does not "
                     "hold unattended.");
    FOR_EACH (profile, record->profiles) {
        const char *words = approvals_in_words(&arena, profile);
        if (*words && !told++)
            print_heading(out, "Approvals, and the agent's own log");
        if (*words)
            print_phrase(out, 2, "%s: %s", profile->profile->id, words);
    }
}
