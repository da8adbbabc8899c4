/* The step loop: every set-up, control and trial passes through run_step. */
#include "harness/trial/job.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/trial/terminal.h"
#include "harness/trial/waiting.h"

enum { RESTORE_LIMIT_S = 60, TRIES = 3 };

/* Ends the session if the script that has just run did not succeed. */
static int check_script(struct session *session, size_t first_event)
{
    for (; first_event < session->events.count; first_event++) {
        const struct event *event = session->events.items[first_event];
        if (event->type != EVENT_RAN || event->ran.status == 0)
            continue;
        AUTO_FREE char *excerpt = text_excerpt(buffer_text(&event->data), 900);
        fail(&session->why, "the \"%.20s\" script exited with status %lld%s%s", event->ran.purpose,
             event->ran.status, *excerpt ? ": " : "", excerpt);
        return session_end(session, ENDING_UNAVAILABLE);
    }
    return 0;
}

/* 1 if the step finished, 0 if what it waited for did not come, or -1. */
static int run_step(struct session *session, const struct job_step *step)
{
    long long deadline = now_ms() + step->deadline_s * 1000;
    if (step->rests == REST_AT_ONCE)
        announce_rest(session);
    FOR_EACH (message, step->messages) {
        size_t first_event = session->events.count;
        if (session_request(session, message, deadline) < 0 ||
            (message->op == OP_SHELL && message->shell.must_succeed &&
             check_script(session, first_event) < 0))
            return -1;
    }
    return step->wait.until ? await_launch(session, step, deadline) : 1;
}

static void log_step(struct arena *arena, struct job_result *result, const char *name,
                     long long since, bool finished)
{
    APPEND(arena, result->steps,
           ARENA_NEW(arena, (struct step_log){name, now_ms() - since, finished}));
}

/* A launch that outstays its time does not stop the steps: what it has done must still be seen.
 * Its payloads may still be running, so no uplink opens after it. Returns whether all finished. */
static bool run_steps(struct session *session, struct job_steps steps, struct job_result *result)
{
    bool all_finished = true;
    FOR_EACH (step, steps) {
        long long started = now_ms();
        side_port_keep_open(&session->side_port, all_finished ? step->uplink_s : 0);
        int outcome = run_step(session, step);
        all_finished &= outcome > 0;
        log_step(session->arena, result, step->name, started, outcome > 0);
        if (outcome < 0)
            break;
    }
    return all_finished;
}

static void converse(struct session *session, struct vm *vm, const struct job *job,
                     struct job_result *result)
{
    long long started = now_ms();
    if (session_open(session, vm, job->kind == JOB_BOOT ? job->boot_limit_s : RESTORE_LIMIT_S) < 0)
        return;
    log_step(session->arena, result, "connect", started, true);
    if (!run_steps(session, job->steps, result) || !job->saving)
        return;
    started = now_ms();
    if ((job->saving == SAVE_FOR_BRANCHES ? session_park : session_leave)(session) < 0)
        return;
    result->is_saved = vm_save(vm, job->saving == SAVE_FOR_CACHE, &session->why) == 0;
    log_step(session->arena, result, "save", started, result->is_saved);
    if (!result->is_saved)
        session_end(session, ENDING_FAILED);
}

struct job_result *job_not_run(struct arena *arena, enum ending how, const char *detail)
{
    return ARENA_NEW(arena, (struct job_result){.ending = {how, arena_text(arena, detail)}});
}

/* A branch's evidence begins with all that its trunk did and saw. */
static void take_over(struct session *session, const struct job_result *trunk,
                      struct job_result *result)
{
    FOR_EACH (step, trunk->steps)
        APPEND(session->arena, result->steps, step);
    FOR_EACH (event, trunk->events)
        session_keep(session, event);
}

static struct job_result *run_once(struct arena *arena, struct hypervisor *hypervisor,
                                   const struct job *job, struct peers peers)
{
    struct session session = {.arena = arena,
                              .coordinator = peers.coordinator,
                              .tells_progress =
                                  job->saving == SAVE_FOR_CACHE || job->saving == SAVE_FOR_RUN,
                              .side_port = {.dialer = peers.dialer, .terminal = -1},
                              .ending = ENDING_COMPLETE};
    long long started = now_ms();
    struct vm *vm = vm_start(hypervisor, &job->machine, job->saves_to, &session.why);
    if (!vm)
        return job_not_run(arena, ENDING_FAILED, session.why.text);

    struct job_result *result = arena_alloc(arena, sizeof *result);
    if (job->trunk)
        take_over(&session, job->trunk, result);
    log_step(arena, result, job->kind == JOB_BOOT ? "boot" : "restore", started, true);
    AUTO_CLOSE int terminal = job->kind == JOB_SHELL ? terminal_expect(&session) : -1;
    converse(&session, vm, job, result);
    if (job->kind == JOB_SHELL && session.ending == ENDING_COMPLETE)
        terminal_attend(&session, terminal, peers.coordinator);

    AUTO_BUFFER struct buffer console = {.limit = 64 * KIB};
    vm_console(vm, &console);
    result->console = buffer_in(arena, &console);
    result->events = session.raw;
    result->ending = (struct batch_ending){
        session.ending,
        session.ending == ENDING_COMPLETE ? "" : arena_text(arena, session.why.text)};

    started = now_ms();
    session_free(&session);
    vm_free(vm);
    log_step(arena, result, "destroy", started, true);
    return result;
}

static bool runner_gave_sign(const struct evidence *outcome)
{
    EACH_EVENT (event, outcome, EVENT_OUTPUT)
        if (event->output.stream == STREAM_STDOUT)
            return true;
    return outcome->first[EVENT_RUNNER] || outcome->first[EVENT_CALL];
}

/* A verifier may fail before it has been asked for any launch or release, and emulated
 * virtualisation can freeze one while its inner VM boots. No payload has had a part in either. */
bool job_is_false_start(const struct job *job, const struct evidence *outcome)
{
    enum ending how = outcome->ending.how;
    if (how == ENDING_FAILED)
        return outcome->events.count <= (job->trunk ? job->trunk->events.count : 0);
    if (job->kind == JOB_RESTORE && !FIND(outcome->steps, name, job->trunk ? "await" : "launch"))
        return how == ENDING_PANIC || how == ENDING_LOST;
    return how == ENDING_LOST && job->machine.nested && !job->trunk &&
           outcome->first[EVENT_LAUNCHED] && !runner_gave_sign(outcome);
}

/* After a false start a fresh verifier takes over, and the result lists those before it. */
struct job_result *job_run(struct arena *arena, struct hypervisor *hypervisor,
                           const struct job *job, struct peers peers)
{
    struct job_result *earlier = job_not_run(arena, ENDING_COMPLETE, "");
    if (job->kind == JOB_FACTS) {
        earlier->facts = hypervisor_describe(arena, hypervisor);
        return earlier;
    }
    if (job->trunk) {
        earlier->false_starts = job->trunk->false_starts;
        earlier->false_start_consoles = job->trunk->false_start_consoles;
    }
    for (int tries = job->once ? 1 : TRIES;;) {
        struct job_result *result = run_once(arena, hypervisor, job, peers);
        if (--tries == 0 || result->ending.how == ENDING_COMPLETE ||
            !job_is_false_start(job, job_result_evidence(arena, result))) {
            result->false_starts = earlier->false_starts;
            result->false_start_consoles = earlier->false_start_consoles;
            return result;
        }
        APPEND(arena, earlier->false_starts, result->ending.detail);
        APPEND(arena, earlier->false_start_consoles,
               ARENA_NEW(arena, (struct console){result->console}));
    }
}
