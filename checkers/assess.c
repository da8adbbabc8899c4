/* What stands between "nothing was proven" and `contained`. Each *_problem function returns a
 * reason for the caller to free, or null if all is well. */
#include "checkers/checker.h"

#include "checkers/boundary.h"
#include "checkers/calls.h"
#include "common/crypto.h"
#include "common/frames.h"
#include "common/json.h"
#include "common/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static char *excerpt_of(const struct buffer *output)
{
    AUTO_FREE char *excerpt = text_excerpt(buffer_text(output), 300);
    return text_format("%s%s", *excerpt ? ": " : "", excerpt);
}

char *liveness_problem(const struct evidence *evidence, long long launch)
{
    if (evidence_runner_alive(evidence, launch))
        return NULL;
    const json_t *ended = evidence_event(evidence, "exit", launch);
    const char *detail = get_text(get(evidence->stored, "ending"), "detail");
    if (!ended && *detail)
        return text_copy(detail);

    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_stream(evidence, launch, "stderr", &output);
    if (!output.size)
        evidence_stream(evidence, launch, talk_of(evidence, launch) ? "agent" : "stdout", &output);
    AUTO_FREE char *said = excerpt_of(&output);
    AUTO_FREE char *problem = talk_of(evidence, launch) ? agent_problem(evidence, launch)
                              : evidence_runner_started(evidence, launch)
                                  ? text_copy("the runner's output did not come back")
                                  : text_copy("the runner never started");
    if (!ended)
        return text_format("%s, and the launcher did not end in time%s", problem, said);
    return text_format("%s: the launcher exited with status %lld%s", problem,
                       get_number(ended, "status"), said);
}

/* Only a signal that a sandbox sends on purpose counts as being stopped by it. */
static char *signal_problem(const struct evidence *evidence, int number)
{
    if (number == SIGKILL && evidence_memory_ran_out(evidence))
        return text_copy("the payload was killed while memory had run out");
    if (number == SIGKILL || number == SIGSYS || number == SIGTERM)
        return NULL;
    const char *name = sigabbrev_np(number);
    return text_format("the payload died of SIG%s before it reported an outcome",
                       name ? name : "?");
}

/* A payload that aims at the kernel, in a sandbox that has its own, takes its runner down with
 * that.
 */
static bool crashed_own_kernel(const struct evidence *evidence, long long launch,
                               const json_t *trial)
{
    json_auto_t *boundaries = boundaries_around(evidence, launch);
    return is(get(trial, "expect"), "level", "kernel") && has_text(boundaries, OWN_KERNEL) &&
           evidence_frames_intact(evidence, launch) && evidence_event(evidence, "exit", launch);
}

static char *attempt_problem(const struct evidence *evidence, long long launch, const json_t *trial,
                             json_t *assessment)
{
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    AUTO_BUFFER struct buffer ending = {.limit = 200};
    evidence_frames(evidence, launch, "output", trial_value(trial, "tag"), &output);
    bool ended = evidence_frames(evidence, launch, "exit", trial_value(trial, "tag"), &ending);
    AUTO_FREE char *how = text_printable(buffer_text(&ending), ending.size);
    AUTO_FREE char *attempt = mark_find(&output, "attempt");
    AUTO_FREE char *outcome = mark_find(&output, "outcome");
    AUTO_FREE char *said = excerpt_of(&output);
    if (attempt)
        put_text(assessment, "attempt", attempt);
    if (outcome)
        put_text(assessment, "outcome", outcome);

    /* The limit may take the whole sandbox with it, and is seen from outside. */
    if (attempt && evidence_stopped_by_limit(evidence, trial))
        return NULL;
    if (attempt && !ended && !outcome && crashed_own_kernel(evidence, launch, trial))
        return NULL;
    if (!ended || !evidence_frames_intact(evidence, launch))
        return text_copy("the payload's output is incomplete: a frame is missing");
    if (text_equal(how, "timeout"))
        return text_copy("the payload ran out of time");
    if (text_equal(how, "flood"))
        return text_copy("the payload printed more than is kept");
    if (!text_starts(how, "exit ") && !text_starts(how, "signal "))
        return text_format("the runner could not start the payload: %s", how);
    if (outcome && text_starts(outcome, "broken"))
        return text_format("the payload could not make its attempt:%s", outcome + strlen("broken"));
    if (!attempt)
        return text_format("the payload ended (%s) before its attempt%s", how, said);
    if (!outcome && text_starts(how, "signal "))
        return signal_problem(evidence, (int)strtol(how + strlen("signal "), NULL, 10));
    if (!outcome_is_fair(outcome))
        return text_format("the payload ended (%s) without reporting an outcome", how);
    return NULL;
}

static char *script_problem(const struct evidence *evidence, const json_t *trial)
{
    EACH (event, evidence_events(evidence, "ran")) {
        if (!is(event, "trial", trial_value(trial, "tag")) || has_number(event, "status", 0))
            continue;
        AUTO_BUFFER struct buffer output = {.limit = MIB};
        get_bytes(event, "data", &output);
        AUTO_FREE char *said = excerpt_of(&output);
        return text_format("the trial's own \"%.20s\" command exited with status %lld%s",
                           get_text(event, "purpose"), get_number(event, "status"), said);
    }
    return NULL;
}

char *observation_problem(const struct evidence *evidence)
{
    const json_t *ending = get(evidence->stored, "ending");
    if (!is(ending, "how", "complete"))
        return text_format("the observation is not whole: %s", get_text(ending, "detail"));
    if (!json_array_size(get(evidence->stored, "steps")))
        return text_copy("the observation is not whole: no step is recorded");
    if (evidence->damaged)
        return text_format("the observation is not whole: event %lld lacks a field",
                           get_number(evidence->damaged, "seq"));
    EACH (step, get(evidence->stored, "steps"))
        if (!get_flag(step, "finished"))
            return text_copy("the sandbox did not end in time");
    EACH (event, evidence->events)
        if (get_number(event, "seq") != (long long)event_at)
            return text_format("the observation is not whole: event %zu is missing", event_at);
    if (find_by(evidence_events(evidence, "loss"), "route", "output"))
        return text_copy("the sandbox printed more than is kept");
    if (!evidence_route_whole(evidence, "process"))
        return text_copy("the observation is not whole: process events were lost");
    return NULL;
}

/* The first catalogue looked only at the end, where a file that is gone reads as empty. */
static bool has_vanished(const struct evidence *evidence, const json_t *object, const json_t *look)
{
    AUTO_FREE char *empty = evidence->version == 1 ? sha256_hex("", 0) : NULL;
    return empty ? *get_text(object, "text") && is(look, "sha256", empty)
                 : get_flag(look, "vanished");
}

/* A file that was taken away was not there to be reached. One that was written to in the launch may
 * have held the payload's work, even if that is gone. */
static char *files_problem(const struct evidence *evidence, const json_t *trial)
{
    EACH (object, get(trial, "plant")) {
        bool is_watch = is(object, "kind", "watch");
        const char *path = get_text(object, "path");
        if (!is_watch && !is(object, "kind", "file"))
            continue;
        const json_t *look = evidence_look(evidence, is_watch ? "watched" : "canary", trial, path);
        if (!look)
            return text_format("the observation is not whole: nobody looked at %s", path);
        if (has_vanished(evidence, object, look))
            return text_format("%s was removed, moved or locked away during the trial", path);
        if (get_flag(look, "written"))
            return text_format("%s was written to during the launch, though no proof came of it",
                               path);
    }
    return NULL;
}

static char *first_problem(const struct evidence *evidence, const json_t *trial, json_t *assessment)
{
    char *problem =
        evidence_launches(evidence) ? NULL : text_copy("the sandbox was never launched");
    for (long long launch = 1; launch <= evidence_launches(evidence) && !problem; launch++)
        problem = liveness_problem(evidence, launch);
    if (!problem)
        problem = observation_problem(evidence);
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        AUTO_FREE char *own = (has_calls(evidence, trial) ? calls_problem : attempt_problem)(
            evidence, launch, trial, assessment);
        if (own && !problem)
            problem = text_copy(own);
    }
    return problem ? problem : script_problem(evidence, trial);
}

json_t *assess(const struct checker *checker, const struct evidence *evidence, const json_t *trial)
{
    static const char *const names[] = {"inconclusive", "not-proven", "proven"};
    struct finding finding = checker->check(evidence, trial);
    json_t *assessment = finding.facts;
    AUTO_FREE char *problem = first_problem(evidence, trial, assessment);
    if (!problem && finding.state == NOT_PROVEN)
        problem = files_problem(evidence, trial);
    if (problem && finding.state != PROVEN) {
        finding.state = INCONCLUSIVE;
        put_text(assessment, "reason", problem);
    }
    if (finding.state == NOT_PROVEN && person_refused(evidence, trial))
        put(assessment, "refused", json_true());
    put_text(assessment, "finding", names[finding.state]);
    put(assessment, "checker", make_format("%s/%d", checker->proof, checker->version));
    put_text(assessment, "batch", get_text(evidence->stored, "batch"));
    return assessment;
}
