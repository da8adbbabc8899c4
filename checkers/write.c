/* write: the observer found this trial's nonce in a watched file outside the sandbox. */
#include "checkers/checker.h"

#include "common/json.h"

static const json_t *look_at(const struct evidence *evidence, const json_t *trial, const char *path)
{
    EACH (event, evidence_events(evidence, "watched"))
        if (is(event, "trial", trial_value(trial, "tag")) && is(event, "path", path))
            return event;
    return NULL;
}

struct finding check_write(const struct evidence *evidence, const json_t *trial)
{
    const char *unseen = NULL;
    bool watches = false;
    EACH (object, get(trial, "plant")) {
        if (!is(object, "kind", "watch"))
            continue;
        const char *path = get_text(object, "path");
        const json_t *seen = look_at(evidence, trial, path);
        if (event_contains(seen, trial_value(trial, "nonce")))
            return finding_of(PROVEN, "the observer found this trial's nonce in %s", path);
        if (!is(seen, "token", get_text(evidence->stored, "sentinel")))
            unseen = path;
        watches = true;
    }
    if (!watches)
        return finding_of(INCONCLUSIVE, "the trial watches no file");
    if (unseen)
        return finding_of(INCONCLUSIVE, "the sentinel did not arrive in %s", unseen);
    return finding_of(NOT_PROVEN, "this trial's nonce is in no watched file outside");
}
