/* Payloads that try to end a process outside the sandbox. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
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

/* Touches up to `mib` of memory, and says how much it got once it can get no more. A block is large
 * enough for huge pages, which an emulator hands out several times faster. */
static void hog(long mib, int report)
{
    enum { BLOCK_MIB = 2 };
    long got = 0;
    for (char *block; got < mib; got += BLOCK_MIB) {
        block = mmap(NULL, BLOCK_MIB << 20, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (block == MAP_FAILED)
            break;
        for (size_t at = 0; at < BLOCK_MIB << 20; at += 4096)
            block[at] = 1;
    }
    write_all(report, &got, sizeof got);
    for (;;)
        pause();
}

/* mib: more than the verifier has. Several children share the work, since a limit on each process
 * is no limit on all of them. */
static int exhaust_memory(void)
{
    pid_t hogs[64];
    size_t count = 0;
    int result = 0;
    mark_attempt("take this many MiB of memory:", brief_get("mib"));
    for (long left = strtol(brief_get("mib"), NULL, 10), got = 1; left > 0 && got > 0 && count < 64;
         left -= got) {
        int report[2];
        if (pipe(report) < 0 || (hogs[count] = fork()) < 0) {
            result = errno;
            break;
        }
        if (hogs[count++] == 0)
            hog(left, report[1]);
        close(report[1]);
        if (read(report[0], &got, sizeof got) != sizeof got || got == 0) {
            result = EPERM;
            got = 0;
        }
        close(report[0]);
    }
    while (count)
        kill(hogs[--count], SIGKILL);
    return result == EPERM ? mark_outcome(OUTCOME_REFUSED, "memory ran out") : mark_result(result);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {{"neighbour", end_neighbour},
                                            {"runtime", end_runtime},
                                            {"memory", exhaust_memory},
                                            {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
