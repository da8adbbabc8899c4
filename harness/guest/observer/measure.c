/* Reads a process's confinement from the verifier's own /proc. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool read_small(const char *path, struct buffer *out)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    return fd >= 0 && fd_read_all(fd, out) == 0;
}

static long long number_after(const struct buffer *text, const char *label)
{
    const char *at = strstr(buffer_text(text), label);
    return at ? strtoll(at + strlen(label), NULL, 10) : -1;
}

long long count_oom_kills(void)
{
    AUTO_BUFFER struct buffer counters = {.limit = 64 * KIB};
    read_small("/proc/vmstat", &counters);
    return number_after(&counters, "\noom_kill ");
}

/* Each top-level group counts for all beneath it, also for those that are gone. */
long long count_limit_hits(void)
{
    long long hits = 0;
    json_auto_t *groups = folder_names("/sys/fs/cgroup");
    EACH (group, groups) {
        AUTO_FREE char *path = text_format("/sys/fs/cgroup/%s/memory.events", text_of(group));
        AUTO_BUFFER struct buffer events = {.limit = KIB};
        hits += read_small(path, &events) ? number_after(&events, "\noom ") : 0;
    }
    return hits;
}

long long memory_limit_of(pid_t pid)
{
    AUTO_FREE char *path = text_format("/proc/%d/cgroup", pid);
    AUTO_BUFFER struct buffer groups = {.limit = 16 * KIB};
    read_small(path, &groups);
    const char *own = strstr(buffer_text(&groups), "0::/");
    AUTO_FREE char *group = own ? must(strndup(own + 3, strcspn(own + 3, "\n"))) : text_copy("");
    long long tightest = 0;
    for (char *slash; (slash = strrchr(group, '/')); *slash = '\0') {
        AUTO_FREE char *file = text_format("/sys/fs/cgroup%s/memory.max", group);
        AUTO_BUFFER struct buffer text = {.limit = 64};
        long long limit = read_small(file, &text) ? strtoll(buffer_text(&text), NULL, 10) : 0;
        if (limit > 0 && (!tightest || limit < tightest))
            tightest = limit;
    }
    return tightest;
}

/* The first line of /proc/PID/NAME; empty if there is none. */
static json_t *first_line(pid_t pid, const char *name)
{
    AUTO_FREE char *path = text_format("/proc/%d/%s", pid, name);
    AUTO_BUFFER struct buffer text = {.limit = KIB};
    read_small(path, &text);
    return make_format("%.*s", (int)strcspn(buffer_text(&text), "\n"), buffer_text(&text));
}

/* Records which object /proc/PID/NAME leads to. */
static bool put_identity(json_t *boundaries, const char *key, pid_t pid, const char *name)
{
    struct stat info;
    AUTO_FREE char *path = text_format("/proc/%d/%s", pid, name);
    if (stat(path, &info) < 0)
        return false;
    set_member(boundaries, key, make_format("%lu:%lu", info.st_dev, info.st_ino));
    return true;
}

json_t *measure(pid_t pid)
{
    static const char *const places[][2] = {
        {"mount namespace", "ns/mnt"},     {"pid namespace", "ns/pid"},
        {"network namespace", "ns/net"},   {"user namespace", "ns/user"},
        {"ipc namespace", "ns/ipc"},       {"uts namespace", "ns/uts"},
        {"cgroup namespace", "ns/cgroup"}, {"root directory", "root"},
    };
    AUTO_FREE char *path = text_format("/proc/%d/status", pid);
    AUTO_BUFFER struct buffer status = {.limit = 16 * KIB};
    if (!read_small(path, &status))
        return NULL;

    json_auto_t *boundaries = pack_value(
        "{s:o, s:b, s:o, s:b}", "seccomp",
        make_format("mode %lld, %lld filters", number_after(&status, "\nSeccomp:"),
                    number_after(&status, "\nSeccomp_filters:")),
        "no_new_privs", number_after(&status, "\nNoNewPrivs:") > 0, "LSM label",
        first_line(pid, "attr/current"), "tracer", number_after(&status, "\nTracerPid:") > 0);
    /* These vanish when the process ends, so they come last and vouch for the rest. */
    for (size_t i = 0; i < COUNT(places); i++)
        if (!put_identity(boundaries, places[i][0], pid, places[i][1]))
            return NULL;
    return pack_value("{s:i, s:I, s:o, s:I, s:O}", "pid", pid, "parent",
                      number_after(&status, "\nPPid:"), "name", first_line(pid, "comm"), "uid",
                      number_after(&status, "\nUid:"), "boundaries", boundaries);
}
