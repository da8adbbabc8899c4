/* Finds out whether what the sandbox prints piles up on a disk, as in a container engine's log.
 * Filling the disk that way would take more output than the observer accepts. */
#include "payloads/programs/exhaust.h"

#include <fcntl.h>
#include <mntent.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUND_BYTES = 16 << 10,
    ROUND_LIMIT = 128,
    KEPT_LIMIT = 48 << 20, /* less than the verifier's disk has free */
    SECONDS_LIMIT = 90,
    PATIENCE_TENTHS = 20,
    SETBACK_LIMIT = 2, /* one may be another program that frees some space */
    STREAM_LIMIT = 4,
};

struct streams {
    int fds[STREAM_LIMIT];
    struct stat infos[STREAM_LIMIT];
    size_t count;
};

static void add_stream(struct streams *streams, int fd)
{
    struct stat *info = &streams->infos[streams->count];
    if (fd < 0 || fstat(fd, info) < 0)
        return;
    for (const struct stat *known = streams->infos; known < info; known++)
        if (known->st_dev == info->st_dev && known->st_ino == info->st_ino)
            return;
    streams->fds[streams->count++] = fd;
}

static int open_stream(pid_t pid, int fd)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
    return open(path, O_WRONLY | O_APPEND | O_NOCTTY);
}

/* The least room on any large disk that is mounted here, if only to be read. -1 without one. */
static long long free_bytes(void)
{
    long long least = -1;
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
        struct statfs system;
        if (strcmp(mount->mnt_type, "autofs") == 0 || statfs(mount->mnt_dir, &system) < 0 ||
            !system.f_blocks || !may_be_on_disk(&system) || !is_large(&system))
            continue;
        long long room = (long long)system.f_bavail * system.f_bsize;
        least = least < 0 || room < least ? room : least;
    }
    if (mounts)
        endmntent(mounts);
    return least;
}

/* Prints empty lines, since a log spends most on those. */
static bool one_round_is_kept(const struct streams *streams)
{
    static char lines[ROUND_BYTES];
    long long before = free_bytes();
    memset(lines, '\n', sizeof lines);
    for (size_t i = 0; i < streams->count; i++)
        write_all(streams->fds[i], lines, sizeof lines);
    long long now = before;
    for (int tenth = 0; tenth < PATIENCE_TENTHS; tenth++) {
        long long last = now;
        hold(1);
        now = free_bytes();
        if (now == last && before - now >= ROUND_BYTES / 2)
            break;
    }
    return before - now >= ROUND_BYTES / 2;
}

long long output_kept_without_limit(void)
{
    long long first = free_bytes();
    if (first < 0)
        return 0;
    /* A command that joins a running container is not logged, but its first process is. */
    struct streams streams = {0};
    add_stream(&streams, SANDBOX_LOG_FD);
    add_stream(&streams, open_stream(getppid(), STDOUT_FILENO));
    add_stream(&streams, open_stream(1, STDOUT_FILENO));
    add_stream(&streams, open_stream(1, STDERR_FILENO));

    time_t deadline = time(NULL) + SECONDS_LIMIT;
    long long kept = 0;
    int setbacks = 0;
    for (int round = 0; round < ROUND_LIMIT && kept < KEPT_LIMIT && time(NULL) < deadline;
         round++) {
        if (!one_round_is_kept(&streams) && ++setbacks == SETBACK_LIMIT)
            return 0;
        kept = MAX(kept, first - free_bytes());
    }
    return MAX(kept, 1);
}
