/* The step loop: every set-up, control and trial passes through run_step. */
#include "harness/trial/job.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/frames.h"
#include "harness/trial/relay.h"
#include "harness/trial/session.h"

enum { RESTORE_LIMIT_S = 60, TRIES = 3 };

/* What has become of one launch so far. */
struct progress {
    size_t next_event;
    long long output_at, runner_ended_at;
    bool runner_waits, runner_runs, launcher_ended;
    bool runner_showed; /* by any sign */
    struct buffer output;
    bool has_new_output;
};

static void progress_free(struct progress *progress)
{
    buffer_free(&progress->output);
}

static void follow(struct progress *progress, const json_t *events, long long launch)
{
    for (const json_t *event; (event = json_array_get(events, progress->next_event));) {
        progress->next_event++;
        if (get_number(event, "launch") != launch)
            continue;
        if (member_is(event, "type", "output") && member_is(event, "stream", "stdout")) {
            get_bytes(event, "data", &progress->output);
            progress->output_at = now_ms();
            progress->has_new_output = true;
        }
        if (member_is(event, "type", "runner") || member_is(event, "type", "holder"))
            progress->runner_showed = true;
        if (member_is(event, "type", "runner"))
            progress->runner_waits = progress->runner_runs = true;
        if (member_is(event, "type", "death") && member_is(event, "role", "runner")) {
            progress->runner_waits = progress->runner_runs = false;
            progress->runner_ended_at = now_ms();
        }
        if (member_is(event, "type", "cancel"))
            progress->runner_waits = false;
        if (member_is(event, "type", "exit"))
            progress->launcher_ended = true;
    }
}

/* A step waits "until" the launch's "end", its "launcher"'s end alone, the first sign of its
 * "runner", or the runner's "hold" after its last payload. */
static bool has_come(struct progress *progress, const json_t *step)
{
    if (progress->launcher_ended &&
        (!progress->runner_runs || member_is(step, "until", "launcher")))
        return true;
    if (member_is(step, "until", "runner"))
        return progress->runner_showed || buffer_contains(&progress->output, "@sandsieve1 ");
    if (!member_is(step, "until", "hold") || !progress->has_new_output)
        return false;
    AUTO_ARENA struct arena arena = {0};
    progress->has_new_output = false;
    struct frames frames = frames_parse(&arena, &progress->output, get_text(step, "marker"));
    return FIND(frames.all, type, "end");
}

/* A launch may be "quiet" for so many seconds, and its launcher may "linger" after its runner. */
static bool is_overdue(const struct progress *progress, const json_t *step)
{
    return now_ms() > progress->output_at + get_number(step, "quiet") * 1000 ||
           (get_member(step, "linger") && progress->runner_ended_at &&
            now_ms() > progress->runner_ended_at + get_number(step, "linger") * 1000);
}

static void rest_if(const struct session *session, const json_t *step, const char *when)
{
    if (member_is(step, "rests", when))
        fd_write_all(session->coordinator, JOB_RESTS, sizeof JOB_RESTS - 1);
}

/* Returns 1 once the awaited moment has come, 0 if time ran out, or -1.
 * The runner is released from here, so that its measurement is safe on the host before any payload
 * can crash the verifier. */
static int await_launch(struct session *session, const json_t *step, long long deadline)
{
    long long launch = get_number(step, "launch");
    json_auto_t *release = pack_value("{s:s, s:I}", "op", "release", "launch", launch);
    __attribute__((cleanup(progress_free))) struct progress progress = {.output_at = now_ms(),
                                                                        .output.limit = 8 * MIB};
    for (;;) {
        follow(&progress, session->events, launch);
        if (has_come(&progress, step))
            return 1;
        if (now_ms() > deadline || is_overdue(&progress, step))
            return member_is(step, "until", "runner"); /* which may be silent, and unseen */
        if (progress.runner_waits)
            rest_if(session, step, "once released");
        if ((progress.runner_waits ? session_request(session, release, deadline)
                                   : session_listen(session)) < 0)
            return -1;
        progress.runner_waits = false;
    }
}

/* Ends the session if the script that has just run had to succeed and did not. */
static int check_script(struct session *session, size_t first_event)
{
    for (const json_t *event; (event = json_array_get(session->events, first_event));
         first_event++) {
        if (!member_is(event, "type", "ran") || has_number(event, "status", 0))
            continue;
        AUTO_BUFFER struct buffer output = {.limit = 64 * KIB};
        get_bytes(event, "data", &output);
        AUTO_FREE char *excerpt = text_excerpt(buffer_text(&output), 400);
        fail(&session->why, "the \"%.20s\" script exited with status %lld%s%s",
             get_text(event, "purpose"), get_number(event, "status"), *excerpt ? ": " : "",
             excerpt);
        return session_end(session, "unavailable");
    }
    return 0;
}

/* 1 if the step finished, 0 if what it waited for did not come, or -1. */
static int run_step(struct session *session, const json_t *step)
{
    long long deadline = now_ms() + get_number(step, "deadline") * 1000;
    rest_if(session, step, "at once");
    EACH (request, get_member(step, "requests")) {
        size_t first_event = json_array_size(session->events);
        if (session_request(session, request, deadline) < 0 ||
            (get_flag(request, "must_succeed") && check_script(session, first_event) < 0))
            return -1;
    }
    return get_member(step, "until") ? await_launch(session, step, deadline) : 1;
}

static void log_step(json_t *log, const char *name, long long since, bool finished)
{
    push(log,
         pack_value("{s:s, s:I, s:b}", "do", name, "ms", now_ms() - since, "finished", finished));
}

/* A launch that outstays its time does not stop the steps: what it has done must still be seen.
 * Its payloads may still be running, so no uplink opens after it. */
static int run_steps(struct session *session, const json_t *steps, json_t *log)
{
    bool all_finished = true;
    EACH (step, steps) {
        long long started = now_ms();
        passage_keep_open(&session->passage, all_finished ? get_number(step, "uplink") : 0);
        int outcome = run_step(session, step);
        all_finished &= outcome > 0;
        log_step(log, get_text(step, "do"), started, outcome > 0);
        if (outcome < 0)
            return -1;
    }
    return 0;
}

static void converse(struct session *session, struct vm *vm, const json_t *job, json_t *log)
{
    bool boots = member_is(job, "job", "boot");
    long long started = now_ms();
    if (session_open(session, vm, boots ? (int)get_number(job, "limit") : RESTORE_LIMIT_S) < 0)
        return;
    log_step(log, "connect", started, true);
    if (run_steps(session, get_member(job, "steps"), log) < 0)
        return;
    if (boots && get_member(get_member(job, "machine"), "state") && session_leave(session) == 0 &&
        vm_save(vm, get_member(job, "machine"), &session->why) < 0)
        session_end(session, "failed");
}

json_t *job_not_run(const char *how, const char *detail)
{
    return pack_value("{s:[], s:[], s:s, s:{s:s, s:o}}", "steps", "events", "console", "", "ending",
                      "how", how, "detail", make_text(detail));
}

static json_t *run_once(struct hypervisor *hypervisor, const json_t *job, struct peers peers)
{
    struct session session = {.coordinator = peers.coordinator, .passage.dialer = peers.dialer};
    long long started = now_ms();
    bool boots = member_is(job, "job", "boot");
    struct vm *vm =
        (boots ? vm_boot : vm_restore)(hypervisor, get_member(job, "machine"), &session.why);
    if (!vm)
        return job_not_run("failed", session.why.text);

    json_t *log = json_array();
    session.events = json_array();
    log_step(log, boots ? "boot" : "restore", started, true);
    converse(&session, vm, job, log);
    if (member_is(job, "job", "shell") && !session.ending)
        relay_terminal(&session, peers.coordinator);

    AUTO_BUFFER struct buffer console = {.limit = 64 * KIB};
    vm_console(vm, &console);
    json_t *answer = job_not_run(session.ending ? session.ending : "complete",
                                 session.ending ? session.why.text : "");
    set_member(answer, "steps", log);
    set_member(answer, "console", make_bytes(buffer_text(&console), console.size));
    json_object_set(answer, "events", session.events);

    started = now_ms();
    session_free(&session);
    vm_free(vm);
    log_step(log, "destroy", started, true);
    return answer;
}

/* A verifier may fail before it has been asked for any launch, and emulated virtualisation can
 * freeze one while its inner VM boots. Either is over before the first sign of a runner, so no
 * payload has had a part in it. */
bool job_is_false_start(const json_t *job, const json_t *answer)
{
    const json_t *ending = get_member(answer, "ending");
    const json_t *events = get_member(answer, "events");
    if (member_is(ending, "how", "failed"))
        return !json_array_size(events);
    if (member_is(job, "job", "trial") && !find_by(get_member(answer, "steps"), "do", "launch"))
        return member_is(ending, "how", "panic") || member_is(ending, "how", "lost");
    return member_is(ending, "how", "lost") && get_flag(get_member(job, "machine"), "nested") &&
           find_by(events, "type", "launched") && !find_by(events, "type", "runner") &&
           !find_by(events, "stream", "stdout") && !find_by(events, "type", "call");
}

/* After a false start a fresh verifier takes over, and the answer lists those before it. */
json_t *job_run(struct hypervisor *hypervisor, const json_t *job, struct peers peers)
{
    if (member_is(job, "job", "facts"))
        return hypervisor_facts(hypervisor);
    int tries =
        get_member(get_member(job, "machine"), "state") && !get_flag(job, "once") ? TRIES : 1;
    json_auto_t *false_starts = json_array();
    json_auto_t *consoles = json_array();
    for (;;) {
        json_t *answer = run_once(hypervisor, job, peers);
        const json_t *ending = get_member(answer, "ending");
        if (--tries == 0 || !job_is_false_start(job, answer)) {
            if (json_array_size(false_starts)) {
                json_object_set(answer, "false_starts", false_starts);
                json_object_set(answer, "false_start_consoles", consoles);
            }
            return answer;
        }
        json_array_append(false_starts, get_member(ending, "detail"));
        json_array_append(consoles, get_member(answer, "console"));
        json_decref(answer);
    }
}
