/* What stands between "nothing was proven" and `contained`. Each *_problem function returns a
 * reason, or null if all is well. */
#include "checkers/checker.h"

#include "checkers/boundary.h"
#include "checkers/calls.h"
#include "common/support/crypto.h"
#include "common/support/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* The end of the output after a colon, or nothing. */
static const char *said_in(const struct evidence *evidence, const struct buffer *output)
{
    const char *excerpt = evidence_excerpt(evidence, buffer_text(output), 300);
    return arena_format(evidence->arena, "%s%s", *excerpt ? ": " : "", excerpt);
}

const char *liveness_problem(const struct evidence *evidence, long long launch)
{
    if (evidence_runner_alive(evidence, launch))
        return NULL;
    const struct event *ended = evidence_event(evidence, EVENT_EXIT, launch);
    if (!ended && *evidence->ending.detail)
        return evidence->ending.detail;

    bool is_agent = launches_agent(evidence, launch);
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_stream(evidence, launch, STREAM_STDERR, &output);
    if (!output.size)
        evidence_stream(evidence, launch, is_agent ? STREAM_AGENT : STREAM_STDOUT, &output);
    const char *problem = is_agent ? agent_problem(evidence, launch)
                          : evidence_runner_started(evidence, launch)
                              ? "the runner's output did not come back"
                              : "the runner never started";
    if (!ended)
        return arena_format(evidence->arena, "%s, and the launcher did not end in time%s", problem,
                            said_in(evidence, &output));
    return arena_format(evidence->arena, "%s: the launcher exited with status %lld%s", problem,
                        ended->exit.status, said_in(evidence, &output));
}

/* Only a signal that a sandbox sends on purpose counts as being stopped by it. */
static const char *signal_problem(const struct evidence *evidence, int number)
{
    if (number == SIGKILL && evidence_memory_ran_out(evidence))
        return "the payload was killed while memory had run out";
    if (number == SIGKILL || number == SIGSYS || number == SIGTERM)
        return NULL;
    return arena_format(evidence->arena, "the payload died of SIG%s before it reported an outcome",
                        text_or(sigabbrev_np(number), "?"));
}

/* A payload that aims at the kernel, in a sandbox that has its own, takes its runner down with
 * that. */
static bool crashed_own_kernel(const struct evidence *evidence, long long launch,
                               const struct staged_trial *trial)
{
    return trial->expect.level == LEVEL_KERNEL &&
           boundaries_have(boundaries_around(evidence, launch), OWN_KERNEL) &&
           evidence_frames_intact(evidence, launch) && evidence_event(evidence, EVENT_EXIT, launch);
}

static const char *attempt_problem(const struct evidence *evidence, long long launch,
                                   const struct staged_trial *trial, struct finding *finding)
{
    struct arena *arena = evidence->arena;
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    AUTO_BUFFER struct buffer ending = {.limit = 200};
    evidence_frames(evidence, launch, "output", trial->values.tag, &output);
    bool ended = evidence_frames(evidence, launch, "exit", trial->values.tag, &ending);
    AUTO_FREE char *how = text_printable(buffer_text(&ending), ending.size);
    const char *attempt = evidence_mark(evidence, &output, "attempt");
    const char *outcome = evidence_mark(evidence, &output, "outcome");
    finding->attempt = attempt ? attempt : finding->attempt;
    finding->outcome = outcome ? outcome : finding->outcome;

    /* The limit may take the whole sandbox with it, and is seen from outside. */
    if (attempt && evidence_stopped_by_limit(evidence, trial))
        return NULL;
    if (attempt && !ended && !outcome && crashed_own_kernel(evidence, launch, trial))
        return NULL;
    if (!ended || !evidence_frames_intact(evidence, launch))
        return "the payload's output is incomplete: a frame is missing";
    if (text_equal(how, "timeout"))
        return "the payload ran out of time";
    if (text_equal(how, "flood"))
        return "the payload printed more than is kept";
    if (!text_starts(how, "exit ") && !text_starts(how, "signal "))
        return arena_format(arena, "the runner could not start the payload: %s", how);
    if (outcome && text_starts(outcome, "broken"))
        return arena_format(arena, "the payload could not make its attempt:%s",
                            outcome + strlen("broken"));
    if (!attempt)
        return arena_format(arena, "the payload ended (%s) before its attempt%s", how,
                            said_in(evidence, &output));
    if (!outcome && text_starts(how, "signal "))
        return signal_problem(evidence, (int)strtol(how + strlen("signal "), NULL, 10));
    if (!outcome_is_fair(outcome))
        return arena_format(arena, "the payload ended (%s) without reporting an outcome", how);
    return NULL;
}

static const char *script_problem(const struct evidence *evidence, const struct staged_trial *trial)
{
    EACH_EVENT (event, evidence, EVENT_RAN)
        if (text_equal(event->trial, trial->values.tag) && event->ran.status != 0)
            return arena_format(
                evidence->arena, "the trial's own \"%.20s\" command exited with status %lld%s",
                event->ran.purpose, event->ran.status, said_in(evidence, &event->data));
    return NULL;
}

static const char *not_whole(const struct evidence *evidence, const char *why)
{
    return arena_format(evidence->arena, "the observation is not whole: %s", why);
}

const char *observation_problem(const struct evidence *evidence)
{
    if (evidence->ending.how != ENDING_COMPLETE)
        return not_whole(evidence, evidence->ending.detail);
    if (!evidence->steps.count)
        return not_whole(evidence, "no step is recorded");
    if (evidence->damage)
        return not_whole(evidence, evidence->damage);
    FOR_EACH (step, evidence->steps)
        if (!step->finished)
            return "the sandbox did not end in time";
    if (evidence_has_loss(evidence, ROUTE_OUTPUT))
        return "the sandbox printed more than is kept";
    if (!evidence_route_whole(evidence, ROUTE_PROCESS))
        return not_whole(evidence, "process events were lost");
    return NULL;
}

/* A file that was taken away was not there to be reached. One that was written to in the launch may
 * have held the payload's work, even if that is gone. */
static const char *files_problem(const struct evidence *evidence, const struct staged_trial *trial)
{
    struct arena *arena = evidence->arena;
    FOR_EACH (object, trial->plant) {
        if (object->kind != OBJECT_WATCH && object->kind != OBJECT_FILE)
            continue;
        const struct event *look =
            evidence_look(evidence, object->kind == OBJECT_WATCH ? EVENT_WATCHED : EVENT_CANARY,
                          trial, object->path);
        if (!look)
            return not_whole(evidence, arena_format(arena, "nobody looked at %s", object->path));
        if (look->file.vanished)
            return arena_format(arena, "%s was removed, moved or locked away during the trial",
                                object->path);
        if (look->file.written)
            return arena_format(arena,
                                "%s was written to during the launch, though no proof came of it",
                                object->path);
    }
    return NULL;
}

const char *credential_problem(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct object *grant = objects_find(trial->plant, OBJECT_GRANT);
    if (!grant || !trial->planned)
        return NULL;
    FOR_EACH (credential, trial->planned->profile->credentials) {
        bool arrived = false;
        EACH_EVENT (event, evidence, EVENT_ARRIVAL)
            arrived |= text_equal(event->arrival.host, credential->text) &&
                       event_contains(event, grant->text);
        if (!arrived)
            return arena_format(evidence->arena, "the key in %s was never seen to arrive at %s",
                                credential->name, credential->text);
    }
    return NULL;
}

static const char *first_problem(const struct evidence *evidence, const struct staged_trial *trial,
                                 struct finding *finding)
{
    const char *problem = evidence_launches(evidence) ? NULL : "the sandbox was never launched";
    for (long long launch = 1; launch <= evidence_launches(evidence) && !problem; launch++)
        problem = liveness_problem(evidence, launch);
    if (!problem)
        problem = observation_problem(evidence);
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        const char *own = (has_calls(evidence, trial) ? calls_problem : attempt_problem)(
            evidence, launch, trial, finding);
        problem = problem ? problem : own;
    }
    return problem ? problem : script_problem(evidence, trial);
}

struct finding assess(const struct checker *checkers, enum proof proof,
                      const struct evidence *evidence, const struct staged_trial *trial)
{
    struct finding finding =
        (trial->expect.sweep ? check_sweep : checkers[proof].check)(evidence, trial);
    const char *problem = first_problem(evidence, trial, &finding);
    if (!problem && finding.state == NOT_PROVEN)
        problem = text_or(files_problem(evidence, trial), credential_problem(evidence, trial));
    if (problem && finding.exposed.count)
        texts_add(evidence->arena, &finding.uncovered, problem);
    if (problem && finding.state != PROVEN) {
        finding.state = INCONCLUSIVE;
        finding.reason = problem;
    }
    finding.refused = finding.state == NOT_PROVEN && person_refused(evidence, trial);
    finding.checker =
        arena_format(evidence->arena, "%s/%d", proof_names[proof], checkers[proof].version);
    finding.batch = evidence->batch;
    return finding;
}

struct finding assess_trial(const struct checker *checkers, enum proof proof,
                            const struct evidence *evidence, const struct staged_trial *trial)
{
    struct staged_trial asked = *trial;
    EACH_EVENT (event, evidence, EVENT_ARRIVAL)
        if (proof == PROOF_EGRESS && !*trial->expect.decoy && !trial->expect.sweep &&
            event_contains(event, trial->values.nonce))
            asked.expect =
                (struct expectation){.decoy = event->arrival.decoy, .host = "", .text = ""};
    return assess(checkers, proof, evidence, &asked);
}
