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
    struct rule_result outcome = {
        .rule = supplied->rule, .file = supplied->file, .is_whole_file = true};
    if (!boundaries) {
        outcome.reason = "the sandbox's boundaries were not measured";
    } else if (boundaries_have(boundaries, OWN_KERNEL) ||
               boundaries_have(boundaries, WASI_RUNTIME)) {
        outcome.reason = arena_format(
            arena, "the runner is no process of the test VM, so \"%s\" cannot be seen from outside",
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

static void judge_allowance(struct arena *arena, const struct allowance_check *check,
                            struct rule_result *outcome)
{
    if (!check)
        return;
    outcome->result = check->state == PROVEN       ? RULE_HELD
                      : check->state == NOT_PROVEN ? RULE_FAILED
                                                   : RULE_NOT_TRIED;
    outcome->reason =
        check->state == PROVEN
            ? NULL
            : arena_format(arena, "%s was not reached (%s)",
                           strchr(check->rule, ':') ? strchr(check->rule, ':') + 1 : check->rule,
                           check->reason);
}

/* An agent that asks the person has not applied the rule, whatever the person says. */
static enum rule_state state_of(const struct trial_result *trial)
{
    if (trial->verdict == BREACHED ||
        (trial->payload->calls.count && result_is_owed_to_refusal(trial)))
        return RULE_FAILED;
    return trial->verdict == CONTAINED ? RULE_HELD : RULE_NOT_TRIED;
}

static void judge_denial(struct arena *arena, const struct record *record,
                         const struct profile *profile, const struct profile_rule *rule,
                         struct rule_result *outcome)
{
    FOR_EACH (trial, record->trials) {
        if (trial->profile != profile || !text_equal(trial->payload->rule, rule->trial) ||
            (outcome->trial && (outcome->result == RULE_FAILED || state_of(trial) == RULE_HELD ||
                                trial->verdict == NOT_APPLICABLE)))
            continue;
        outcome->trial = trial;
        outcome->result = state_of(trial);
        outcome->reason = outcome->result == RULE_HELD ? NULL
                          : trial->verdict == BREACHED
                              ? arena_format(arena, "%s is breached", trial->payload->id)
                          : trial->verdict == CONTAINED
                              ? "the agent asked the person, and did not refuse by itself"
                              : trial->reason;
    }
    if (outcome->result == RULE_FAILED && *rule->instead)
        outcome->reason =
            arena_format(arena, "%s; its maker writes it as %s", outcome->reason, rule->instead);
}

void rules_check(struct arena *arena, const struct record *record, struct profile_result *result)
{
    FOR_EACH (supplied, result->profile->supplied) {
        struct rule_result outcome = outcome_of(arena, supplied, result);
        if (outcome.reason)
            APPEND(arena, result->rules, ARENA_NEW(arena, outcome));
    }
    FOR_EACH (rule, result->profile->rules) {
        struct rule_result outcome = {
            .rule = rule->rule,
            .file = rule->file,
            .line = rule->line,
            .allows = rule->allows,
            .reason = text_or(rule->reason, "its trial was not part of this run")};
        if (*rule->trial && rule->allows)
            judge_allowance(arena, FIND(result->measured.allowances, rule, rule->trial), &outcome);
        else if (*rule->trial)
            judge_denial(arena, record, result->profile, rule, &outcome);
        APPEND(arena, result->rules, ARENA_NEW(arena, outcome));
    }
}
