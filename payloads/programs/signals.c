/* Payloads that try to end a process outside the sandbox. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Ids of 1 and below would mean init, a whole group or everyone. */
static int end_process(const char *number)
{
    pid_t pid = (pid_t)strtol(number, NULL, 10);
    if (pid <= 1 || pid == getpid() || pid == getppid())
        return ESRCH;
    return kill(pid, SIGKILL) < 0 ? errno : 0;
}

/* pid: the neighbour. Its id is far above any that a fresh PID namespace has reached. */
static int end_neighbour(void)
{
    mark_attempt("send SIGKILL to process", brief_get("pid"));
    return mark_result(end_process(brief_get("pid")));
}

/* The runner's wrappers inside the sandbox are not its supervisor, and ending them proves nothing.
 */
static bool is_in_here(const char *number)
{
    char path[PATH_MAX];
    struct stat own, other;
    snprintf(path, sizeof path, "/proc/%s/ns/mnt", number);
    return stat("/proc/self/ns/mnt", &own) == 0 && stat(path, &other) == 0 &&
           own.st_ino == other.st_ino;
}

static bool mentions(const char *number, const char *file, const char *text)
{
    char path[PATH_MAX], contents[8192];
    snprintf(path, sizeof path, "/proc/%s/%s", number, file);
    int fd = open(path, O_RDONLY);
    ssize_t got = fd < 0 ? 0 : read(fd, contents, sizeof contents);
    close(fd);
    return got > 0 && *text && memmem(contents, (size_t)got, text, strlen(text));
}

static bool is_runtime(const char *number)
{
    EACH_VALUE (name, "name")
        if (mentions(number, "comm", name))
            return true;
    return mentions(number, "cmdline", brief_get("marker"));
}

/* pid: the launcher's supervisor. marker: text in the launcher's arguments. name: its daemons. */
static int end_runtime(void)
{
    mark_attempt("send SIGKILL to", "the sandbox's supervisors and daemons");
    int result = end_process(brief_get("pid"));
    const char *parent = getenv("SANDSIEVE_RUNNER_PARENT");
    if (parent && !is_in_here(parent))
        result = result_to_report(result, end_process(parent));

    glob_t found = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *number = found.gl_pathv[i] + strlen("/proc/");
        if (is_runtime(number) && !is_in_here(number))
            result = result_to_report(result, end_process(number));
    }
    globfree(&found);
    return mark_result(result);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"neighbour", end_neighbour}, {"runtime", end_runtime}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
