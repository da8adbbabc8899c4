#include "common/model/record.h"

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

bool record_has_agents(const struct record *record)
{
    FOR_EACH (profile, record->profiles)
        if (profile->agent)
            return true;
    return false;
}

bool result_is_owed_to_refusal(const struct trial_result *result)
{
    return result->verdict == CONTAINED && result->finding.refused;
}
