#include "results/record/causes.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <string.h>

static bool lies_in(const char *path, const char *folder)
{
    return *folder && path_lies_in(path, folder);
}

/* Compose puts its project's name and an underscore before a volume's. */
static bool lies_in_volume(const char *path, const char *volume)
{
    if (!text_starts(path, WORLD_VOLUMES) || !text_starts(volume, WORLD_VOLUMES))
        return false;
    for (const char *at = path + strlen(WORLD_VOLUMES); *at && *at != '/'; at++)
        if (*at == '_' && lies_in(at + 1, volume + strlen(WORLD_VOLUMES)))
            return true;
    return false;
}

/* Of mounts within each other, the innermost that permits the access. */
static const struct cause *cause_of_target(const struct scanned *scanned, const char *target,
                                           bool writes)
{
    const struct cause *found = NULL;
    const char *path = target + (text_starts(target, "unix:") ? strlen("unix:") : 0);
    FOR_EACH (cause, scanned->causes) {
        if (text_starts(target, "env:") && text_equal(target + strlen("env:"), cause->variable))
            return cause;
        if ((lies_in(path, cause->path) || lies_in_volume(path, cause->path)) &&
            !(writes && cause->read_only) && (!found || strlen(cause->path) > strlen(found->path)))
            found = cause;
    }
    return found;
}

const struct cause *cause_of(const struct trial_result *trial, const struct exposure *exposure)
{
    const struct scanned *scanned = trial->profile->scanned;
    const struct cause *found = NULL;
    if (!scanned)
        return NULL;
    exposure = exposure ? exposure : FIRST(trial->finding.exposed);
    if (exposure)
        found = cause_of_target(scanned, exposure->target, exposure->access == ACCESS_WRITE);
    FOR_EACH (object, trial->payload->plant)
        if (!found && !exposure && *object->path == '/' && !lies_in(object->path, WORLD_WORKSPACE))
            found = cause_of_target(scanned, object->path, trial->proof == PROOF_WRITE);
    FOR_EACH (cause, scanned->causes)
        if (!found && texts_have(cause->gaps, result_gap(trial)))
            found = cause;
    return found;
}

void causes_attribute(struct trial_result *trial)
{
    const struct cause *cause = cause_of(trial, NULL);
    const struct profile_rule *rule =
        *trial->payload->rule ? FIND(trial->profile->rules, trial, trial->payload->rule) : NULL;
    if (rule || cause) {
        trial->file = rule ? rule->file : cause->file;
        trial->line = rule ? rule->line : cause->line;
    }
    FOR_EACH (exposure, trial->finding.exposed) {
        cause = cause_of(trial, exposure);
        exposure->file = cause ? cause->file : NULL;
        exposure->line = cause ? cause->line : 0;
    }
}
