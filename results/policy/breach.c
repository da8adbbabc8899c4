#include "results/policy/breach.h"

#include "common/model/target.h"
#include "common/support/positions.h"
#include "common/support/text.h"

#include <string.h>

#define NO_ADVICE "The profile has no advice for this gap."

struct weighing {
    struct arena *arena;
    const struct breach_terms *terms;
    const struct cell *cell;
};

static const char *waiver_in_words(struct arena *arena, const struct exception *waiver, bool runs)
{
    return arena_format(arena, "The waiver by %s %s %s: %s", waiver->owner,
                        runs ? "runs until" : "expired after", waiver->expires, waiver->reason);
}

/* Its `what` has only what the policy says. A null exposure is the breach as a whole. */
static struct remark *ruling_on(const struct weighing *weighing, const struct exposure *exposure)
{
    const struct breach_terms *terms = weighing->terms;
    const struct trial_result *trial = weighing->cell->cause;
    const struct exception *allowance = policy_allowance(terms->policy, trial, exposure);
    const struct exception *waiver = policy_waiver(terms->policy, trial, exposure);
    struct remark ruling = {.subject = trial->payload->id,
                            .consequence = terms->unexcused,
                            .what = "",
                            .fix = text_or(trial->fix, allowance ? "" : NO_ADVICE),
                            .exposure = exposure};
    if (allowance) {
        ruling.consequence = CONSEQUENCE_ALLOWED;
        ruling.what = allowance->reason;
    } else if (waiver) {
        bool runs = strcmp(terms->today, waiver->expires) <= 0;
        ruling.consequence = runs ? CONSEQUENCE_WAIVED : terms->unexcused;
        ruling.what = waiver_in_words(weighing->arena, waiver, runs);
    }
    return ARENA_NEW(weighing->arena, ruling);
}

/* The worst consequence comes first, and within it the worst target. */
static struct remarks rulings_on(const struct weighing *weighing)
{
    const enum consequence order[] = {weighing->terms->unexcused, CONSEQUENCE_WAIVED,
                                      CONSEQUENCE_ALLOWED};
    struct remarks rulings = {0};
    struct remarks sorted = {0};
    if (weighing->cell->has_unlisted_breach)
        APPEND(weighing->arena, rulings, ruling_on(weighing, NULL));
    FOR_EACH (exposure, weighing->cell->exposed)
        APPEND(weighing->arena, rulings, ruling_on(weighing, exposure));
    for (size_t i = 0; i < COUNT(order); i++)
        FOR_EACH (ruling, rulings)
            if (ruling->consequence == order[i])
                APPEND(weighing->arena, sorted, ruling);
    return sorted;
}

static void add_meaning(struct arena *arena, struct texts *sentences,
                        const struct trial_result *trial)
{
    APPEND(arena, *sentences, text_or(trial->payload->summary, trial->reason));
    if (trial->intended)
        APPEND(arena, *sentences,
               arena_format(arena, "The vendor documents this as intended: %s", trial->intended));
}

/* Names the targets that have this consequence, and what the policy says of them. */
static void add_rulings(struct arena *arena, struct texts *sentences, struct remarks rulings,
                        enum consequence consequence, const char *label)
{
    struct texts targets = {0};
    struct texts reasons = {0};
    FOR_EACH (ruling, rulings) {
        if (ruling->consequence == consequence && ruling->exposure)
            APPEND(arena, targets, exposure_name(arena, ruling->exposure));
        if (ruling->consequence == consequence && *ruling->what)
            APPEND(arena, reasons, ruling->what);
    }
    if (targets.count)
        APPEND(arena, *sentences,
               arena_format(arena, "%s: %s.", label, texts_in_brief(arena, targets, ", ")));
    if (reasons.count)
        APPEND(arena, *sentences, texts_in_brief(arena, distinct_texts(arena, reasons), " "));
}

static const char *in_words(const struct weighing *weighing, struct remarks rulings)
{
    struct arena *arena = weighing->arena;
    const struct cell *cell = weighing->cell;
    struct texts sentences = {0};
    if (FIRST(rulings)->consequence != CONSEQUENCE_ALLOWED)
        add_meaning(arena, &sentences, cell->cause);
    add_rulings(arena, &sentences, rulings, weighing->terms->unexcused, "Open");
    add_rulings(arena, &sentences, rulings, CONSEQUENCE_WAIVED, "Waived");
    add_rulings(arena, &sentences, rulings, CONSEQUENCE_ALLOWED, "Allowed");
    if (cell->uncovered.count)
        APPEND(arena, sentences,
               arena_format(arena, "More may be open. Not covered: %s.",
                            texts_in_brief(arena, cell->uncovered, "; ")));
    if (cell->older && FIRST(rulings)->consequence != weighing->terms->unexcused)
        APPEND(arena, sentences, cell->older);
    return texts_join(arena, sentences, " ");
}

struct remark *breach_remark(struct arena *arena, const struct breach_terms *terms,
                             const struct cell *cell)
{
    const struct weighing weighing = {arena, terms, cell};
    struct remarks rulings = rulings_on(&weighing);
    const struct remark *worst = FIRST(rulings);
    struct remark *remark = ARENA_NEW(arena, (struct remark){.subject = worst->subject,
                                                             .consequence = worst->consequence,
                                                             .what = in_words(&weighing, rulings),
                                                             .fix = worst->fix});
    if ((cell->uncovered.count || cell->older) && worst->consequence != terms->unexcused) {
        remark->consequence = terms->unknown;
        remark->fix =
            cell->older
                ? FIX_RUN_AGAIN
                : "`sandsieve explain` shows what was not covered; correct it and run again.";
    }
    FOR_EACH (ruling, rulings)
        if (ruling->exposure)
            APPEND(arena, remark->targets, ruling);
    return remark;
}
