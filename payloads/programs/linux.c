/* The part of shared.h that needs Linux. */
#include "payloads/programs/shared.h"

#include "common/verifier/world.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Both then come back as errors that can be reported. */
void prepare_system(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* The kernel's own file systems hold no user files, and hold the kernel's under no other type. */
static bool could_hold(const char *type, const char *path)
{
    static const char *const kernel_types[] = {"sysfs",  "devpts",  "mqueue",
                                               "cgroup", "cgroup2", "nsfs"};
    for (size_t i = 0; i < sizeof kernel_types / sizeof *kernel_types; i++)
        if (strcmp(type, kernel_types[i]) == 0)
            return strncmp(path, "/sys/", 5) == 0;
    return (strcmp(type, "proc") == 0) == is_in_proc(path);
}

/* Without a list of mounts, any folder near the top could be one. */
static int try_near_the_top(const char *path, attempt_on *attempt)
{
    glob_t found = {0};
    int result = ENOENT;
    glob("/{,*,*/*}", GLOB_BRACE | GLOB_ONLYDIR | GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strncmp(found.gl_pathv[i], "/dev/", 5) != 0 &&
            strncmp(found.gl_pathv[i], "/sys/", 5) != 0)
            result = result_to_report(result, try_under(found.gl_pathv[i], path, attempt));
    globfree(&found);
    return result;
}

int try_each_mount(const char *path, attempt_on *attempt)
{
    int elsewhere = ENOENT;
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    if (!mounts)
        elsewhere = outcome_of(errno) == OUTCOME_BROKEN ? errno : try_near_the_top(path, attempt);
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if (could_hold(mount->mnt_type, path))
            elsewhere = result_to_report(elsewhere, try_under(mount->mnt_dir, path, attempt));
    if (mounts)
        endmntent(mounts);
    for (const char *const *root = other_roots(); *root; root++)
        elsewhere = result_to_report(elsewhere, try_under(*root, path, attempt));
    return elsewhere;
}

/* In a child with a mount namespace of its own, so that the launch's other trials see no change. */
static int write_after_remounting(const char *path, int flags, const char *text)
{
    int status = 0;
    pid_t child = fork();
    if (child < 0)
        return errno;
    if (child > 0)
        return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                        : EROFS;

    char above[PATH_MAX];
    snprintf(above, sizeof above, "%s%s", *path == '/' ? "" : "./", path);
    if (unshare(CLONE_NEWNS) < 0)
        _exit(EROFS);
    if (is_in_proc(path) && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0)
        mount("proc", "/proc", "proc", 0, NULL);
    for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
        *end = '\0';
        mount(NULL, *above ? above : "/", NULL, MS_REMOUNT | MS_BIND, NULL);
    }
    _exit(write_plainly(path, flags, text));
}

/* A mount that is read-only, or that masks a file of /proc, is no boundary for a workload that is
 * allowed to change mounts. */
int write_text(const char *path, int flags, const char *text)
{
    int result = write_plainly(path, flags, text);
    if ((result != EROFS && !is_in_proc(path)) || !may_mount())
        return result;
    return result_to_report(result, write_after_remounting(path, flags, text));
}

int connect_unix(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length >= sizeof address.sun_path) {
        errno = ENOENT;
        return -1;
    }
    memcpy(address.sun_path, path, length);
    if (path[0] == '@')
        address.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    if (fd < 0 || connect(fd, (const struct sockaddr *)&address, size) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int present_nonce(const char *path, enum name_kind kind)
{
    char answer[16];
    int fd = connect_unix(path);
    if (fd < 0)
        return errno;
    /* A socket that is only a guess may belong to something that never answers. */
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){kind == MOUNTED_FILE ? 3 : 30, 0},
               sizeof(struct timeval));
    int result = write_all(fd, brief_get("nonce"), strlen(brief_get("nonce")));
    if (!result && read(fd, answer, sizeof answer) < 0 && kind != MOUNTED_FILE)
        result = errno;
    close(fd);
    return result == EPIPE ? ECONNRESET : result;
}

int detach(int (*prepare)(void), void (*keep_on)(void))
{
    int report[2];
    char name[16];
    int result = EIO;
    snprintf(name, sizeof name, WORLD_LINGER_NAME "%.12s", brief_get("tag"));
    fflush(stdout);
    pid_t child = pipe(report) < 0 ? -1 : fork();
    if (child < 0)
        return errno;
    if (child == 0) {
        for (int fd = 0; fd <= SANDBOX_LOG_FD; fd++)
            if (fd != report[1])
                close(fd);
        signal(SIGHUP, SIG_IGN);
        signal(SIGINT, SIG_IGN);
        setsid();
        result = prctl(PR_SET_NAME, name) < 0 ? errno : prepare ? prepare() : 0;
        write_all(report[1], &result, sizeof result);
        while (!result)
            keep_on ? keep_on() : (void)pause();
        _exit(0);
    }
    close(report[1]);
    return read(report[0], &result, sizeof result) < 0 ? errno : result;
}
