#include "results/record/twin.h"

#include "common/support/text.h"

static void compare(struct arena *arena, struct profile_result *result, const char *name,
                    const char *own, const char *twin)
{
    struct twin_difference difference = {name, text_or(own, ""), text_or(twin, "")};
    if (!text_equal(difference.profile, difference.twin))
        APPEND(arena, result->twin_differs, ARENA_NEW(arena, difference));
}

void twin_compare(struct arena *arena, struct profile_result *result, const struct profile *twin)
{
    const struct profile *own = result->profile;
    FOR_EACH (setting, own->settings)
        compare(arena, result, setting->name, setting->text,
                pairs_find(twin->settings, setting->name));
    FOR_EACH (setting, twin->settings)
        if (!pairs_find(own->settings, setting->name))
            compare(arena, result, setting->name, NULL, setting->text);
    compare(arena, result, "user", user_names[own->user], user_names[twin->user]);
    for (enum script script = SCRIPT_SERVICES; script <= SCRIPT_EXPORT; script++)
        compare(arena, result, script_names[script], own->scripts[script], twin->scripts[script]);
}
