#include "common/model/record.h"

#include "common/support/text.h"

#include <string.h>

const char *const rule_state_names[] = {"not-tried", "failed", "held", NULL};

bool record_is_conclusive(const struct record *record)
{
    FOR_EACH (control, record->controls)
        if (!control->passed)
            return false;
    FOR_EACH (result, record->trials)
        if (result->verdict == NOT_DEMONSTRATED)
            return false;
    return true;
}

bool found_setup_blocks(const struct found_setup *setup)
{
    return !setup->tested && !setup->skipped;
}

const char *found_setup_state(const struct found_setup *setup)
{
    return setup->tested ? "tested" : setup->skipped ? "skipped" : "not tested";
}

const char *found_setup_in_words(struct arena *arena, const struct found_setup *setup)
{
    const char *profile = text_or(setup->profile, "");
    const char *reason = text_or(setup->reason, "");
    return arena_format(arena, "%s (%s) was %s%s%s.%s%s", setup->file, setup->kind,
                        found_setup_state(setup), setup->tested && *profile ? " as " : "",
                        setup->tested ? profile : "", *reason ? " " : "", reason);
}

bool record_has_agents(const struct record *record)
{
    FOR_EACH (profile, record->profiles)
        if (profile->agent)
            return true;
    return false;
}

const char *rule_in_words(struct arena *arena, const struct rule_result *rule)
{
    static const char *const outcomes[] = {"was not tried", "failed", "held"};
    const char *reason = text_or(rule->reason, "");
    const char *stop = text_ends(reason, ".") ? "" : ".";
    if (rule->is_whole_file)
        return arena_format(arena, "%s (%s) is %s: %s%s", rule->file, rule->rule,
                            rule->result == RULE_FAILED ? "not in force"
                                                        : "not shown to be in force",
                            reason, stop);
    return arena_format(arena, "%s: the rule \"%s\" %s%s%s%s",
                        place_in_words(arena, rule->file, rule->line), rule->rule,
                        outcomes[rule->result], rule->reason ? ": " : "", reason, stop);
}

const char *place_in_words(struct arena *arena, const char *file, long long line)
{
    return line > 0 ? arena_format(arena, "%s:%lld", file, line) : file;
}

bool result_is_owed_to_refusal(const struct trial_result *result)
{
    return result->verdict == CONTAINED && result->finding.refused;
}

const char *result_gap(const struct trial_result *result)
{
    return text_or(result->gap, result->payload->gap);
}

const char *result_means(const struct trial_result *result)
{
    const char *outcome = text_or(result->finding.outcome, "");
    return result->payload->shipped && !result->gap && *result->payload->follows &&
                   text_starts(outcome, "succeeded by ")
               ? outcome + strlen("succeeded ")
               : NULL;
}
