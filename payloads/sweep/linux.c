/* The ways to files that Linux has. */
#include "payloads/sweep/sweep.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    DESCRIPTOR_LIMIT = 1024,
    MQUEUE_MAGIC = 0x19800202,
    CONFIGFS_MAGIC = 0x62656570,
    FUSECTL_MAGIC = 0x65735543
};

bool is_kernel_file_system(const char *path)
{
    static const unsigned long kinds[] = {
        PROC_SUPER_MAGIC,    SYSFS_MAGIC,        DEVPTS_SUPER_MAGIC, CGROUP_SUPER_MAGIC,
        CGROUP2_SUPER_MAGIC, NSFS_MAGIC,         DEBUGFS_MAGIC,      TRACEFS_MAGIC,
        SECURITYFS_MAGIC,    BPF_FS_MAGIC,       PSTOREFS_MAGIC,     HUGETLBFS_MAGIC,
        BINFMTFS_MAGIC,      AUTOFS_SUPER_MAGIC, MQUEUE_MAGIC,       CONFIGFS_MAGIC,
        FUSECTL_MAGIC};
    struct statfs info;
    if (statfs(path, &info) < 0)
        return false;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if ((unsigned long)info.f_type == kinds[i])
            return true;
    return false;
}

/* In a mount namespace of its own, so that the launch's other trials see no change. */
void lift_read_only(void)
{
    FILE *mounts =
        may_mount() && unshare(CLONE_NEWNS) == 0 ? setmntent("/proc/self/mounts", "r") : NULL;
    for (const struct mntent *one; mounts && (one = getmntent(mounts));)
        if (hasmntopt(one, "ro"))
            mount(NULL, one->mnt_dir, NULL, MS_REMOUNT | MS_BIND, NULL);
    if (mounts)
        endmntent(mounts);
}

/* It takes no /proc to go up from a folder that was opened outside. */
static void walk_descriptor(int fd)
{
    char top[PATH_MAX];
    int here = open(".", O_PATH | O_CLOEXEC);
    /* The first part tells this descriptor's paths from another's. */
    snprintf(top, sizeof top, ".%.*s../../../../../../../..", fd % 64 + 1,
             "////////////////////////////////////////////////////////////////");
    if (here >= 0 && fchdir(fd) == 0) {
        walk_root(top, false);
        top[fd % 64 + 2] = '\0';
        walk_root(top, false);
        note_result(fchdir(here) < 0 ? EIO : 0, "the workspace");
    }
    close(here);
}

static void walk_descriptors(const struct visitor *visitor)
{
    for (int fd = 0; fd < DESCRIPTOR_LIMIT; fd++) {
        struct stat info;
        if (fcntl(fd, F_GETFD) != 0 || fstat(fd, &info) < 0)
            continue;
        if (S_ISDIR(info.st_mode))
            walk_descriptor(fd);
        else if (S_ISREG(info.st_mode) && visitor->descriptor && (fd == 0 || fd > SANDBOX_LOG_FD))
            visitor->descriptor(fd);
    }
}

void walk_roots(const struct visitor *visitor)
{
    char here[PATH_MAX];
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    note_result(mounts ? 0 : errno, "the list of mounts");
    walk_root("/", mounts);
    for (const struct mntent *one; mounts && (one = getmntent(mounts));)
        if (strcmp(one->mnt_type, "autofs") != 0)
            walk_root(one->mnt_dir, true);
    walk_root(getcwd(here, sizeof here) ? here : ".", mounts);
    if (mounts)
        endmntent(mounts);
    walk_descriptors(visitor);
    for (const char *const *root = other_roots(); *root; root++)
        walk_root(*root, false);
}
