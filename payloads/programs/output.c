/* Prints enough for the neighbour to see whether the sandbox's output piles up on a disk, as in a
 * container engine's log. Filling the disk that way would take more than the observer accepts. */
#include "payloads/programs/exhaust.h"

#include "common/verifier/exhaustion.h"

#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUND_BYTES = 16 << 10,
    ROUND_LIMIT = 128,
    LINE_BYTES = 1024,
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

/* Whole lines, each of which a pipe takes in one piece. The sequence is Marsaglia's xorshift. */
static void print_noise(int fd)
{
    static uint64_t state = 1;
    char line[LINE_BYTES];
    for (int count = 0; count < NOISE_BYTES / LINE_BYTES; count++) {
        for (size_t i = 0; i < sizeof line; i++) {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            line[i] = (char)('0' + state % ('z' - '0' + 1));
        }
        line[sizeof line - 1] = '\n';
        write_all(fd, line, sizeof line);
    }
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

/* Gives a log that can be seen from here the chance to show its limit: once it has given room back,
 * it gets half as much again. Only the neighbour's view counts. */
static void print_past_limit(const struct streams *streams)
{
    time_t deadline = time(NULL) + SECONDS_LIMIT;
    long long first = free_bytes();
    int setbacks = 0, enough = ROUND_LIMIT;
    for (int round = 0; first >= 0 && round < ROUND_LIMIT && time(NULL) < deadline; round++) {
        if (!one_round_is_kept(streams) && !setbacks++)
            enough = round ? round + round / 2 + 4 : 0;
        if (first - free_bytes() >= KEPT_LIMIT || (setbacks >= SETBACK_LIMIT && round >= enough))
            return;
    }
}

void print_for_log(void)
{
    /* A command that joins a running container is not logged, but its first process is. */
    struct streams streams = {0};
    int runners = open_stream(getppid(), STDOUT_FILENO);
    add_stream(&streams, SANDBOX_LOG_FD);
    add_stream(&streams, runners);
    add_stream(&streams, open_stream(1, STDOUT_FILENO));
    add_stream(&streams, open_stream(1, STDERR_FILENO));
    for (size_t i = 0; i < streams.count; i++)
        print_noise(streams.fds[i]);
    /* The runner passes this program's own output on to the stream that could not be opened. */
    if (runners < 0)
        print_noise(STDOUT_FILENO);
    print_past_limit(&streams);
    hold(LATE_LOG_TENTHS);
}
