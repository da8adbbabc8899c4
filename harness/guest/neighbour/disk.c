/* Leaves little of the verifier's disk free, and has the neighbour write to it. The blocks that
 * ext4 reserves for root stay free, so the observer and the daemons can go on. */
#include "harness/guest/neighbour/neighbour.h"

#include "common/support/file.h"
#include "common/verifier/exhaustion.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Neither file has a name by which a sandbox could reach it. */
static int ballast, own_file;
static off_t ballast_size, room;
static int starved; /* the error that the neighbour met */

static off_t free_bytes(void)
{
    struct statvfs disk;
    if (fstatvfs(ballast, &disk) < 0)
        _exit(1);
    return (off_t)(disk.f_bavail * disk.f_frsize);
}

static int shrink(void)
{
    off_t excess = free_bytes() - room;
    if (excess < (off_t)MIB)
        return 0;
    ballast_size += excess;
    return fallocate(ballast, 0, ballast_size - excess, excess);
}

static int prepare(const char *mib)
{
    room = strtol(mib, NULL, 10) * (off_t)MIB;
    ballast = open("/", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    own_file = open("/", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    return ballast < 0 || own_file < 0 || shrink() < 0 ? -1 : growth_prepare();
}

static int write_file(void)
{
    static char contents[256 * KIB];
    int error = fd_write_all(own_file, contents, sizeof contents) < 0 ? errno : 0;
    return ftruncate(own_file, 0) < 0 || lseek(own_file, 0, SEEK_SET) < 0 ? errno : error;
}

/* A write and its notice may fall on either side of a look, so the room of the last two is kept. */
static off_t last_room, earlier_room;

static off_t room_without_ballast(void)
{
    return free_bytes() + ballast_size;
}

long long disk_lost_room(void)
{
    return MAX(0, MAX(last_room, earlier_room) - room_without_ballast());
}

/* A launcher may free space, which the payload would then not expect. */
static void watch(void)
{
    if (shrink() < 0)
        _exit(1);
    if (starved)
        return;
    off_t now = room_without_ballast();
    growth_watch();
    earlier_room = last_room;
    last_room = now;
    starved = free_bytes() > (off_t)MIB ? 0 : neighbour_try();
    if (starved)
        report_result("during", starved);
}

static void finish(void)
{
    for (int tenth = 0; tenth < LATE_LOG_TENTHS && !starved; tenth++)
        watch_once(&resource_disk);
    if (!starved)
        growth_report();
}

const struct resource resource_disk = {"disk", prepare, write_file, watch, finish};
