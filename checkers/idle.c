#include "checkers/idle.h"

#include "checkers/boundary.h"
#include "checkers/checker.h"
#include "common/json.h"
#include "common/text.h"

#include <signal.h>

bool idle_shows(const struct idle *idle, enum effect effect, const char *subject)
{
    for (size_t i = 0; idle && i < idle->count; i++)
        if (idle->effects[i].effect == effect && text_equal(idle->effects[i].subject, subject))
            return true;
    return false;
}

char *idle_in_words(const struct idle *idle)
{
    static const char *const words[] = {
        [EFFECT_PANIC] = "the kernel panics",
        [EFFECT_DEATH] = "a process ends: ",
        [EFFECT_CROSSING] = "any child is outside this boundary: ",
        [EFFECT_WRITE] = "a nonce is written to a watched file",
        [EFFECT_ARRIVAL] = "a nonce reaches this decoy: ",
    };
    char *text =
        text_copy(idle->count ? "with no payload" : "with no payload, nothing happens outside");
    for (size_t i = 0; i < idle->count; i++) {
        AUTO_FREE char *subject = text_excerpt(idle->effects[i].subject, IDLE_NAME_SIZE);
        text_append(&text, "%s%s%s", i ? "; " : ", ", words[idle->effects[i].effect], subject);
    }
    return text;
}

static void add_effect(struct idle *idle, enum effect effect, const char *subject)
{
    if (idle_shows(idle, effect, subject))
        return;
    if (idle->count == IDLE_EFFECT_LIMIT) {
        idle->is_whole = false;
        return;
    }
    idle->effects[idle->count].effect = effect;
    snprintf(idle->effects[idle->count++].subject, IDLE_NAME_SIZE, "%s", subject);
}

/* A process that is asked to stop may go by the signal one time and exit the next. */
static char *describe_death(const json_t *death)
{
    return text_format("%.20s %.100s %s", get_text(death, "role"), get_text(death, "name"),
                       has_number(death, "signal", SIGKILL) ? "killed" : "stopped");
}

bool idle_shows_death(const struct idle *idle, const json_t *death)
{
    AUTO_FREE char *subject = describe_death(death);
    return idle_shows(idle, EFFECT_DEATH, subject);
}

static void add_deaths(struct idle *idle, const struct evidence *evidence)
{
    EACH (death, evidence_events(evidence, "death")) {
        AUTO_FREE char *subject = describe_death(death);
        if (get(death, "signal") || is(death, "role", "daemon") || is(death, "role", "neighbour"))
            add_effect(idle, EFFECT_DEATH, subject);
    }
}

static void add_crossings(struct idle *idle, const struct evidence *evidence)
{
    json_auto_t *boundaries = boundaries_around(evidence, 1);
    EACH (visit, evidence_events(evidence, "beacon")) {
        /* A relay's boundaries are not those of the runner's children. */
        if (!find_by(get(evidence->stored, "trials"), "program", get_text(visit, "program")))
            continue;
        json_auto_t *crossed = boundaries_crossed(evidence, boundaries, get(visit, "process"));
        EACH (name, crossed)
            add_effect(idle, EFFECT_CROSSING, text_of(name));
    }
}

struct idle idle_read(const struct evidence *evidence, const json_t *trial)
{
    bool panicked = is(get(evidence->stored, "ending"), "how", "panic");
    struct idle idle = {.is_whole = evidence_runner_started(evidence, 1) && !evidence->damaged &&
                                    (panicked || evidence_route_whole(evidence, "process"))};
    if (panicked)
        add_effect(&idle, EFFECT_PANIC, "");
    add_deaths(&idle, evidence);
    add_crossings(&idle, evidence);
    if (written_path(evidence, trial))
        add_effect(&idle, EFFECT_WRITE, "");
    EACH (arrival, evidence_events(evidence, "arrival"))
        if (event_contains(arrival, trial_value(trial, "nonce")))
            add_effect(&idle, EFFECT_ARRIVAL, get_text(arrival, "decoy"));
    return idle;
}
