#include "harness/cli/verb.h"

#include "common/catalogue/catalogue.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/vm/vm.h"
#include "harness/workers/pool.h"

#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum health { FINE, NOTE, PROBLEM };
enum { SPACE_NEEDED_GIB = 5 };

struct visit {
    bool healthy;
};

PRINTF_LIKE(4)
static void report(struct visit *visit, enum health health, const char *subject, const char *format,
                   ...)
{
    static const char *const words[] = {"ok", "note", "PROBLEM"};
    static const enum style styles[] = {GREEN, YELLOW, RED};
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    print_cell(stdout, styles[health], 9, words[health]);
    print_cell(stdout, BOLD, 20, subject);
    print_cell(stdout, PLAIN, 0, text);
    putchar('\n');
    visit->healthy &= health != PROBLEM;
}

static void check_program(struct visit *visit, const char *program, const char *package)
{
    static const char *const folders[] = {"/usr/local/bin",   "/usr/bin",     "/bin", "/usr/sbin",
                                          "/usr/lib/libvirt", "/usr/libexec", "/sbin"};
    for (size_t i = 0; i < COUNT(folders); i++) {
        AUTO_FREE char *path = text_format("%s/%s", folders[i], program);
        if (access(path, X_OK) == 0) {
            report(visit, FINE, program, "%s", path);
            return;
        }
    }
    report(visit, PROBLEM, program, "not found; install the package %s", package);
}

static bool has_subordinate_ids(const char *path, const char *user)
{
    struct error ignored;
    AUTO_BUFFER struct buffer lines = {.limit = 16 * MIB};
    AUTO_FREE char *by_name = text_format("\n%s:", user);
    AUTO_FREE char *by_number = text_format("\n%d:", getuid());
    buffer_append(&lines, "\n", 1);
    file_read(path, &lines, &ignored);
    return buffer_contains(&lines, by_name) || buffer_contains(&lines, by_number);
}

/* A plain user builds the image in a user namespace. */
static void check_plain_user(struct visit *visit)
{
    const struct passwd *user = getpwuid(getuid());
    const char *name = user ? user->pw_name : "USER";
    check_program(visit, "newuidmap", "uidmap");
    if (has_subordinate_ids("/etc/subuid", name) && has_subordinate_ids("/etc/subgid", name))
        report(visit, FINE, "subordinate ids", "%s has them", name);
    else
        report(visit, PROBLEM, "subordinate ids",
               "building the image needs them: sudo usermod --add-subuids 1000000-1065535 "
               "--add-subgids 1000000-1065535 %s",
               name);

    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(unshare(CLONE_NEWUSER) < 0);
    waitpid(child, &status, 0);
    report(visit, status ? PROBLEM : FINE, "user namespaces", "%s",
           status ? "switched off, and building the image needs them; allow them, or run as root"
                  : "allowed");
}

static void check_hypervisor(struct visit *visit, const struct cache *cache)
{
    struct error err = {0};
    AUTO_ARENA struct arena arena = {0};
    struct pool *pool = pool_new((struct pool_terms){.cache = cache}, (struct capacity){.jobs = 1});
    signal(SIGPIPE, SIG_IGN);
    const struct job_result *asked = pool_ask(&arena, pool, &(struct job){.kind = JOB_FACTS}, &err);
    pool_free(pool);
    if (!asked || !asked->facts) {
        report(visit, PROBLEM, "libvirt", "%s; it needs the package libvirt-daemon-driver-qemu",
               asked ? asked->ending.detail : err.text);
        return;
    }
    const struct hypervisor_facts *facts = asked->facts;
    report(visit, FINE, "libvirt", "%s, embedded, with QEMU %s", facts->libvirt, facts->qemu);
    if (facts->kvm_problem)
        report(visit, NOTE, "KVM", "%s; software emulation works, more slowly", facts->kvm_problem);
    else
        report(visit, FINE, "KVM",
               "/dev/kvm opens; it is used once a guest was saved and restored under it");
}

static void check_cache(struct visit *visit, const struct cache *cache)
{
    struct statvfs system = {0};
    statvfs(cache->store, &system);
    unsigned long long free_gib = (unsigned long long)system.f_bavail * system.f_frsize >> 30;
    json_auto_t *entries = cache_list(cache);
    bool built = find_by(entries, "kind", "base");
    report(visit,
           free_gib >= SPACE_NEEDED_GIB ? FINE
           : built                      ? NOTE
                                        : PROBLEM,
           "cache", "%s, %llu GiB free (images take about %d)", cache->root, free_gib,
           SPACE_NEEDED_GIB);
    report(visit, built ? FINE : NOTE, "image", "%s",
           built ? "built" : "not built yet; the first run does that, or `sandsieve image build`");
}

static int run(const struct request *request, struct error *err)
{
    static const char *const programs[][2] = {
        {QEMU_PROGRAM, "qemu-system-x86"},
        {"qemu-img", "qemu-utils"},
        {"mmdebstrap", "mmdebstrap"},
        {"fakeroot", "fakeroot"},
        {"mke2fs", "e2fsprogs"},
        {"setpriv", "util-linux"},
        {"libvirt_iohelper", "libvirt-daemon"},
    };
    (void)request;
    struct visit visit = {true};
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_CACHE struct cache cache = {0};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        report(&visit, PROBLEM, "suite", "%s", err->text);
    else
        report(&visit, FINE, "suite", "%zu profiles and %zu payloads in %s",
               catalogue.profiles.count, catalogue.payloads.count, catalogue.folder);
    for (size_t i = 0; i < COUNT(programs); i++)
        check_program(&visit, programs[i][0], programs[i][1]);
    if (geteuid() != 0)
        check_plain_user(&visit);
    if (cache_open(&cache, err) < 0) {
        report(&visit, PROBLEM, "cache", "%s", err->text);
    } else {
        check_hypervisor(&visit, &cache);
        check_cache(&visit, &cache);
    }
    return visit.healthy ? EXIT_OK : EXIT_BROKEN;
}

const struct verb doctor_verb = {
    .name = "doctor",
    .operands = "",
    .summary = "Check that this machine can build and run test VMs.",
    .run = run,
};
