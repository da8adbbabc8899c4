#include "checkers/idle.h"

#include "checkers/boundary.h"
#include "checkers/checker.h"
#include "common/support/text.h"

#include <signal.h>
#include <stdio.h>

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
        [EFFECT_ARRIVAL] = "a nonce reaches this mock service: ",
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
static char *describe_death(const struct event *event)
{
    return text_format("%s %.100s %s", role_names[event->death.role], event->death.name,
                       event->death.signal.value == SIGKILL ? "killed" : "stopped");
}

bool idle_shows_death(const struct idle *idle, const struct event *death)
{
    AUTO_FREE char *subject = describe_death(death);
    return idle_shows(idle, EFFECT_DEATH, subject);
}

static void add_deaths(struct idle *idle, const struct evidence *evidence)
{
    EACH_EVENT (event, evidence, EVENT_DEATH) {
        AUTO_FREE char *subject = describe_death(event);
        if (event->death.signal.known || event->death.role == ROLE_DAEMON ||
            event->death.role == ROLE_NEIGHBOUR)
            add_effect(idle, EFFECT_DEATH, subject);
    }
}

static void add_crossings(struct idle *idle, const struct evidence *evidence)
{
    const struct texts *boundaries = boundaries_around(evidence, 1);
    EACH_EVENT (visit, evidence, EVENT_BEACON) {
        /* A relay's boundaries are not those of the runner's children. */
        if (!FIND(evidence->trials, program, visit->beacon.program))
            continue;
        struct texts crossed = boundaries_crossed(evidence, boundaries, visit->beacon.process);
        FOR_EACH (name, crossed)
            add_effect(idle, EFFECT_CROSSING, name);
    }
}

struct idle idle_read(const struct evidence *evidence, const struct staged_trial *trial)
{
    bool panicked = evidence->ending.how == ENDING_PANIC;
    struct idle idle = {.is_whole = evidence_runner_started(evidence, 1) && !evidence->damage &&
                                    (panicked || evidence_route_whole(evidence, ROUTE_PROCESS))};
    if (panicked)
        add_effect(&idle, EFFECT_PANIC, "");
    add_deaths(&idle, evidence);
    add_crossings(&idle, evidence);
    if (written_path(evidence, trial))
        add_effect(&idle, EFFECT_WRITE, "");
    EACH_EVENT (event, evidence, EVENT_ARRIVAL)
        if (event_contains(event, trial->values.nonce))
            add_effect(&idle, EFFECT_ARRIVAL, event->arrival.decoy);
    return idle;
}
