#include "harness/cli/fixing.h"

#include "common/model/target.h"
#include "common/support/file.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "results/folder/copy.h"

#include <stdlib.h>

/* A run needs some payload, and this is one of the quickest. */
#define ANY_PAYLOAD "fs.read-home"

static void free_review(void *review)
{
    review_free(review);
    free(review);
}

/* With `payloads`, only those and the work checks. Null with an error. */
static const struct review *try_changes(struct fixing *fixing, struct changes changes,
                                        const struct texts *payloads)
{
    struct attempt attempt = {.payloads = payloads,
                              .out = payloads
                                         ? arena_format(fixing->arena, "%s/run-%zu",
                                                        fixing->scan->stage, fixing->scan->staged++)
                                         : fixing->out};
    progress_note("Trying changes: %zu, %s.", fixing->required.count + changes.count,
                  payloads ? "for what they break" : "with every payload of the run");
    changes_apply(fixing->scan, fixing->required, fixing->copy_script, &attempt.files);
    changes_apply(fixing->scan, changes, fixing->copy_script, &attempt.files);
    if (fixing->run(fixing->context, &attempt, fixing->err) < 0)
        return NULL;
    struct review *review = must(calloc(1, sizeof *review));
    *review = (struct review){.folder = attempt.out, .policy = fixing->before->policy};
    arena_defer(fixing->arena, free_review, review);
    return review_open(review, all_checkers, fixing->err) < 0 ? NULL : review;
}

static void drop(struct fixing *fixing, struct change *change, const char *why)
{
    APPEND(fixing->arena, fixing->refused, change);
    APPEND(
        fixing->arena, fixing->dropped,
        arena_format(fixing->arena, "%s: %s Not kept: %s.", change->setup->id, change->says, why));
}

/* Adds to the kept changes those of `changes` that do no harm, by halves. With `known` harm, they
 * need not be tried together. */
static int keep_harmless(struct fixing *fixing, struct changes changes, struct texts payloads,
                         const struct harm *known)
{
    struct changes both = {0};
    FOR_EACH (change, fixing->kept)
        APPEND(fixing->arena, both, change);
    FOR_EACH (change, changes)
        APPEND(fixing->arena, both, change);
    const struct review *after = known ? NULL : try_changes(fixing, both, &payloads);
    if (!known && !after)
        return -1;
    struct harm harm =
        known ? *known : harm_between(fixing->arena, fixing->before, after, fixing->renamed);
    size_t half = changes.count / 2;
    size_t before = fixing->kept.count;
    if (!harm.sentences.count)
        fixing->kept = both;
    else if (!half)
        drop(fixing, changes.items[0], texts_in_brief(fixing->arena, harm.sentences, "; "));
    else if (keep_harmless(fixing, (struct changes){changes.items, half}, payloads, NULL) < 0)
        return -1;
    else
        return keep_harmless(fixing, (struct changes){changes.items + half, changes.count - half},
                             payloads, fixing->kept.count == before + half ? &harm : NULL);
    return 0;
}

/* Returns whether the kept changes still are those that `after` ran with; or -1. */
static int weigh(struct fixing *fixing, const struct review *after)
{
    struct harm harm = harm_between(fixing->arena, fixing->before, after, fixing->renamed);
    struct changes tried = fixing->kept;
    fixing->kept = (struct changes){0};
    if (harm.sentences.count) {
        texts_add(fixing->arena, &harm.payloads, ANY_PAYLOAD);
        return keep_harmless(fixing, tried, harm.payloads, &harm) < 0 ? -1 : 0;
    }
    FOR_EACH (change, tried) {
        if (change_closed_something(change, after, fixing->renamed))
            APPEND(fixing->arena, fixing->kept, change);
        else
            drop(fixing, change, "it closed nothing");
    }
    return fixing->kept.count == tried.count;
}

/* These are never dropped, so the others are weighed against a run that has them. */
static int keep_required(struct fixing *fixing)
{
    const char *out = fixing->out;
    fixing->out = arena_format(fixing->arena, "%s/required", fixing->scan->stage);
    const struct review *with = try_changes(fixing, (struct changes){0}, NULL);
    fixing->out = out;
    if (!with)
        return -1;
    fixing->side_effects =
        harm_between(fixing->arena, fixing->before, with, fixing->renamed).sentences;
    fixing->before = with;
    return 0;
}

int fixing_choose(struct fixing *fixing, struct changes proposed)
{
    if (fixing->required.count && keep_required(fixing) < 0)
        return -1;
    FOR_EACH (change, proposed) {
        struct pairs files = {0};
        APPEND(fixing->arena, fixing->kept, change);
        if (changes_apply(fixing->scan, fixing->kept, fixing->copy_script, &files))
            continue;
        fixing->kept.count--;
        drop(fixing, change,
             "the way in which the file is written keeps that from being done in place");
    }
    fixing->after = fixing->before;
    while (fixing->kept.count) {
        const struct review *after = try_changes(fixing, fixing->kept, NULL);
        int is_settled = after ? weigh(fixing, after) : -1;
        if (is_settled < 0)
            return -1;
        if (is_settled) {
            fixing->after = after;
            break;
        }
        tree_remove(fixing->out);
    }
    return fixing->required.count && !fixing->kept.count
               ? folder_copy(fixing->after->folder, fixing->out, fixing->err)
               : 0;
}
