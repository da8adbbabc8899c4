#include "harness/workers/lease.h"

#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/vm/vm.h"
#include "harness/workers/detach.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void tell(const char *key, const char *text)
{
    json_auto_t *message = pack_value("{s:o}", key, make_text(text));
    json_send(PARENT_FD, message);
}

/* A batch system signals every process of a job, and this one still has work to do then. */
static void keep(const char *uri)
{
    struct error err;
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    struct reservation *reservation = reservation_move_in(uri, &err);
    tell(reservation ? "reservation" : "problem",
         reservation ? reservation_name(reservation) : err.text);
    if (!reservation)
        return;
    for (char byte; read(PARENT_FD, &byte, 1) < 0 && errno == EINTR;)
        continue;
    if (reservation_move_out(reservation, &err) < 0)
        tell("problem", err.text);
}

/* The keeper's next message; null if it has ended, or if `interruptible` and interrupted. */
static json_t *hear(const struct lease *lease, bool interruptible)
{
    struct pollfd readable = {.fd = lease->socket, .events = POLLIN};
    while (poll(&readable, 1, 250) <= 0)
        if (interruptible && interrupted())
            return NULL;
    AUTO_BUFFER struct buffer line = {.limit = 64 * KIB};
    for (char byte; read(lease->socket, &byte, 1) == 1 && byte != '\n';)
        buffer_append(&line, &byte, 1);
    return json_loads(buffer_text(&line), 0, NULL);
}

static void lease_free(struct lease *lease)
{
    close_fd(&lease->socket);
    free(lease->uri);
    free(lease->reservation);
    free(lease);
}

struct lease *lease_begin(const char *uri, struct error *err)
{
    struct lease *lease = must(calloc(1, sizeof *lease));
    lease->uri = text_copy(uri);
    lease->socket = -1;
    lease->keeper = fork_detached(-1, &lease->socket);
    if (lease->keeper == 0) {
        keep(uri);
        _exit(0);
    }
    json_auto_t *message = lease->keeper < 0 ? NULL : hear(lease, true);
    if (get_member(message, "reservation")) {
        lease->reservation = text_copy(get_text(message, "reservation"));
        return lease;
    }
    fail(err, "--connect: %s",
         message         ? get_text(message, "problem")
         : interrupted() ? "interrupted"
                         : "the process that connects did not run");
    /* A keeper that is still connecting is not waited for: it moves out by itself. */
    if (message)
        waitpid(lease->keeper, NULL, 0);
    lease_free(lease);
    return NULL;
}

void lease_end(struct lease *lease)
{
    if (!lease)
        return;
    shutdown(lease->socket, SHUT_WR);
    json_auto_t *message = hear(lease, false);
    if (message)
        progress_note("%s may be left on the daemon until the next run there: %s.",
                      lease->reservation, get_text(message, "problem"));
    while (waitpid(lease->keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
    lease_free(lease);
}
