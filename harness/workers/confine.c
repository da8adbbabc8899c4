#include "harness/workers/confine.h"

#include "common/support/text.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

void confine_identity(uid_t *uid, gid_t *gid)
{
    const struct passwd *qemu = geteuid() ? NULL : getpwnam("libvirt-qemu");
    *uid = geteuid() ? geteuid() : qemu ? qemu->pw_uid : NOBODY;
    *gid = geteuid() ? getegid() : qemu ? qemu->pw_gid : NOBODY;
}

int confine_drop_root(struct error *err)
{
    if (geteuid() != 0)
        return 0;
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
    return confine_drop_root(err) < 0 ? -1 : drop_network(err);
}
