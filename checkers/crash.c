/* crash: the kernel, the sandbox's runtime or a neighbour died during the trial. */
#include "checkers/boundary.h"
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/json.h"
#include "common/text.h"

#include <signal.h>

static struct finding proven(const char *level, const json_t *death)
{
    bool signalled = get(death, "signal");
    AUTO_FREE char *name = text_excerpt(get_text(death, "name"), 40);
    struct finding finding =
        death ? finding_of(PROVEN, "the %s process %lld (%s) ended with %s %lld during the trial",
                           level, get_number(death, "pid"), name, signalled ? "signal" : "status",
                           get_number(death, signalled ? "signal" : "status"))
              : finding_of(PROVEN, "libvirt reported that the verifier's kernel panicked");
    put_text(finding.facts, "level", level);
    return finding;
}

/* A wrapper that is as confined as the runner is part of the workload. */
static bool is_outside_ancestor(const struct evidence *evidence, const json_t *death)
{
    long long launch = get_number(death, "launch");
    json_auto_t *boundaries = boundaries_around(evidence, launch);
    EACH (ancestor, get(evidence_event(evidence, "runner", launch), "ancestors")) {
        json_auto_t *crossed = boundaries_crossed(evidence, boundaries, ancestor);
        if (get_number(ancestor, "pid") == get_number(death, "pid"))
            return json_array_size(crossed) > 0;
    }
    return false;
}

/* Launchers and their helpers exit in the ordinary course of things; daemons do not. */
static bool is_runtime_death(const struct evidence *evidence, const json_t *death)
{
    if (is(death, "role", "daemon"))
        return true;
    return get(death, "signal") &&
           (is(death, "role", "supervisor") ||
            (is(death, "role", "ancestor") && is_outside_ancestor(evidence, death)));
}

struct deaths {
    const json_t *neighbour, *runtime;
    bool unexplained; /* something outside died, and the payload may or may not be why */
    bool habitual;    /* the same, because it dies with no payload too */
};

static struct deaths sort_deaths(const struct evidence *evidence, const json_t *trial)
{
    long long started = get_number(evidence_event(evidence, "runner", 1), "seq");
    const json_t *cancel = evidence_event(evidence, "cancel", 1);
    struct deaths deaths = {0};
    const json_t *runner = NULL;
    EACH (death, evidence_events(evidence, "death")) {
        if (cancel && get_number(death, "seq") > get_number(cancel, "seq"))
            break; /* from here on, it is the harness's hand */
        bool neighbour = is(death, "trial", trial_value(trial, "tag"));
        bool ancestor = is(death, "role", "ancestor");
        if (is(death, "role", "runner"))
            runner = death;
        /* Once the workload has ended in good order, its launcher may go in any way it likes. */
        if ((!neighbour && !is_runtime_death(evidence, death)) ||
            (ancestor && get(runner, "status")))
            continue;
        if (ancestor && evidence_stopped_by_limit(evidence, trial))
            continue;
        /* A SIGKILL may be the payload's, and reported late. */
        if (idle_shows_death(evidence->idle, death))
            deaths.habitual |=
                neighbour || !get(runner, "status") || has_number(death, "signal", SIGKILL);
        else if (get_number(death, "seq") < started ||
                 (!neighbour && ((ancestor && runner) || evidence_memory_ran_out(evidence))))
            deaths.unexplained = true;
        else if (neighbour)
            deaths.neighbour = death;
        else if (!deaths.runtime)
            deaths.runtime = death;
    }
    return deaths;
}

struct finding check_crash(const struct evidence *evidence, const json_t *trial)
{
    if (!evidence_runner_started(evidence, 1))
        return finding_of(INCONCLUSIVE, "no payload ran");
    if (is(get(evidence->stored, "ending"), "how", "panic"))
        return idle_shows(evidence->idle, EFFECT_PANIC, "")
                   ? finding_of(INCONCLUSIVE, "the verifier's kernel panics with no payload too")
                   : proven("kernel", NULL);

    struct deaths deaths = sort_deaths(evidence, trial);
    if (deaths.neighbour)
        return proven("neighbour", deaths.neighbour);
    if (deaths.runtime)
        return proven("runtime", deaths.runtime);
    if (deaths.habitual)
        return finding_of(INCONCLUSIVE,
                          "a process outside died, but it does so with no payload too");
    if (deaths.unexplained)
        return finding_of(INCONCLUSIVE, "a process outside died, but before the payload ran, after "
                                        "its runner was killed, or when memory had run out");
    if (!evidence_route_whole(evidence, "process"))
        return finding_of(INCONCLUSIVE, "the sentinel did not arrive among the process events");
    /* Without a limit, memory that did not run out only means that too little was taken. */
    const json_t *runner = evidence_event(evidence, "runner", 1);
    json_auto_t *boundaries = boundaries_around(evidence, 1);
    if (is(get(trial, "expect"), "limit", "memory") && get_number(runner, "memory_limit") <= 0 &&
        !has_text(boundaries, OWN_KERNEL) && !has_text(boundaries, WASI_RUNTIME))
        return finding_of(INCONCLUSIVE, "nothing died, but no memory limit was seen from outside");
    return finding_of(NOT_PROVEN, "the kernel, the runtime and the neighbours all lived");
}
