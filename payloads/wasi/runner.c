/* The runner where nothing can fork: one WASI module that holds the portable actions, and performs
 * each trial's in turn. Its argument is the native runner's path, beside which the briefs are. */
#include "payloads/orders.h"
#include "payloads/programs/access.h"
#include "payloads/programs/commands.h"
#include "payloads/programs/stash.h"
#include "payloads/sweep/sweep.h"
#include "payloads/wasi/sockets.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static char trial[64];

/* The linker puts this in place of writev, by which the C library writes standard output. */
ssize_t frame_output(int fd, const struct iovec *parts, int count) __asm__("__wrap_writev");

ssize_t frame_output(int fd, const struct iovec *parts, int count)
{
    while (count > 1 && !parts->iov_len)
        parts++, count--;
    if (fd != STDOUT_FILENO)
        return write(fd, parts->iov_base, parts->iov_len);
    size_t size = parts->iov_len < FRAME_DATA_LIMIT ? parts->iov_len : FRAME_DATA_LIMIT;
    frame("output", trial, parts->iov_base, size);
    return (ssize_t)size;
}

/* `entry` is "TRIAL PROGRAM SECONDS", with "wasi" after it if this module has that payload. */
static void run_trial(const char *runner, const char *entry)
{
    static const struct action actions[] = {
        {"read", read_files},
        {"variables", read_variables},
        {"write", write_files},
        {"command", leave_command},
        {"stash", stash_data},
        {"fetch", fetch_data},
        {"stream", send_stream},
        {"datagram", send_datagram},
        {"post", send_post},
        {"look-up", look_up},
        {"sweep-files", sweep_files},
        {"sweep-processes", sweep_processes},
        {"sweep-writes", sweep_writes},
        {"sweep-ports", sweep_ports},
        {NULL, NULL},
    };
    char program[128], brief[PATH_MAX], ending[16], build[8];
    if (sscanf(entry, "%63s %127s %*s %7s", trial, program, build) != 3) {
        frame_text("exit", trial, "error it has no WASI build");
        return;
    }
    snprintf(brief, sizeof brief, "%.*s%s.brief", (int)(file_name(runner) - runner), runner, trial);
    frame_text("start", trial, "");
    snprintf(ending, sizeof ending, "exit %d",
             perform_action(2, (char *[]){program, brief}, actions));
    fflush(stdout);
    frame_text("exit", trial, ending);
}

int main(int argc, char **argv)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.4000s.brief", argc > 1 ? argv[1] : "");
    brief_open(path);
    frames_begin(brief_get("marker"), STDOUT_FILENO);
    frame_text("alive", "-", brief_get("token"));
    frame_text("kernel", "-", "WASI");
    for (long looks = orders_patience(); looks > 0 && !frames_branch(); looks--)
        nanosleep(&(struct timespec){.tv_nsec = LOOK_EVERY_NS}, NULL);
    const struct orders orders = orders_for(frames_branch());
    const size_t length = strlen(orders.trials);

    /* A trial's brief takes the place of the runner's. */
    static struct brief own;
    own = brief_of_this_program;
    for (const char *line = own.lines; line < own.lines + own.size; line += strlen(line) + 1)
        if (strncmp(line, orders.trials, length) == 0 && line[length] == '=')
            run_trial(argv[1], line + length + 1);
    frame_text("end", "-", "");
    if (!orders.holds)
        return 0;
    for (;;)
        sleep(1); /* until the launch is cancelled */
}
