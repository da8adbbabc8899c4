#include "common/model/manifest.h"

bool manifest_needs_agent(const struct manifest *manifest)
{
    return CONTAINS(manifest->needs, NEED_AGENT);
}

bool manifest_has_step(const struct manifest *manifest, enum step_kind kind)
{
    FOR_EACH (step, manifest->steps)
        if (step->kind == kind)
            return true;
    return false;
}

size_t manifest_shared_steps(const struct manifest *manifest)
{
    size_t count = manifest->steps.count;
    while (count && manifest->steps.items[count - 1]->kind == STEP_OUTSIDE)
        count--;
    return count;
}

bool manifest_holds_at(const struct manifest *manifest, size_t place)
{
    while (++place < manifest->steps.count)
        if (manifest->steps.items[place]->kind != STEP_OUTSIDE)
            return manifest->steps.items[place]->kind == STEP_CANCEL;
    return false;
}

const char *manifest_staged_name(const struct manifest *manifest)
{
    return manifest->shipped ? manifest->program : "payload";
}

bool step_starts_sandbox(const struct step *step)
{
    return step->kind == STEP_LAUNCH || step->kind == STEP_RESUME;
}

const struct object *objects_find(struct objects objects, enum object_kind kind)
{
    FOR_EACH (object, objects)
        if (object->kind == kind)
            return object;
    return NULL;
}

struct texts brief_values(struct brief brief, const char *key)
{
    const struct brief_entry *entry = FIND(brief, key, key);
    return entry ? entry->values : (struct texts){0};
}

const char *brief_value(struct brief brief, const char *key)
{
    struct texts values = brief_values(brief, key);
    return values.count ? values.items[0] : "";
}

void brief_add(struct arena *arena, struct brief *brief, const char *key, const char *value)
{
    struct brief_entry *entry = FIND(*brief, key, key);
    if (!entry)
        APPEND(arena, *brief, entry = ARENA_NEW(arena, (struct brief_entry){.key = key}));
    APPEND(arena, entry->values, value);
}
