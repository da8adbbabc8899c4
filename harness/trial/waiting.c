#include "harness/trial/waiting.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"

/* What has become of one launch so far. */
struct progress {
    size_t next_event;
    long long output_at, runner_ended_at;
    bool runner_waits, runner_runs, launcher_ended;
    bool runner_showed; /* by any sign, or its launcher says that it is about to */
    struct buffer output;
    bool has_new_output;
};

static void progress_free(struct progress *progress)
{
    buffer_free(&progress->output);
}

static void take_event(struct progress *progress, const struct event *event)
{
    if (event->type == EVENT_OUTPUT && event->output.stream == STREAM_STDOUT) {
        buffer_add(&progress->output, &event->data);
        progress->output_at = now_ms();
        progress->has_new_output = true;
    }
    if (event->type == EVENT_OUTPUT && event->output.stream == STREAM_STDERR)
        progress->runner_showed |= buffer_contains(&event->data, RELAY_NOT_NEEDED);
    if (event->type == EVENT_RUNNER || event->type == EVENT_HOLDER)
        progress->runner_showed = progress->runner_waits = true;
    progress->runner_runs |= event->type == EVENT_RUNNER;
    if (event->type == EVENT_DEATH && event->death.role == ROLE_RUNNER) {
        progress->runner_waits = progress->runner_runs = false;
        progress->runner_ended_at = now_ms();
    }
    progress->launcher_ended |= event->type == EVENT_EXIT;
}

static bool is_over(const struct progress *progress, const struct wait *wait)
{
    return progress->launcher_ended && (!progress->runner_runs || wait->until == UNTIL_LAUNCHER);
}

static bool has_come(struct progress *progress, const struct wait *wait)
{
    if (wait->until == UNTIL_SEEN)
        return progress->runner_waits && !is_over(progress, wait);
    if (is_over(progress, wait))
        return true;
    if (wait->until == UNTIL_SIGN)
        return progress->runner_showed || buffer_contains(&progress->output, FRAME_START);
    if (wait->until != UNTIL_HOLD || !progress->has_new_output)
        return false;
    AUTO_ARENA struct arena arena = {0};
    progress->has_new_output = false;
    struct frames frames = frames_parse(&arena, &progress->output, wait->marker);
    return FIND(frames.all, type, "end");
}

static bool is_overdue(const struct progress *progress, const struct wait *wait)
{
    return now_ms() > progress->output_at + wait->quiet_s * 1000 ||
           (wait->linger_s && progress->runner_ended_at &&
            now_ms() > progress->runner_ended_at + wait->linger_s * 1000);
}

void announce_rest(const struct session *session)
{
    fd_write_all(session->coordinator, JOB_RESTS, sizeof JOB_RESTS - 1);
}

/* The runner is released from here, so that its measurement is safe on the host before any payload
 * can crash the verifier. */
int await_launch(struct session *session, const struct job_step *step, long long deadline)
{
    const struct wait *wait = &step->wait;
    __attribute__((cleanup(progress_free))) struct progress progress = {.output_at = now_ms(),
                                                                        .output.limit = 8 * MIB};
    for (;;) {
        for (; progress.next_event < session->events.count; progress.next_event++)
            if (session->events.items[progress.next_event]->launch == wait->launch)
                take_event(&progress, session->events.items[progress.next_event]);
        if (has_come(&progress, wait))
            return 1;
        if (is_over(&progress, wait) || now_ms() > deadline || is_overdue(&progress, wait))
            return wait->until == UNTIL_SIGN;
        bool releases = progress.runner_waits && wait->release;
        if (releases && step->rests == REST_ONCE_RELEASED)
            announce_rest(session);
        if ((releases ? session_request(session, wait->release, deadline)
                      : session_listen(session)) < 0)
            return -1;
        progress.runner_waits = false;
    }
}
