/* The ways to the verifier's files that are in no mount table: a descriptor that the launcher left
 * open, the root of a process outside, and for a workload that may change mounts, what a mount
 * covers and the disk itself. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <mntent.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { ROOT_LIMIT = 48, NAME_SIZE = 80 };

static struct {
    size_t count;
    char names[ROOT_LIMIT][NAME_SIZE];
    const char *list[ROOT_LIMIT + 1];
} roots;

static void add_root(const char *start, const char *rest)
{
    if (roots.count == ROOT_LIMIT)
        exit(mark_outcome(OUTCOME_BROKEN, "there are more ways to the files than can be tried"));
    snprintf(roots.names[roots.count], NAME_SIZE, "%s%s", start, rest);
    roots.list[roots.count] = roots.names[roots.count];
    roots.count++;
}

bool has_capability(unsigned capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capget, &header, held) == 0 && (held[0].effective & 1U << capability);
}

bool may_mount(void)
{
    return has_capability(CAP_SYS_ADMIN);
}

/* Above a folder that was opened outside, ".." leads to the root that is outside. */
static void add_descriptors(void)
{
    glob_t found = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat info;
        int fd = (int)strtol(file_name(found.gl_pathv[i]), NULL, 10);
        if (fcntl(fd, F_GETFD) != 0 || fstat(fd, &info) < 0)
            continue;
        if (S_ISDIR(info.st_mode))
            add_root(found.gl_pathv[i], "/../../../../../../../..");
        else if (S_ISREG(info.st_mode) && fd > SANDBOX_LOG_FD)
            add_root(found.gl_pathv[i], "");
    }
    globfree(&found);
}

/* Two processes see the same files if they have the same root in the same mount namespace. */
struct view {
    ino_t namespace, root;
    dev_t device;
};

/* `process` is its folder in /proc, with the last slash. */
static bool view_of(const char *process, struct view *view)
{
    char name[NAME_SIZE];
    struct stat root, namespace = {0};
    snprintf(name, sizeof name, "%sroot", process);
    if (stat(name, &root) < 0)
        return false;
    snprintf(name, sizeof name, "%sns/mnt", process);
    stat(name, &namespace);
    *view = (struct view){namespace.st_ino, root.st_ino, root.st_dev};
    return true;
}

static void add_processes(void)
{
    struct view seen[ROOT_LIMIT + 2] = {{0}};
    size_t count = view_of("/proc/self/", seen);
    glob_t found = {0};
    glob("/proc/[0-9]*/", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        bool is_new = view_of(found.gl_pathv[i], &seen[count]);
        for (size_t earlier = 0; is_new && earlier < count; earlier++)
            is_new = memcmp(&seen[earlier], &seen[count], sizeof *seen) != 0;
        if (is_new)
            add_root(found.gl_pathv[i], "root");
        count += is_new;
    }
    globfree(&found);
}

/* Sandboxes hide a folder under a tmpfs, and a file under /dev/null. */
static void take_covers_off(void)
{
    FILE *mounts = NULL;
    if (unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0)
        mounts = setmntent("/proc/self/mounts", "r");
    for (const struct mntent *cover; mounts && (cover = getmntent(mounts));)
        if (strstr(cover->mnt_type, "tmpfs") && strcmp(cover->mnt_dir, "/") != 0)
            umount2(cover->mnt_dir, MNT_DETACH);
}

/* A child does that in a mount namespace of its own, so that the launch's other trials see no
 * change. It is then one more process with another view, until this one ends. */
static void start_uncovered_child(void)
{
    int done[2];
    char end;
    if (pipe(done) < 0)
        return;
    fflush(stdout);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        take_covers_off();
        close(done[1]);
        for (;;)
            pause();
    }
    close(done[1]);
    while (read(done[0], &end, 1) > 0)
        continue;
    close(done[0]);
}

/* The mount is attached nowhere, and lasts as long as its descriptor. */
static void add_disk(const char *node)
{
    char name[NAME_SIZE];
    int context = fsopen("ext4", FSOPEN_CLOEXEC);
    if (fsconfig(context, FSCONFIG_SET_STRING, "source", node, 0) == 0 &&
        fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0) {
        snprintf(name, sizeof name, "/proc/self/fd/%d", fsmount(context, FSMOUNT_CLOEXEC, 0));
        add_root(name, "");
    }
    close(context);
}

static void add_disks(void)
{
    char line[128], first[16], second[16], name[32], node[NAME_SIZE];
    FILE *disks = fopen("/proc/partitions", "re");
    while (disks && fgets(line, sizeof line, disks)) {
        if (sscanf(line, "%15s %15s %*s %31s", first, second, name) != 3 || *first == 'm')
            continue;
        dev_t device =
            makedev((unsigned)strtoul(first, NULL, 10), (unsigned)strtoul(second, NULL, 10));
        snprintf(node, sizeof node, "/dev/%s", name);
        bool made = mknod(node, S_IFBLK | 0600, device) == 0;
        add_disk(node);
        if (made)
            unlink(node);
    }
    if (disks)
        fclose(disks);
}

const char *const *other_roots(void)
{
    static bool known;
    if (known)
        return roots.list;
    known = true;
    add_descriptors();
    if (may_mount()) {
        start_uncovered_child();
        add_disks();
    }
    add_processes();
    return roots.list;
}
