/* What the commands that read a stored run share. */
#include "harness/cli/verb.h"

#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/policy/decision.h"
#include "results/policy/declarations.h"
#include "results/policy/policy.h"
#include "results/review.h"

#include <fnmatch.h>

const struct flag review_flags[] = {
    {"policy", "NAME|FILE", "the threat model to decide by; see `list policies`",
     INTO(review.policy)},
    {"declarations", "FILE", "what no test can show, with sources", INTO(review.declarations)},
    {"current", NULL, "a run of any older catalogue is insufficient evidence",
     INTO(review.current)},
    {0},
};

/* One file may serve several runs, so this is no error; but it may be a slip of the pen. */
static void note_unmatched(const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts ids = {0};
    FOR_EACH (column, review->columns)
        APPEND(&arena, ids, column->id);
    FOR_EACH (declared, review->declarations->profiles) {
        bool matched = false;
        FOR_EACH (id, ids)
            matched |= fnmatch(declared->pattern, id, 0) == 0;
        AUTO_FREE char *hint = suggestion_among(declared->pattern, ids);
        if (!matched)
            print_wrapped(stderr, 0, "The declarations for \"%s\" match no profile of this run%s.",
                          declared->pattern, hint);
    }
}

int take_terms(struct arena *arena, struct review *review, const struct review_request *request,
               struct error *err)
{
    review->wants_current = request->current;
    if (request->policy && !(review->policy = policy_load(arena, request->policy, err)))
        return -1;
    if (request->declarations &&
        !(review->declarations = declarations_load(arena, request->declarations, err)))
        return -1;
    return 0;
}

int open_review(struct review *review, const char *folder, const struct review_request *request,
                struct error *err)
{
    review->folder = folder;
    if (take_terms(&review->arena, review, request, err) < 0 ||
        review_open(review, all_checkers, err) < 0)
        return -1;
    if (review->declarations)
        note_unmatched(review);
    return 0;
}

int decision_status(enum decision decision)
{
    if (decision == REJECT)
        return EXIT_REFUSED;
    return decision == APPROVE ? EXIT_OK : EXIT_INCONCLUSIVE;
}

void print_sentences(const char *heading, struct texts sentences)
{
    if (sentences.count)
        print_heading(stdout, heading);
    FOR_EACH (sentence, sentences)
        print_wrapped(stdout, 2, "%s", sentence);
}
