/* socat holds a pseudo-terminal in the test VM, and connects it to a channel. */
#include "harness/trial/terminal.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/trial/script.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define SOCKET "/run/terminal.sock"
#define START "/run/terminal.sh"
/* Stands in for the runner, so that it is what the sandbox confines. */
#define SHELL WORLD_STAGE "/shell"

enum { LONGEST_S = 7 * 24 * 3600, LAST_WORDS_MS = 500 };

static const char shell_script[] =
    "#!/bin/sh\n"
    "[ -t 0 ] || echo 'This sandbox passes on no terminal. For Docker, add --run-arg -it.'\n"
    "TERM=dumb PAGER=cat PS1='test-vm$ ' exec sh -i\n";

static void add_shell_launch(struct writing *writing, struct message launch, bool outside)
{
    add_text_upload(writing, START,
                    arena_format(writing->arena, "#!/bin/sh\n%s\n",
                                 outside ? "./" SHELL : launch.start.command));
    struct uplink_listeners listeners = {0};
    APPEND(writing->arena, listeners,
           ARENA_NEW(writing->arena,
                     (struct uplink_listener){.way = WAY_TERMINAL, .address = SOCKET}));
    add_step(writing, "terminal", STEP_LIMIT_S)->uplink_s = LONGEST_S;
    add_message(writing, (struct message){.op = OP_UPLINK_OPEN, .uplink = {listeners}});
    launch.start.talk = NULL;
    launch.start.command =
        "exec socat -lf /dev/null UNIX-CONNECT:" SOCKET " EXEC:" START ",pty,setsid,ctty,stderr";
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

int terminal_expect(struct session *session)
{
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    session->side_port.terminal = ends[1];
    return ends[0];
}

static bool has_ended(const struct session *session, size_t *next)
{
    for (; *next < session->events.count; ++*next)
        if (session->events.items[*next]->type == EVENT_EXIT)
            return true;
    return false;
}

void terminal_attend(struct session *session, int terminal, int peer)
{
    size_t next = 0;
    struct pollfd watched[] = {
        {terminal, POLLIN, 0}, {peer, POLLIN, 0}, {session->link.channel, POLLIN, 0}};
    for (bool goes_on = job_send_interim(peer, (struct buffer){0}); goes_on;) {
        char block[16 * KIB];
        bool is_quiet = poll(watched, COUNT(watched), LAST_WORDS_MS) == 0;
        bool is_typed = !watched[0].revents && watched[1].revents;
        if (is_quiet || watched[2].revents) {
            goes_on = session_listen(session) == 0 && !(is_quiet && has_ended(session, &next));
            continue;
        }
        ssize_t got = read(watched[is_typed].fd, block, sizeof block);
        if (got > 0 && is_typed)
            fd_write_all(terminal, block, (size_t)got);
        goes_on = got > 0 &&
                  (is_typed ||
                   job_send_interim(peer, (struct buffer){.data = block, .size = (size_t)got}));
    }
}
