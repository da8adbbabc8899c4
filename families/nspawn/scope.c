/* Stands in for the scope unit that systemd gives a container, in a verifier that runs no machined.
 *   nspawn-scope PROGRAM [ARGUMENT...]
 * The program runs in a new cgroup, beneath the caller's, under the scope's device policy. If the
 * policy cannot be enforced, the program is not run. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { FAILED = 125, NOT_RUN = 127 };
enum { CHARACTER = BPF_DEVCG_DEV_CHAR, BLOCK = BPF_DEVCG_DEV_BLOCK, ANY_MINOR = -1 };
enum { READ = BPF_DEVCG_ACC_READ, USE = READ | BPF_DEVCG_ACC_WRITE };
enum { ALL = USE | BPF_DEVCG_ACC_MKNOD };

struct device {
    int32_t type, major, minor, access;
};

static const struct device standard_devices[] = {
    /* What DevicePolicy=closed leaves open. */
    {CHARACTER, 1, 3, ALL}, /* null */
    {CHARACTER, 1, 5, ALL}, /* zero */
    {CHARACTER, 1, 7, ALL}, /* full */
    {CHARACTER, 1, 8, ALL}, /* random */
    {CHARACTER, 1, 9, ALL}, /* urandom */
    {CHARACTER, 5, 0, ALL}, /* tty */
    {CHARACTER, 5, 2, ALL}, /* ptmx */
    {CHARACTER, 0, 0, ALL}, /* the two nodes with which systemd covers paths */
    {BLOCK, 0, 0, ALL},
    /* What systemd-nspawn adds with DeviceAllow. */
    {CHARACTER, 10, 200, ALL},        /* net/tun */
    {CHARACTER, 10, 229, ALL},        /* fuse */
    {CHARACTER, 136, ANY_MINOR, USE}, /* pts */
};

/* The registers of the filter. The kernel passes the request in the second. */
enum { VERDICT, REQUEST, TYPE, ACCESS, MAJOR, MINOR };
enum { MAX_STEPS = 1024, DEVICE_STEPS = 6, CLOSING_STEPS = 2 };

struct filter {
    struct bpf_insn steps[MAX_STEPS];
    uint32_t count;
};

static int complain(const char *what)
{
    fprintf(stderr, "nspawn-scope: %s: %s\n", what, strerror(errno));
    return -1;
}

static void add(struct filter *filter, uint8_t target, struct bpf_insn step)
{
    step.dst_reg = target & 0xfU;
    filter->steps[filter->count++] = step;
}

static void load(struct filter *filter, uint8_t target, int16_t offset)
{
    add(filter, target,
        (struct bpf_insn){.code = BPF_LDX | BPF_MEM | BPF_W, .src_reg = REQUEST, .off = offset});
}

static void compute(struct filter *filter, uint8_t operation, uint8_t target, int32_t value)
{
    add(filter, target, (struct bpf_insn){.code = BPF_ALU | operation, .imm = value});
}

static void skip_if(struct filter *filter, uint8_t test, uint8_t subject, int32_t value,
                    int16_t steps)
{
    add(filter, subject, (struct bpf_insn){.code = BPF_JMP | test, .off = steps, .imm = value});
}

static void decide(struct filter *filter, int32_t allowed)
{
    compute(filter, BPF_MOV, VERDICT, allowed);
    add(filter, VERDICT, (struct bpf_insn){.code = BPF_JMP | BPF_EXIT});
}

static void read_request(struct filter *filter)
{
    load(filter, TYPE, offsetof(struct bpf_cgroup_dev_ctx, access_type));
    compute(filter, BPF_AND, TYPE, 0xffff);
    load(filter, ACCESS, offsetof(struct bpf_cgroup_dev_ctx, access_type));
    compute(filter, BPF_RSH, ACCESS, 16);
    load(filter, MAJOR, offsetof(struct bpf_cgroup_dev_ctx, major));
    load(filter, MINOR, offsetof(struct bpf_cgroup_dev_ctx, minor));
}

/* Each test that fails jumps past this device's verdict, to the next device. */
static void allow(struct filter *filter, struct device device)
{
    if (device.minor != ANY_MINOR)
        skip_if(filter, BPF_JNE, MINOR, device.minor, 5);
    skip_if(filter, BPF_JNE, MAJOR, device.major, 4);
    skip_if(filter, BPF_JNE, TYPE, device.type, 3);
    skip_if(filter, BPF_JSET, ACCESS, ALL & ~device.access, 2);
    decide(filter, 1);
}

/* systemd-nspawn also allows each device node that it is told to bind. */
static int allow_bound(struct filter *filter, char *const *arguments)
{
    for (; *arguments; arguments++) {
        const size_t name = strcspn(*arguments, "=");
        const int access = name == strlen("--bind") ? USE : READ;
        const char *option = access == USE ? "--bind" : "--bind-ro";
        const char *bound = (*arguments)[name] ? *arguments + name + 1 : arguments[1];
        if (name != strlen(option) || strncmp(*arguments, option, name) != 0 || !bound)
            continue;
        char path[PATH_MAX];
        struct stat info;
        snprintf(path, sizeof path, "%.*s", (int)strcspn(bound, ":"), bound);
        if (stat(path, &info) < 0 || !(S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)))
            continue;
        if (filter->count + DEVICE_STEPS + CLOSING_STEPS > MAX_STEPS) {
            errno = E2BIG;
            return complain("too many devices are bound");
        }
        allow(filter,
              (struct device){S_ISBLK(info.st_mode) ? BLOCK : CHARACTER,
                              (int32_t)major(info.st_rdev), (int32_t)minor(info.st_rdev), access});
    }
    return 0;
}

static int load_policy(char *const *arguments)
{
    static struct filter filter;
    static union bpf_attr request;
    read_request(&filter);
    for (size_t i = 0; i < sizeof standard_devices / sizeof *standard_devices; i++)
        allow(&filter, standard_devices[i]);
    if (allow_bound(&filter, arguments) < 0)
        return -1;
    decide(&filter, 0);
    request.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
    request.insns = (uintptr_t)filter.steps;
    request.insn_cnt = filter.count;
    request.license = (uintptr_t) "Apache-2.0";
    int policy = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request);
    return policy < 0 ? complain("cannot load the device policy") : policy;
}

/* Makes the cgroup beneath the caller's, whose limits therefore still hold, and opens it. */
static int create_scope(void)
{
    char own[1024];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return complain("/proc/self/cgroup");
    const int found = fscanf(groups, "0::%1023[^\n]", own);
    fclose(groups);
    if (found != 1) {
        errno = ENOTSUP;
        return complain("cgroup2 has to be the only hierarchy");
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/machine-%d.scope", own, getpid());
    int scope = mkdir(path, 0755) < 0 ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return scope < 0 ? complain(path) : scope;
}

static int enter_scope(int scope, int policy)
{
    static union bpf_attr request;
    request.target_fd = (uint32_t)scope;
    request.attach_bpf_fd = (uint32_t)policy;
    request.attach_type = BPF_CGROUP_DEVICE;
    request.attach_flags = BPF_F_ALLOW_MULTI;
    if (syscall(SYS_bpf, BPF_PROG_ATTACH, &request, sizeof request) < 0)
        return complain("cannot attach the device policy");
    int members = openat(scope, "cgroup.procs", O_WRONLY | O_CLOEXEC);
    if (members < 0 || write(members, "0", 1) < 0)
        return complain("cannot enter the cgroup");
    return close(members);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("nspawn-scope: name a program to run\n", stderr);
        return FAILED;
    }
    int policy = load_policy(argv + 1);
    int scope = policy < 0 ? -1 : create_scope();
    if (scope < 0 || enter_scope(scope, policy) < 0)
        return FAILED;
    execvp(argv[1], argv + 1);
    complain(argv[1]);
    return NOT_RUN;
}
