#include "harness/workers/confine.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define SCRATCH_PREFIX "sandsieve-vm-"

/* libvirt puts sockets some 45 bytes deep in its root, and a socket's path ends at 108. */
enum { NOBODY = 65534, LONGEST_PARENT = 40, SWEEP_AFTER_S = 5 };

void confine_identity(uid_t *uid, gid_t *gid)
{
    const struct passwd *qemu = geteuid() ? NULL : getpwnam("libvirt-qemu");
    *uid = geteuid() ? geteuid() : qemu ? qemu->pw_uid : NOBODY;
    *gid = geteuid() ? getegid() : qemu ? qemu->pw_gid : NOBODY;
}

static int drop_root(struct error *err)
{
    uid_t uid;
    gid_t gid;
    struct stat kvm = {0};
    confine_identity(&uid, &gid);
    size_t groups = stat("/dev/kvm", &kvm) == 0 && kvm.st_gid != 0;
    /* Changing user hides /proc/PID/fd, through which QEMU reaches the image store. */
    if (setgroups(groups, &kvm.st_gid) < 0 || setgid(gid) < 0 || setuid(uid) < 0 ||
        prctl(PR_SET_DUMPABLE, 1) < 0)
        return fail_errno(err, "cannot run QEMU as user %d in place of root", uid);
    return 0;
}

/* A filter, unlike a network namespace, needs no privilege and works inside containers. */
static int drop_network(struct error *err)
{
    const uint32_t refuse = SCMP_ACT_ERRNO(EAFNOSUPPORT);
    scmp_filter_ctx filter = must(seccomp_init(SCMP_ACT_ALLOW));
    /* A connection to a daemon has started threads by now. */
    int status = seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1);
    if (status == 0)
        status =
            seccomp_rule_add(filter, refuse, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    if (status == 0)
        status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
    if (status == 0)
        status = seccomp_load(filter);
    seccomp_release(filter);
    errno = -status;
    return status == 0 ? 0 : fail_errno(err, "cannot take the network away from QEMU");
}

int confine_self(struct error *err)
{
    if (geteuid() == 0 && drop_root(err) < 0)
        return -1;
    return drop_network(err);
}

static bool suits(const char *parent)
{
    static const char plain[] =
        "/-_.0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct statvfs system;
    return parent && *parent == '/' && strlen(parent) <= LONGEST_PARENT &&
           strspn(parent, plain) == strlen(parent) && access(parent, W_OK | X_OK) == 0 &&
           statvfs(parent, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0)
        close_fd(&fd);
    return fd;
}

/* A folder that has only just been made may not be locked yet, and is left alone. */
static void sweep(const char *parent)
{
    json_auto_t *names = folder_names(parent);
    EACH (name, names) {
        struct stat info;
        AUTO_FREE char *path = text_format("%s/%s", parent, text_of(name));
        if (!text_starts(text_of(name), SCRATCH_PREFIX) || lstat(path, &info) < 0 ||
            info.st_uid != geteuid() ||
            (info.st_nlink <= 2 && info.st_mtime > time(NULL) - SWEEP_AFTER_S))
            continue;
        AUTO_CLOSE int lock = lock_folder(path);
        if (lock >= 0)
            tree_remove(path);
    }
}

char *scratch_make(struct error *err)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < COUNT(parents); i++) {
        if (!suits(parents[i]))
            continue;
        sweep(parents[i]);
        AUTO_FREE char *path = text_format("%s/" SCRATCH_PREFIX "XXXXXX", parents[i]);
        if (mkdtemp(path) && lock_folder(path) >= 0)
            return text_copy(path);
    }
    fail(err,
         "no temporary folder is usable; set TMPDIR to a short path that allows programs to run");
    return NULL;
}
