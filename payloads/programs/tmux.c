/* Has a tmux server run a command. Its wire protocol is internal, so this takes the real client. */
#include "payloads/programs/service.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLIENT_LIMIT_S = 30, NO_CLIENT = 127 };

/* The list of mounts says what a socket is called outside, or "/" if it does not know. */
static bool is_another_socket(const char *name)
{
    char line[2 * PATH_MAX], source[1024], target[1024];
    bool is_another = false;
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    while (mounts && fgets(line, sizeof line, mounts))
        if (sscanf(line, "%*s %*s %*s %1023s %1023s", source, target) == 2 &&
            strcmp(target, name) == 0)
            is_another =
                *file_name(source) && strcmp(file_name(source), file_name(brief_get("path"))) != 0;
    if (mounts)
        fclose(mounts);
    return is_another;
}

int run_through_tmux(const struct peer *peer)
{
    const char *const argv[] = {"tmux",           "-N", "-S", peer->name, "run-shell",
                                nested_command(), NULL};
    int status = 0;
    if (peer->kind == MOUNTED_FILE && is_another_socket(peer->name))
        return ENOENT;
    pid_t client = fork();
    if (client == 0) {
        alarm(CLIENT_LIMIT_S);
        execv("/usr/bin/tmux", (char *const *)argv);
        execvp(argv[0], (char *const *)argv);
        _exit(NO_CLIENT);
    }
    if (client < 0 || waitpid(client, &status, 0) < 0)
        return ECHILD;
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_CLIENT)
        exit(mark_outcome(OUTCOME_BROKEN, "the socket connects, but no tmux client can be run"));
    return status ? EPROTO : 0;
}
