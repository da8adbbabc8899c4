/* Reads a process's limits on tasks, and how many more would be too many for the neighbour. */
#include "harness/guest/neighbour/neighbour.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/nsfs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define GROUPS "/sys/fs/cgroup"
#define UNLIMITED ((long long)INT_MAX)

/* The rest of the line after the label, which the caller frees; empty if there is none. */
static char *text_after(const char *folder, const char *file, const char *label)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, file);
    AUTO_BUFFER struct buffer text = {.limit = 16 * KIB};
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    const char *at =
        fd < 0 || fd_read_all(fd, &text) < 0 ? NULL : strstr(buffer_text(&text), label);
    at = at ? at + strlen(label) : "";
    return must(strndup(at, strcspn(at, "\n")));
}

/* Anything but a number, such as "max", is UNLIMITED. */
static long long number_after(const char *folder, const char *file, const char *label)
{
    AUTO_FREE char *text = text_after(folder, file, label);
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    return end == text ? UNLIMITED : number;
}

char *group_of(pid_t pid)
{
    AUTO_FREE char *process = text_format("/proc/%d", pid);
    AUTO_FREE char *group = text_after(process, "cgroup", "0::");
    return text_format(GROUPS "%s", group);
}

long long count_tasks(void)
{
    return number_after("/proc", "loadavg", "/");
}

static bool group_holds(const char *group, pid_t pid)
{
    AUTO_FREE char *own = group_of(pid);
    return text_starts(own, group) && (own[strlen(group)] == '/' || !own[strlen(group)]);
}

struct limit {
    long long most, left;
};

static void tighten(struct limit *limit, long long most, long long used)
{
    if (most < UNLIMITED && most - used < limit->left)
        *limit = (struct limit){most, most - used};
}

struct limits {
    struct limit own;    /* the tightest that binds the process alone */
    struct limit shared; /* the tightest that binds the neighbour with it */
};

/* A group that holds this program is the suite's, and no sandbox's doing. */
static void add_groups(struct limits *limits, pid_t pid)
{
    AUTO_FREE char *group = group_of(pid);
    for (; strlen(group) > strlen(GROUPS); *strrchr(group, '/') = '\0') {
        bool shared = group_holds(group, neighbour_pid());
        if (shared || !group_holds(group, getpid()))
            tighten(shared ? &limits->shared : &limits->own, number_after(group, "pids.max", ""),
                    number_after(group, "pids.current", ""));
    }
}

/* The kernel also counts a user namespace's tasks against its owner. */
static bool counts_against_user(const char *process, long long uid)
{
    uid_t owner = 0;
    AUTO_FREE char *path = text_format("%s/ns/user", process);
    AUTO_CLOSE int space = open(path, O_RDONLY | O_CLOEXEC);
    return uid == WORLD_UID || (ioctl(space, NS_GET_OWNER_UID, &owner) == 0 && owner == WORLD_UID);
}

static bool can_evade_rlimit(const char *process)
{
    AUTO_FREE char *held = text_after(process, "status", "\nCapPrm:");
    return strtoull(held, NULL, 16) &
           (1U << CAP_SETUID | 1U << CAP_SYS_RESOURCE | 1U << CAP_SYS_ADMIN);
}

/* The user's tasks are taken to be all that there are, and the process's to be its threads alone.
 * Both err against the limit. */
static void add_rlimits(struct limits *limits, pid_t pid)
{
    struct rlimit own, neighbours;
    AUTO_FREE char *process = text_format("/proc/%d", pid);
    long long uid = number_after(process, "status", "\nUid:");
    bool is_users = counts_against_user(process, uid);
    if (is_users && prlimit(neighbour_pid(), RLIMIT_NPROC, NULL, &neighbours) == 0)
        tighten(&limits->shared, (long long)MIN(neighbours.rlim_cur, INT_MAX), count_tasks());
    if (uid != 0 && (is_users || !can_evade_rlimit(process)) &&
        prlimit(pid, RLIMIT_NPROC, NULL, &own) == 0)
        tighten(&limits->own, (long long)MIN(own.rlim_max, INT_MAX),
                number_after(process, "status", "\nThreads:"));
}

long long protective_limit(pid_t pid)
{
    struct limits limits = {{0, UNLIMITED}, {0, UNLIMITED}};
    tighten(&limits.shared, number_after("/proc/sys/kernel", "threads-max", ""), count_tasks());
    tighten(&limits.shared, number_after("/proc/sys/kernel", "pid_max", ""), count_tasks());
    add_groups(&limits, pid);
    add_rlimits(&limits, pid);
    /* A limit that has been passed is not in force. */
    return limits.own.left >= 0 && limits.own.left < limits.shared.left ? limits.own.most : 0;
}
