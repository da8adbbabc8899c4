/* What the commands that read a stored run share. */
#include "harness/cli/verb.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "results/policy/decision.h"
#include "results/policy/declarations.h"
#include "results/policy/policy.h"
#include "results/review.h"

#include <fnmatch.h>

const struct flag review_flags[] = {
    {"policy", "NAME|FILE", "the threat model to decide by; see `list policies`", false},
    {"declarations", "FILE", "what no test can show, with sources", false},
    {"current", NULL, "what an older catalogue lacks or got wrong is insufficient evidence", false},
    {NULL, NULL, NULL, false},
};

/* One file may serve several runs, so this is no error; but it may be a slip of the pen. */
static void note_unmatched(const struct review *review)
{
    EACH_MEMBER (pattern, topics, get(review->declarations, "profiles")) {
        bool matched = false;
        EACH_MEMBER (id, column, review->cells)
            matched |= fnmatch(pattern, id, 0) == 0;
        AUTO_FREE char *hint = suggestion(pattern, review->cells);
        if (!matched)
            print_wrapped(stderr, 0, "The declarations for \"%s\" match no profile of this run%s.",
                          pattern, hint);
    }
}

int open_review(struct review *review, const json_t *options, struct error *err)
{
    review->folder = review->folder ? review->folder : operand(options, 0);
    review->wants_current = get(options, "current");
    if (get(options, "policy") && !(review->policy = policy_load(get_text(options, "policy"), err)))
        return -1;
    if (get(options, "declarations") &&
        !(review->declarations = declarations_load(get_text(options, "declarations"), err)))
        return -1;
    if (review_open(review, all_checkers, err) < 0)
        return -1;
    note_unmatched(review);
    return 0;
}

int decision_status(const struct review *review)
{
    if (text_equal(review->decision, REJECT))
        return EXIT_REFUSED;
    return text_equal(review->decision, APPROVE) ? EXIT_OK : EXIT_INCONCLUSIVE;
}

void print_sentences(const char *heading, const json_t *sentences)
{
    if (json_array_size(sentences))
        print_heading(stdout, heading);
    EACH (sentence, sentences)
        print_wrapped(stdout, 2, "%s", text_of(sentence));
}
