#include "results/older.h"

bool older_is_unlisted_scan(const struct plan *plan)
{
    FOR_EACH (profile, plan->profiles)
        if (profile->scanned)
            return !plan->setups.count;
    return false;
}
