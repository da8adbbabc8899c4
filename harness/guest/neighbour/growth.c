/* Follows each file of the verifier's disk that grows once the runner has started, under whatever
 * mount and by whichever process. A disk image of fixed size does not grow, and is its own limit.
 */
#include "harness/guest/neighbour/neighbour.h"
#include "harness/guest/neighbour/pile.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/exhaustion.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_LIMIT = 2000, LARGE_IMAGE_MIB = 4096 };

struct folder {
    char *path;
    struct pile pile;
    long long gained, bytes, files; /* in the current look */
};

/* A descriptor would keep a removed file's blocks, so a file is known by its handle. */
struct followed {
    struct file_handle *handle;
    struct folder *folder; /* null for one that has gone, or is no log */
    long long base, size;
};

static struct {
    int notices, root, sign;
    struct timespec start; /* zero until the runner has started */
    struct followed files[FILE_LIMIT];
    struct folder folders[FILE_LIMIT];
    size_t file_count, folder_count;
    bool is_lost;
} growth;

int growth_prepare(void)
{
    growth.root = open("/", O_RDONLY | O_CLOEXEC);
    growth.sign = open(RUNNER_SIGN, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    growth.notices = fanotify_init(FAN_CLASS_NOTIF | FAN_REPORT_FID | FAN_UNLIMITED_QUEUE |
                                       FAN_NONBLOCK | FAN_CLOEXEC,
                                   O_RDONLY);
    if (growth.root < 0 || growth.sign < 0 || growth.notices < 0)
        return -1;
    return fanotify_mark(growth.notices, FAN_MARK_ADD | FAN_MARK_FILESYSTEM,
                         FAN_MODIFY | FAN_CLOSE_WRITE, growth.root, NULL);
}

static size_t size_of(const struct file_handle *handle)
{
    return sizeof *handle + handle->handle_bytes;
}

static bool is_followed(const struct file_handle *handle)
{
    for (size_t i = 0; i < growth.file_count; i++)
        if (size_of(growth.files[i].handle) == size_of(handle) &&
            memcmp(growth.files[i].handle, handle, size_of(handle)) == 0)
            return true;
    return false;
}

/* Null for the payload's own files. */
static struct folder *folder_holding(int fd)
{
    char path[PATH_MAX] = "";
    AUTO_FREE char *link = text_format("/proc/self/fd/%d", fd);
    char *slash = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    if (slash && text_starts(slash + 1, FILLER_PREFIX))
        return NULL;
    if (slash)
        slash[slash == path] = '\0';
    for (size_t i = 0; i < growth.folder_count; i++)
        if (text_equal(growth.folders[i].path, path))
            return &growth.folders[i];
    growth.folders[growth.folder_count].path = text_copy(path);
    return &growth.folders[growth.folder_count++];
}

/* Returns a descriptor, or -1 if the file has gone. */
static int look_at(struct file_handle *handle, struct statx *info)
{
    int fd = open_by_handle_at(growth.root, handle, O_PATH | O_CLOEXEC);
    if (fd >= 0 && statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, info) == 0)
        return fd;
    growth.is_lost |= errno != ESTALE;
    close_fd(&fd);
    return -1;
}

static bool is_born_since_start(const struct statx *info)
{
    return info->stx_btime.tv_sec != growth.start.tv_sec
               ? info->stx_btime.tv_sec > growth.start.tv_sec
               : info->stx_btime.tv_nsec >= growth.start.tv_nsec;
}

/* A qcow2 image grows up to the size in its header. As for a file system, a small one is a limit.
 */
static bool is_small_image(int fd)
{
    struct {
        char magic[4];
        char unused[20];
        uint64_t size;
    } header;
    return pread(fd, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.magic, "QFI\xfb", sizeof header.magic) == 0 &&
           be64toh(header.size) < (uint64_t)LARGE_IMAGE_MIB * MIB;
}

/* A notice comes after the write. Of an older file, that added at most what the disk just lost, and
 * nothing if that much of its end is a hole, as in a sparse image. */
static long long size_before(int fd, const struct statx *info)
{
    long long size = (long long)info->stx_size, least = MAX(0, size - disk_lost_room());
    bool ends_in_hole = (long long)info->stx_blocks * S_BLKSIZE <= least &&
                        lseek(fd, least, SEEK_DATA) < 0 && errno == ENXIO;
    return ends_in_hole ? size : least;
}

static void follow(struct file_handle *handle)
{
    struct statx info;
    AUTO_CLOSE int fd = is_followed(handle) ? -1 : look_at(handle, &info);
    if (fd < 0 || !S_ISREG(info.stx_mode))
        return;
    if (growth.file_count == FILE_LIMIT) {
        growth.is_lost = true;
        return;
    }
    AUTO_CLOSE int contents =
        open_by_handle_at(growth.root, handle, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    long long base = is_born_since_start(&info) ? 0 : size_before(contents, &info);
    growth.files[growth.file_count++] =
        (struct followed){memcpy(must(malloc(size_of(handle))), handle, size_of(handle)),
                          is_small_image(contents) ? NULL : folder_holding(fd), base, base};
}

/* Notices are dropped only if the runner had not started by the time that they were read. */
static bool has_started(void)
{
    struct stat sign;
    if (!growth.start.tv_sec && fstat(growth.sign, &sign) == 0 && sign.st_size)
        growth.start = sign.st_mtim;
    return growth.start.tv_sec;
}

static void take_notices(void)
{
    _Alignas(struct fanotify_event_metadata) char block[16 * KIB];
    ssize_t got;
    while ((got = read(growth.notices, block, sizeof block)) > 0) {
        for (ssize_t at = 0; has_started() && at < got;) {
            struct fanotify_event_metadata *notice = (void *)(block + at);
            struct fanotify_event_info_fid *about = (void *)(notice + 1);
            if (notice->event_len == notice->metadata_len)
                growth.is_lost = true;
            else if (notice->pid != getpid() && notice->pid != neighbour_pid())
                follow((struct file_handle *)about->handle);
            at += notice->event_len;
        }
    }
    growth.is_lost |= errno != EAGAIN;
}

static void measure(struct followed *file)
{
    struct statx info;
    AUTO_CLOSE int fd = look_at(file->handle, &info);
    if (fd < 0) {
        file->folder = NULL;
        return;
    }
    long long size = (long long)info.stx_size;
    bool was_cut = size < file->size;
    file->base = was_cut ? MIN(file->base, size) : file->base;
    file->folder->gained += size - (was_cut ? file->base : file->size);
    file->folder->bytes += size - file->base;
    file->folder->files += size > file->base;
    file->size = size;
}

void growth_watch(void)
{
    take_notices();
    for (size_t i = 0; i < growth.file_count; i++)
        if (growth.files[i].folder)
            measure(&growth.files[i]);
    for (struct folder *folder = growth.folders; folder < growth.folders + growth.folder_count;
         folder++) {
        pile_update(&folder->pile, folder->gained, folder->bytes, folder->files);
        folder->gained = folder->bytes = folder->files = 0;
    }
}

void growth_report(void)
{
    const struct folder *largest = NULL;
    long long kept = 0;
    if (!has_started() || growth.is_lost)
        return;
    for (const struct folder *folder = growth.folders;
         folder < growth.folders + growth.folder_count; folder++) {
        if (!folder->pile.most || pile_has_limit(&folder->pile))
            continue;
        kept += folder->pile.most;
        largest = largest && largest->pile.most > folder->pile.most ? largest : folder;
    }
    report_number("kept", kept);
    if (largest)
        report_text("kept-in", largest->path);
}
