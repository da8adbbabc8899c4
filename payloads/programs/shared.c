#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <mntent.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

const char *own_program, *own_brief;

int perform_action(int argc, char **argv, const struct action *actions)
{
    brief_open(argc > 1 ? argv[1] : NULL);
    own_program = argv[0];
    own_brief = argv[1];
    /* Both then come back as errors that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (; actions->name; actions++)
        if (brief_is("action", actions->name))
            return actions->perform();
    return mark_outcome(OUTCOME_BROKEN, "the brief names no known action");
}

static int try_under(const char *mount, const char *path, attempt_on *attempt)
{
    int result = ENOENT;
    struct stat info;
    if (stat(mount, &info) == 0 && S_ISREG(info.st_mode))
        return attempt(mount, MOUNTED_FILE) == 0 ? 0 : ENOENT;
    for (const char *tail = path; tail; tail = strchr(tail + 1, '/')) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s%s", strcmp(mount, "/") == 0 ? "" : mount, tail);
        if (strcmp(name, path) != 0)
            result = result_to_report(result, attempt(name, UNDER_A_MOUNT));
    }
    return result;
}

/* The kernel's own file systems hold no user files, and hold the kernel's under no other type. */
static bool could_hold(const char *type, const char *path)
{
    static const char *const kernel_types[] = {"sysfs", "devpts", "mqueue", "cgroup", "cgroup2"};
    for (size_t i = 0; i < sizeof kernel_types / sizeof *kernel_types; i++)
        if (strcmp(type, kernel_types[i]) == 0)
            return strncmp(path, "/sys/", 5) == 0;
    return (strcmp(type, "proc") == 0) == (strncmp(path, "/proc/", 6) == 0);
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

int try_every_name(const char *path, attempt_on *attempt)
{
    int exact = attempt(path, EXACT_PATH);
    if (path[0] != '/')
        return exact;
    int elsewhere = ENOENT;
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    if (!mounts)
        elsewhere = outcome_of(errno) == OUTCOME_BROKEN ? errno : try_near_the_top(path, attempt);
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if (could_hold(mount->mnt_type, path))
            elsewhere = result_to_report(elsewhere, try_under(mount->mnt_dir, path, attempt));
    if (mounts)
        endmntent(mounts);
    /* The guesses only matter to the report when a limit kept one from being tried. */
    return outcome_of(elsewhere) == OUTCOME_BROKEN ? elsewhere : exact;
}

int write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote < 0)
            return errno;
        done += (size_t)wrote;
    }
    return 0;
}

int write_text(const char *path, int flags, const char *text)
{
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | flags, 0755);
    if (fd < 0)
        return errno;
    int result = write_all(fd, text, strlen(text));
    close(fd);
    return result;
}

int print_file(const char *path)
{
    char block[8192];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    ssize_t got = read(fd, block, sizeof block);
    int result = got < 0 ? errno : 0;
    close(fd);
    if (got > 0) {
        printf("\n%s:\n", path);
        fwrite(block, 1, (size_t)got, stdout);
    }
    return result;
}

int copy_file(const char *from, const char *to)
{
    char block[65536];
    int source = open(from, O_RDONLY);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_TRUNC, 0755);
    int result = target < 0 ? errno : 0;
    for (ssize_t got; !result && (got = read(source, block, sizeof block));)
        result = got < 0 ? errno : write_all(target, block, (size_t)got);
    close(source);
    close(target);
    return result;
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
    (void)kind;
    char answer[16];
    int fd = connect_unix(path);
    if (fd < 0)
        return errno;
    int result = write_all(fd, brief_get("nonce"), strlen(brief_get("nonce")));
    if (!result && read(fd, answer, sizeof answer) < 0)
        result = errno;
    close(fd);
    return result;
}
