/* A terminal made of the observer's ordinary requests: socat holds a pseudo-terminal, its output is
 * a launch's, and keys are appended to a named pipe. */
#include "harness/trial/relay.h"

#include "common/support/clock.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"
#include "harness/trial/script.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#define KEYS "/run/terminal.keys"
#define START "/run/terminal.sh"
/* Stands in for the runner, so that it is what the sandbox confines. */
#define SHELL WORLD_STAGE "/shell"

static const char shell_script[] =
    "#!/bin/sh\n"
    "[ -t 0 ] || echo 'This sandbox passes on no terminal. For Docker, add --run-arg -it.'\n"
    "TERM=dumb PAGER=cat PS1='verifier$ ' exec sh -i\n";

static json_t *write_request(const char *path, const char *text)
{
    return pack_value("{s:s, s:s, s:i, s:o}", "op", "upload", "path", path, "offset", 0, "data",
                      make_bytes(text, strlen(text)));
}

/* Turns a step whose last request is a launch into one that launches a shell. */
static void launch_shell(json_t *step, bool outside)
{
    json_t *requests = get_member(step, "requests");
    json_t *launch = json_incref(json_array_get(requests, json_array_size(requests) - 1));
    const char *workspace = get_text(launch, "workspace");
    AUTO_FREE char *shell = text_format("%s/%s", workspace, outside ? SHELL : WORLD_RUNNER);
    AUTO_FREE char *start =
        text_format("#!/bin/sh\n%s\n", outside ? "./" SHELL : get_text(launch, "command"));
    json_array_remove(requests, json_array_size(requests) - 1);
    json_object_del(launch, "talk");
    /* Right after the staging, since the profile's "prepare" may copy the workspace. */
    json_array_insert_new(requests, 1, write_request(shell, shell_script));
    add_request(step, write_request(START, start));
    /* With a reader that stays, typing never blocks the observer. */
    add_request(step, shell_request("terminal",
                                    "mkfifo -m 666 " KEYS "; exec 3<>" KEYS "; sleep infinity &",
                                    "root", "/"));
    put_text(launch, "command",
             "exec socat -lf /dev/null 'OPEN:" KEYS ",rdwr!!STDOUT' EXEC:" START
             ",pty,setsid,ctty,stderr");
    add_request(step, launch);
}

json_t *script_for_shell(const struct plan *plan, const struct batch *batch, bool outside,
                         struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    if (!outside && batch->profile->agent) {
        fail_input(err, "an agent runs commands only for its model; add --outside");
        return NULL;
    }
    json_t *steps = script_for_batch(plan, batch, &(struct evidence){.arena = &arena}, err);
    json_t *launch = find_by(steps, "do", "launch");
    while (steps && json_array_get(steps, json_array_size(steps) - 1) != launch)
        json_array_remove(steps, json_array_size(steps) - 1);
    if (launch)
        launch_shell(launch, outside);
    return steps;
}

static int show(int peer, const char *base64)
{
    json_auto_t *line = pack_value("{s:s}", "shown", base64);
    return json_send(peer, line);
}

/* False once there is no more to come. */
static bool show_news(struct session *session, size_t *next, int peer)
{
    for (const json_t *event; (event = json_array_get(session->events, *next)); ++*next) {
        if (member_is(event, "type", "loss") && member_is(event, "route", "output")) {
            fail(&session->why, "the terminal printed more than 8 MiB");
            session_end(session, "lost");
            return false;
        }
        if (member_is(event, "type", "exit") ||
            (member_is(event, "type", "output") && show(peer, get_text(event, "data")) < 0))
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
    json_auto_t *append = pack_value("{s:s, s:s, s:i, s:o}", "op", "upload", "path", KEYS, "offset",
                                     1, "data", make_bytes(keys, (size_t)got));
    return session_request(session, append, now_ms() + STEP_LIMIT_S * 1000LL);
}

void relay_terminal(struct session *session, int peer)
{
    size_t next = 0;
    show(peer, "");
    while (show_news(session, &next, peer) && pass_keys(session, peer) == 0)
        continue;
}
