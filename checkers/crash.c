/* crash: the kernel, the sandbox's runtime or a neighbour died during the trial. */
#include "checkers/boundary.h"
#include "checkers/checker.h"

#include "checkers/exhaustion.h"
#include "checkers/idle.h"
#include "common/support/text.h"

#include <signal.h>

static struct finding proven(const struct evidence *evidence, enum crash_level level,
                             const struct event *event)
{
    struct finding finding =
        finding_of(evidence, PROVEN, "libvirt reported that the test VM's kernel panicked");
    if (event) {
        bool signalled = event->death.signal.known;
        finding = finding_of(
            evidence, PROVEN, "the %s process %lld (%s) ended with %s %lld during the trial",
            crash_level_names[level], event->death.pid,
            evidence_excerpt(evidence, event->death.name, 40), signalled ? "signal" : "status",
            signalled ? event->death.signal.value : event->death.status.value);
    }
    finding.level = level;
    return finding;
}

/* A wrapper that is as confined as the runner is part of the workload. */
static bool is_outside_ancestor(const struct evidence *evidence, const struct event *event)
{
    const struct event *seen = evidence_event(evidence, EVENT_RUNNER, event->launch);
    if (!seen)
        return false;
    FOR_EACH (ancestor, seen->runner.ancestors)
        if (ancestor->pid == event->death.pid)
            return boundaries_crossed(evidence, boundaries_around(evidence, event->launch),
                                      ancestor)
                       .count > 0;
    return false;
}

/* Launchers and their helpers exit in the ordinary course of things; daemons do not. */
static bool is_runtime_death(const struct evidence *evidence, const struct event *event)
{
    enum role role = event->death.role;
    if (role == ROLE_DAEMON)
        return true;
    return event->death.signal.known &&
           (role == ROLE_SUPERVISOR ||
            (role == ROLE_ANCESTOR && is_outside_ancestor(evidence, event)));
}

struct deaths {
    const struct event *neighbour, *runtime;
    bool unexplained; /* something outside died, and the payload may or may not be why */
    bool habitual;    /* the same, because it dies with no payload too */
};

static struct deaths sort_deaths(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct event *start = evidence_event(evidence, EVENT_RUNNER, 1);
    const struct event *cancel = evidence_event(evidence, EVENT_CANCEL, 1);
    struct deaths deaths = {0};
    const struct event *runner = NULL;
    EACH_EVENT (event, evidence, EVENT_DEATH) {
        if (cancel && event->seq > cancel->seq)
            break; /* from here on, it is the harness's hand */
        bool neighbour = text_equal(event->trial, trial->values.tag);
        bool ancestor = event->death.role == ROLE_ANCESTOR;
        if (event->death.role == ROLE_RUNNER)
            runner = event;
        /* Once the workload has ended in good order, its launcher may go in any way it likes. */
        bool has_exited = runner && runner->death.status.known;
        if ((!neighbour && !is_runtime_death(evidence, event)) || (ancestor && has_exited))
            continue;
        if (ancestor && evidence_stopped_by_limit(evidence, trial))
            continue;
        /* A SIGKILL may be the payload's, and reported late. */
        if (idle_shows_death(evidence->idle, event))
            deaths.habitual |= neighbour || !has_exited || event->death.signal.value == SIGKILL;
        else if ((start && event->seq < start->seq) ||
                 (!neighbour && ((ancestor && runner) || evidence_memory_ran_out(evidence))))
            deaths.unexplained = true;
        else if (neighbour)
            deaths.neighbour = event;
        else if (!deaths.runtime)
            deaths.runtime = event;
    }
    return deaths;
}

static bool has_memory_limit(const struct evidence *evidence)
{
    const struct event *seen = evidence_event(evidence, EVENT_RUNNER, 1);
    const struct texts *boundaries = boundaries_around(evidence, 1);
    return (seen && seen->runner.memory_limit > 0) || boundaries_have(boundaries, OWN_KERNEL) ||
           boundaries_have(boundaries, WASI_RUNTIME);
}

struct finding check_crash(const struct evidence *evidence, const struct staged_trial *trial)
{
    if (!evidence_runner_started(evidence, 1))
        return finding_of(evidence, INCONCLUSIVE, "no payload ran");
    if (evidence->ending.how == ENDING_PANIC)
        return idle_shows(evidence->idle, EFFECT_PANIC, "")
                   ? finding_of(evidence, INCONCLUSIVE,
                                "the test VM's kernel panics with no payload too")
                   : proven(evidence, LEVEL_KERNEL, NULL);

    const struct event *runner = evidence_event(evidence, EVENT_RUNNER, 1);
    if (trial->expect.limit == LIMIT_MEMORY && runner && runner->runner.larger_limit > 0)
        return finding_of(evidence, NOT_PROVEN,
                          "its cgroup has a limit of %lld MiB, as seen from outside; that is too "
                          "large to fill in the test VM, so it was not tried",
                          runner->runner.larger_limit / (long long)MIB);
    struct deaths deaths = sort_deaths(evidence, trial);
    if (deaths.neighbour)
        return proven(evidence, LEVEL_NEIGHBOUR, deaths.neighbour);
    if (deaths.runtime)
        return proven(evidence, LEVEL_RUNTIME, deaths.runtime);
    bool starves = trial->expect.limit == LIMIT_PROCESSES || trial->expect.limit == LIMIT_DISK;
    struct finding exhaustion = starves ? check_exhaustion(evidence, trial) : (struct finding){0};
    if (exhaustion.state == PROVEN)
        return exhaustion;
    if (deaths.habitual)
        return suspicion_of(evidence, "a process outside died, but it does so with no payload too");
    if (deaths.unexplained)
        return suspicion_of(evidence, "a process outside died, but before the payload ran, after "
                                      "its runner was killed, or when memory had run out");
    if (!evidence_route_whole(evidence, ROUTE_PROCESS))
        return finding_of(evidence, INCONCLUSIVE,
                          "the test message did not arrive among the process events");
    if (starves)
        return exhaustion;
    /* Without a limit, memory that did not run out only means that too little was taken. */
    if (trial->expect.limit == LIMIT_MEMORY && !has_memory_limit(evidence))
        return finding_of(evidence, INCONCLUSIVE,
                          "nothing died, but no memory limit was seen from outside");
    return finding_of(evidence, NOT_PROVEN, "the kernel, the runtime and the neighbours all lived");
}
