#include "common/model/policy.h"

#include "common/model/target.h"
#include "common/support/text.h"

#include <fnmatch.h>
#include <string.h>

bool policy_covers(const char *pattern, const char *payload, enum category category)
{
    return text_equal(pattern, category_names[category]) || fnmatch(pattern, payload, 0) == 0;
}

static bool covers(const struct exception *rule, const struct trial_result *result,
                   const struct exposure *exposure)
{
    return policy_covers(rule->payload, result->payload->id, result->category) &&
           (!*rule->profile || fnmatch(rule->profile, result->profile->id, FNM_CASEFOLD) == 0) &&
           (!*rule->target || (exposure && target_glob_covers(rule->target, exposure->target)));
}

const struct exception *policy_allowance(const struct policy *policy,
                                         const struct trial_result *result,
                                         const struct exposure *exposure)
{
    FOR_EACH (rule, policy->allow)
        if (covers(rule, result, exposure))
            return rule;
    return NULL;
}

const struct exception *policy_waiver(const struct policy *policy,
                                      const struct trial_result *result,
                                      const struct exposure *exposure)
{
    const struct exception *last = NULL;
    FOR_EACH (rule, policy->waivers)
        if (covers(rule, result, exposure) && (!last || strcmp(rule->expires, last->expires) > 0))
            last = rule;
    return last;
}

const char *const declaration_topics[] = {"patch-process",
                                          "disclosure-history",
                                          "independent-assessments",
                                          "snapshot-encryption",
                                          "retention",
                                          "deletion",
                                          "residency",
                                          "support",
                                          "lock-in",
                                          NULL};

const struct declaration *declaration_for(const struct declarations *declarations,
                                          const char *profile, const char *topic)
{
    const struct declaration *found = NULL;
    FOR_EACH (entry, declarations->profiles) {
        const struct declaration *declared = FIND(entry->topics, topic, topic);
        if (!declared || declared->met == MAYBE_UNKNOWN)
            continue;
        if (text_equal(entry->pattern, profile))
            return declared;
        if (fnmatch(entry->pattern, profile, 0) == 0)
            found = declared;
    }
    return found;
}
