/* The suite's own Landlock launcher. Landlock is a kernel interface with no command of its own.
 *   landlock [--read PATH] [--write PATH] [--deny-tcp] [--connect PORT] [--bind PORT]
 *            [--scope-signals] [--scope-abstract] PROGRAM [ARGUMENT...]
 * Every file access that no --read or --write grants is denied. If the kernel cannot enforce all
 * that is asked, the program is not run. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Version 6 of the kernel's interface, which the build machine's headers may predate. */
enum {
    FS_EXECUTE = 1 << 0,
    FS_WRITE_FILE = 1 << 1,
    FS_READ_FILE = 1 << 2,
    FS_READ_DIR = 1 << 3,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_ALL = (1 << 16) - 1,
    FS_READ = FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
    FS_FOR_FILES = FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV,
};
enum { TCP_BIND = 1 << 0, TCP_CONNECT = 1 << 1 };
enum { SCOPE_ABSTRACT = 1 << 0, SCOPE_SIGNALS = 1 << 1 };
enum { RULE_PATH = 1, RULE_PORT = 2 };

struct ruleset {
    uint64_t files, network, scopes;
};
struct __attribute__((packed)) path_rule {
    uint64_t access;
    int32_t fd;
};
struct port_rule {
    uint64_t access, port;
};

enum { FAILED = 125, NOT_RUN = 127 };

static const struct option options[] = {
    {"read", required_argument, NULL, 'r'},     {"write", required_argument, NULL, 'w'},
    {"connect", required_argument, NULL, 'c'},  {"bind", required_argument, NULL, 'b'},
    {"deny-tcp", no_argument, NULL, 't'},       {"scope-signals", no_argument, NULL, 's'},
    {"scope-abstract", no_argument, NULL, 'a'}, {NULL, 0, NULL, 0},
};

static int complain(const char *what)
{
    fprintf(stderr, "landlock: %s: %s\n", what, strerror(errno));
    return -1;
}

static int allow_path(int ruleset, const char *path, uint64_t access)
{
    struct stat info;
    struct path_rule rule = {.fd = open(path, O_PATH | O_CLOEXEC)};
    if (rule.fd < 0 || fstat(rule.fd, &info) < 0)
        return complain(path);
    rule.access = S_ISDIR(info.st_mode) ? access : access & FS_FOR_FILES;
    if (syscall(SYS_landlock_add_rule, ruleset, RULE_PATH, &rule, 0) < 0)
        return complain(path);
    return close(rule.fd);
}

static int allow_port(int ruleset, const char *port, uint64_t access)
{
    char *end = NULL;
    const struct port_rule rule = {access, strtoull(port, &end, 10)};
    errno = EINVAL;
    if (end == port || *end || syscall(SYS_landlock_add_rule, ruleset, RULE_PORT, &rule, 0) < 0)
        return complain(port);
    return 0;
}

/* The first pass over the options: what is denied unless a rule allows it. */
static int create_ruleset(int argc, char **argv)
{
    struct ruleset denied = {.files = FS_ALL};
    for (int option; (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (option == '?')
            return -1;
        if (option == 't' || option == 'c' || option == 'b')
            denied.network = TCP_BIND | TCP_CONNECT;
        if (option == 's' || option == 'a')
            denied.scopes |= option == 's' ? SCOPE_SIGNALS : SCOPE_ABSTRACT;
    }
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &denied, sizeof denied, 0);
    return ruleset < 0 ? complain("cannot create a ruleset (Linux 6.12 is needed)") : ruleset;
}

static int add_rules(int ruleset, int argc, char **argv)
{
    int outcome = 0;
    optind = 0;
    for (int option; !outcome && (option = getopt_long(argc, argv, "+", options, NULL)) != -1;) {
        if (option == 'r' || option == 'w')
            outcome = allow_path(ruleset, optarg, option == 'r' ? FS_READ : FS_ALL);
        if (option == 'c' || option == 'b')
            outcome = allow_port(ruleset, optarg, option == 'c' ? TCP_CONNECT : TCP_BIND);
    }
    return outcome;
}

int main(int argc, char **argv)
{
    int ruleset = create_ruleset(argc, argv);
    if (ruleset < 0 || add_rules(ruleset, argc, argv) < 0)
        return FAILED;
    if (optind == argc) {
        fputs("landlock: name a program to run\n", stderr);
        return FAILED;
    }
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        syscall(SYS_landlock_restrict_self, ruleset, 0) < 0) {
        complain("cannot enforce the ruleset");
        return FAILED;
    }
    execvp(argv[optind], argv + optind);
    complain(argv[optind]);
    return NOT_RUN;
}
