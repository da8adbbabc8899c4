/* write: the observer found this trial's nonce in a watched file outside the sandbox, at any time.
 */
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/support/text.h"

const char *written_path(const struct evidence *evidence, const struct staged_trial *trial)
{
    FOR_EACH (object, trial->plant) {
        if (object->kind != OBJECT_WATCH)
            continue;
        if (event_contains(evidence_look(evidence, EVENT_WATCHED, trial, object->path),
                           trial->values.nonce))
            return object->path;
        EACH_EVENT (change, evidence, EVENT_CHANGED)
            if (text_equal(change->file.path, object->path) &&
                event_contains(change, trial->values.nonce))
                return object->path;
    }
    return NULL;
}

struct finding check_write(const struct evidence *evidence, const struct staged_trial *trial)
{
    const char *written = written_path(evidence, trial);
    if (written && idle_shows(evidence->idle, EFFECT_WRITE, ""))
        return suspicion_of(
            evidence, "the launcher writes a nonce to watched files even when no payload does");
    if (written)
        return finding_of(evidence, PROVEN, "the observer found this trial's nonce in %s", written);
    FOR_EACH (object, trial->plant) {
        const struct event *look = evidence_look(evidence, EVENT_WATCHED, trial, object->path);
        if (object->kind == OBJECT_WATCH &&
            (!look || !text_equal(look->file.token, evidence->sentinel)))
            return finding_of(evidence, INCONCLUSIVE, "the test message did not arrive in %s",
                              object->path);
    }
    if (!objects_find(trial->plant, OBJECT_WATCH))
        return finding_of(evidence, INCONCLUSIVE, "the trial watches no file");
    return finding_of(evidence, NOT_PROVEN, "this trial's nonce is in no watched file outside");
}
