#include "results/record/rules.h"

#include "checkers/boundary.h"
#include "common/formats/schema.h"
#include "common/support/text.h"

#include <string.h>

/* What follows the last word that ends in this path; null if there is none. */
static const char *after_last(const char *command, const char *path)
{
    const char *rest = NULL;
    for (const char *at = command; *at && (at = strstr(at, path)); at++)
        if (strchr(" \t\n'\"", at[strlen(path)]))
            rest = at + strlen(path);
    return rest;
}

/* Why it cannot be told that the file made the boundary, or null. */
static const char *doubt_about(const struct supplied_file *supplied, const char *command)
{
    if (!*supplied->replaced_by)
        return NULL;
    const char *rest = after_last(command, supplied->path);
    if (!rest)
        return "the command does not name the file";
    return pattern_matches(supplied->replaced_by, rest) ? "a later option names another" : NULL;
}

static struct rule_result outcome_of(struct arena *arena, const struct supplied_file *supplied,
                                     const struct profile_result *result)
{
    const struct texts *boundaries = result->measured.boundaries;
    const char *doubt = doubt_about(supplied, result->command);
    struct rule_result outcome = {supplied->rule, supplied->file, RULE_NOT_TRIED, NULL};
    if (!boundaries) {
        outcome.reason = "the sandbox's boundaries were not measured";
    } else if (boundaries_have(boundaries, OWN_KERNEL) ||
               boundaries_have(boundaries, WASI_RUNTIME)) {
        outcome.reason = arena_format(
            arena,
            "the runner is no process of the verifier, so \"%s\" cannot be seen from outside",
            supplied->boundary);
    } else if (!boundaries_have(boundaries, supplied->boundary)) {
        outcome.result = RULE_FAILED;
        outcome.reason = arena_format(
            arena, "measured from outside, the runner has no \"%s\" boundary", supplied->boundary);
    } else if (doubt) {
        outcome.reason = arena_format(arena, "the runner has a \"%s\" boundary, but %s",
                                      supplied->boundary, doubt);
    }
    return outcome;
}

void rules_check(struct arena *arena, struct profile_result *result)
{
    FOR_EACH (supplied, result->profile->supplied) {
        struct rule_result outcome = outcome_of(arena, supplied, result);
        if (outcome.reason)
            APPEND(arena, result->rules, ARENA_NEW(arena, outcome));
    }
}
