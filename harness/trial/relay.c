/* A terminal made of the observer's ordinary messages: socat holds a pseudo-terminal, its output is
 * a launch's, and keys are appended to a named pipe. */
#include "harness/trial/relay.h"

#include "common/formats/codec.h"
#include "common/support/clock.h"
#include "common/verifier/world.h"
#include "harness/trial/script.h"

#include <poll.h>
#include <unistd.h>

#define KEYS "/run/terminal.keys"
#define START "/run/terminal.sh"
/* Stands in for the runner, so that it is what the sandbox confines. */
#define SHELL WORLD_STAGE "/shell"

static const char shell_script[] =
    "#!/bin/sh\n"
    "[ -t 0 ] || echo 'This sandbox passes on no terminal. For Docker, add --run-arg -it.'\n"
    "TERM=dumb PAGER=cat PS1='verifier$ ' exec sh -i\n";

static void add_shell_launch(struct writing *writing, struct message launch, bool outside)
{
    add_text_upload(writing, START,
                    arena_format(writing->arena, "#!/bin/sh\n%s\n",
                                 outside ? "./" SHELL : launch.start.command));
    /* With a reader that stays, typing never blocks the observer. */
    add_shell(writing, "terminal", "mkfifo -m 666 " KEYS "; exec 3<>" KEYS "; sleep infinity &");
    launch.start.talk = NULL;
    launch.start.command = "exec socat -lf /dev/null 'OPEN:" KEYS ",rdwr!!STDOUT' EXEC:" START
                           ",pty,setsid,ctty,stderr";
    add_message(writing, launch);
}

/* The shell is written right after the staging, since the profile's "prepare" may copy the
 * workspace. */
static void copy_message(struct writing *writing, const struct message *message, bool outside)
{
    if (message->op == OP_LAUNCH)
        add_shell_launch(writing, *message, outside);
    else
        add_message(writing, *message);
    if (message->op == OP_STAGE)
        add_text_upload(writing,
                        arena_format(writing->arena, "%s/%s", message->stage.workspace,
                                     outside ? SHELL : WORLD_RUNNER),
                        shell_script);
}

struct staged_batch *script_for_shell(struct arena *arena, const struct batch *batch, bool outside,
                                      struct error *err)
{
    struct writing writing = {.arena = arena};
    if (!outside && batch->profile->agent) {
        fail_input(err, "an agent runs commands only for its model; add --outside");
        return NULL;
    }
    struct staged_batch *staged = script_for_batch(arena, &(struct script_terms){0}, batch, err);
    if (!staged)
        return NULL;
    FOR_EACH (step, staged->steps) {
        if (FIND(writing.steps, name, step_kind_names[STEP_LAUNCH]))
            break;
        add_step(&writing, step->name, step->deadline_s);
        FOR_EACH (message, step->messages)
            copy_message(&writing, message, outside);
    }
    staged->steps = writing.steps;
    return staged;
}

static int show(int peer, struct buffer bytes)
{
    return codec_send(peer, &job_result_format,
                      &(struct job_result){.console = bytes, .is_interim = true});
}

/* False once there is no more to come. */
static bool show_news(struct session *session, size_t *next, int peer)
{
    for (; *next < session->events.count; ++*next) {
        const struct event *event = session->events.items[*next];
        if (event->type == EVENT_LOSS && event->way.route == ROUTE_OUTPUT) {
            fail(&session->why, "the terminal printed more than 8 MiB");
            session_end(session, ENDING_LOST);
            return false;
        }
        if (event->type == EVENT_EXIT ||
            (event->type == EVENT_OUTPUT && show(peer, event->data) < 0))
            return false;
    }
    return true;
}

static int pass_keys(struct session *session, int peer)
{
    char keys[1024];
    if (poll(&(struct pollfd){.fd = peer, .events = POLLIN}, 1, 0) <= 0)
        return session_listen(session);
    ssize_t got = read(peer, keys, sizeof keys);
    if (got <= 0)
        return -1;
    const struct message append = {.op = OP_UPLOAD,
                                   .upload = {KEYS, {.data = keys, .size = (size_t)got}, true}};
    return session_request(session, &append, now_ms() + STEP_LIMIT_S * 1000LL);
}

void relay_terminal(struct session *session, int peer)
{
    size_t next = 0;
    show(peer, (struct buffer){0});
    while (show_news(session, &next, peer) && pass_keys(session, peer) == 0)
        continue;
}
