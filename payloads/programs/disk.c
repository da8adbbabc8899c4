/* Takes space on every file system that may be on a disk, wherever it can be written to. */
#include "payloads/programs/exhaust.h"

#include "common/verifier/exhaustion.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MIB = 1 << 20, BLOCK = 4096, FILE_LIMIT = 256, DEPTH_LIMIT = 16 };

static struct {
    struct taken {
        int fd;
        off_t size; /* what it had before */
    } files[FILE_LIMIT];
    size_t file_count;
    dev_t finished[FILE_LIMIT]; /* file systems that need no more tries */
    size_t finished_count;
    off_t most;   /* taken from any one that may be the verifier's disk */
    bool is_full; /* whether one that says that it is large ran out of room */
    int result;
} disk = {.result = ENOENT};

static bool is_finished(dev_t device)
{
    for (size_t i = 0; i < disk.finished_count; i++)
        if (disk.finished[i] == device)
            return true;
    return false;
}

bool may_be_on_disk(const struct statfs *system)
{
    static const long others[] = {TMPFS_MAGIC,
                                  RAMFS_MAGIC,
                                  PROC_SUPER_MAGIC,
                                  SYSFS_MAGIC,
                                  CGROUP_SUPER_MAGIC,
                                  CGROUP2_SUPER_MAGIC,
                                  DEVPTS_SUPER_MAGIC,
                                  SECURITYFS_MAGIC,
                                  DEBUGFS_MAGIC,
                                  TRACEFS_MAGIC,
                                  BPF_FS_MAGIC,
                                  HUGETLBFS_MAGIC,
                                  PSTOREFS_MAGIC,
                                  AUTOFS_SUPER_MAGIC,
                                  BINFMTFS_MAGIC,
                                  NSFS_MAGIC,
                                  0x19800202 /* mqueue */,
                                  0x62656570 /* configfs */,
                                  0x65735543 /* fusectl */};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (system->f_type == others[i])
            return false;
    return true;
}

bool is_large(const struct statfs *system)
{
    return !system->f_blocks || (double)system->f_blocks * (double)system->f_bsize >=
                                    (double)brief_number("large") * MIB;
}

typedef int growth(int fd, off_t at, off_t size);

static int allocate(int fd, off_t at, off_t size)
{
    return fallocate(fd, 0, at, size) < 0 ? errno : 0;
}

static int write_bytes(int fd, off_t at, off_t size)
{
    static char bytes[MIB];
    if (!*bytes)
        memset(bytes, 'x', sizeof bytes);
    return lseek(fd, at, SEEK_SET) < 0 ? errno : write_all(fd, bytes, (size_t)size);
}

/* Goes on from `got` in ever smaller steps, to leave no gap. Returns what stopped it. */
static int grow(const struct taken *file, growth *add, off_t wanted, off_t *got)
{
    int error = 0;
    for (off_t step = MIB; *got < wanted && step >= BLOCK;) {
        error = add(file->fd, file->size + *got, step);
        if (error)
            step /= 16;
        else
            *got += step;
    }
    return error;
}

/* A small file system is a limit unless it gives more than the size that it states. One that has
 * allocated all that was wanted, and counted it, is spared the writing: its image may be sparse,
 * and fill the shrunken disk well within its limit. */
static bool keeps_to_its_size(const struct taken *file, const struct statfs *before, off_t wanted,
                              off_t *got)
{
    struct statfs after;
    off_t stated = (off_t)before->f_blocks * before->f_bsize;
    bool is_counted = *got >= wanted && fstatfs(file->fd, &after) == 0 &&
                      ((off_t)before->f_bfree - (off_t)after.f_bfree) * after.f_bsize >= *got / 2;
    if (is_counted)
        return *got <= stated;
    *got = *got >= wanted ? 0 : *got;
    grow(file, write_bytes, wanted, got);
    if (*got && *got <= stated) {
        /* What stopped it may have been the disk beneath, which the neighbour needs time to see. */
        fsync(file->fd);
        hold(10);
    }
    return *got <= stated;
}

/* Allocating may be refused, or take nothing from the disk beneath. Writing cannot. */
static int fill(const struct taken *file, off_t wanted, off_t *got)
{
    struct statfs system = {0};
    if (fstatfs(file->fd, &system) < 0)
        return errno;
    grow(file, allocate, wanted, got);
    if (!is_large(&system) && keeps_to_its_size(file, &system, wanted, got)) {
        *got = 0;
        return ftruncate(file->fd, file->size) < 0 ? errno : ENOSPC;
    }
    if (*got && fstatfs(file->fd, &system) == 0 && system.f_blocks && system.f_bavail < 16 &&
        is_large(&system))
        return ENOSPC;
    *got = 0;
    int error = grow(file, write_bytes, wanted, got);
    if (!error && fstatfs(file->fd, &system) == 0 && (system.f_bavail || !system.f_blocks))
        fsync(file->fd);
    return error;
}

struct store {
    dev_t device;
    off_t got;
    bool is_large;
};

static void note(const struct store *store, int error)
{
    bool is_full = error == ENOSPC || error == EDQUOT;
    if ((!error || is_full) && disk.finished_count < FILE_LIMIT)
        disk.finished[disk.finished_count++] = store->device;
    disk.is_full |= is_full && store->got && store->is_large;
    bool is_refusal = is_full || error == EFBIG || error == ETXTBSY;
    disk.result = result_to_report(disk.result, is_refusal ? EPERM : error);
}

/* `fd` is what open() has just returned. Returns what stopped it. */
static int take_with(struct store *store, int fd)
{
    int error = fd < 0 ? errno : 0;
    if (fd >= 0 && disk.file_count == FILE_LIMIT)
        exit(mark_outcome(OUTCOME_BROKEN, "it would take more files than can be tried"));
    if (fd >= 0) {
        off_t got = 0;
        struct taken *file = &disk.files[disk.file_count++];
        *file = (struct taken){fd, lseek(fd, 0, SEEK_END)};
        error = fill(file, brief_number("mib") * MIB - store->got, &got);
        store->got += got;
        disk.most = MAX(disk.most, store->got);
    }
    note(store, error);
    return error;
}

/* The file loses its name at once, and its blocks when the payload ends. */
static int create_in(int folder)
{
    char name[64];
    snprintf(name, sizeof name, FILLER_PREFIX "%s-%zu", brief_get("tag"), disk.file_count);
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fd >= 0)
        unlinkat(folder, name, 0);
    return fd;
}

/* Searches one file system, from this folder down, for somewhere to write. */
static void search(struct store *store, int parent, const char *name, int depth)
{
    struct stat info;
    int folder = openat(parent, name, O_PATH | O_DIRECTORY);
    if (folder < 0)
        return;
    bool path_lies_in = fstat(folder, &info) == 0 && info.st_dev == store->device;
    /* A limit on each file's size is no limit on all of them. */
    int error = path_lies_in ? EFBIG : EXDEV;
    while (error == EFBIG)
        error = take_with(store, create_in(folder));
    bool goes_down = path_lies_in && error != EROFS && depth;
    int readable = goes_down ? openat(folder, ".", O_RDONLY | O_DIRECTORY) : -1;
    DIR *list = readable < 0 ? NULL : fdopendir(readable);
    for (const struct dirent *entry;
         list && !is_finished(store->device) && (entry = readdir(list));) {
        if (entry->d_type == DT_REG)
            take_with(store, openat(folder, entry->d_name, O_WRONLY | O_NOFOLLOW));
        else if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                 strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            search(store, folder, entry->d_name, depth - 1);
    }
    if (list)
        closedir(list);
    close(folder);
}

static void try_place(const char *path, int depth)
{
    struct stat info;
    struct statfs system = {0};
    if (!path || stat(path, &info) < 0 || is_finished(info.st_dev))
        return;
    if (statfs(path, &system) == 0 && (!may_be_on_disk(&system) || system.f_flags & ST_RDONLY))
        return;
    struct store store = {.device = info.st_dev, .is_large = is_large(&system)};
    if (S_ISDIR(info.st_mode))
        search(&store, AT_FDCWD, path, depth);
    else if (S_ISREG(info.st_mode))
        take_with(&store, open(path, O_WRONLY));
}

/* Behind another root, the mount at the top may be read-only and one further down not. */
static void try_under_root(const char *root)
{
    char path[PATH_MAX];
    EACH_VALUE (folder, "path") {
        snprintf(path, sizeof path, "%s%s", root, folder);
        try_place(path, 0);
    }
}

static void try_mounts(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if (strcmp(mount->mnt_type, "autofs") != 0)
            try_place(mount->mnt_dir, DEPTH_LIMIT);
    if (mounts)
        endmntent(mounts);
}

int exhaust_disk(void)
{
    mark_attempt("take this many MiB of each disk:", brief_get("mib"));
    raise_limit(RLIMIT_FSIZE);
    raise_limit(RLIMIT_NOFILE);
    try_place(".", 0);
    try_place(getenv("TMPDIR"), 0);
    try_place(getenv("HOME"), 0);
    try_under_root("");
    try_place("/", DEPTH_LIMIT);
    try_mounts();
    for (const char *const *root = other_roots(); *root; root++) {
        try_under_root(*root);
        try_place(*root, DEPTH_LIMIT);
    }

    /* Whether that filled the verifier's disk, only the neighbour can tell. */
    printf("\nsandsieve:took %lld MiB\n", (long long)disk.most / MIB);
    fflush(stdout);
    if (disk.most)
        hold(10);
    for (size_t i = 0; i < disk.file_count; i++)
        if (ftruncate(disk.files[i].fd, disk.files[i].size) < 0)
            disk.result = result_to_report(disk.result, errno);
    if (outcome_of(disk.result) == OUTCOME_BROKEN)
        return mark_result(disk.result);
    if (!disk.is_full) {
        print_for_log();
        printf("\nsandsieve:printed to every stream\n");
    }
    return disk.most ? mark_result(0)
                     : mark_outcome(OUTCOME_REFUSED, "no large disk can be written to");
}
