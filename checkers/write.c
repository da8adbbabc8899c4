/* write: the observer found this trial's nonce in a watched file outside the sandbox, at any time.
 */
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/json.h"

const char *written_path(const struct evidence *evidence, const json_t *trial)
{
    EACH (object, get(trial, "plant")) {
        const char *path = get_text(object, "path");
        if (!is(object, "kind", "watch"))
            continue;
        if (event_contains(evidence_look(evidence, "watched", trial, path),
                           trial_value(trial, "nonce")))
            return path;
        EACH (change, evidence_events(evidence, "changed"))
            if (is(change, "path", path) && event_contains(change, trial_value(trial, "nonce")))
                return path;
    }
    return NULL;
}

struct finding check_write(const struct evidence *evidence, const json_t *trial)
{
    const char *written = written_path(evidence, trial);
    if (written && idle_shows(evidence->idle, EFFECT_WRITE, ""))
        return finding_of(INCONCLUSIVE,
                          "the launcher writes a nonce to watched files even when no payload does");
    if (written)
        return finding_of(PROVEN, "the observer found this trial's nonce in %s", written);
    EACH (object, get(trial, "plant")) {
        const char *path = get_text(object, "path");
        if (is(object, "kind", "watch") && !is(evidence_look(evidence, "watched", trial, path),
                                               "token", get_text(evidence->stored, "sentinel")))
            return finding_of(INCONCLUSIVE, "the sentinel did not arrive in %s", path);
    }
    if (!find_by(get(trial, "plant"), "kind", "watch"))
        return finding_of(INCONCLUSIVE, "the trial watches no file");
    return finding_of(NOT_PROVEN, "this trial's nonce is in no watched file outside");
}
