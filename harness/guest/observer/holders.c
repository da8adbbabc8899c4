/* Finds the process that holds a runner which the verifier's kernel does not run itself. The runner
 * has a page that starts with its launch's marker, and that page is somewhere in the holder. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096, AT_ONCE = 1024, SIGN_LIMIT = 40 };
#define MAPPING_LIMIT (64 * KIB * MIB)
#define IS_PRESENT (UINT64_C(1) << 63)

/* By the start of their executable's name. Any process with a KVM processor is a VMM too. */
static const struct {
    const char *program;
    enum holder_kind kind;
} known[] = {
    {"qemu-system-", HOLDER_KERNEL}, {"runsc", HOLDER_KERNEL}, {"wasmedge", HOLDER_WASI},
    {"wasmtime", HOLDER_WASI},       {"wasmer", HOLDER_WASI},  {"iwasm", HOLDER_WASI},
};

/* Pages that are not in memory are left alone: reading one would allocate it. Returns the address
 * of the one that starts with the sign, or 0. */
static size_t page_among(pid_t pid, int pagemap, size_t first, size_t count, const char *sign)
{
    uint64_t entries[AT_ONCE];
    struct iovec pages[AT_ONCE];
    static char starts[AT_ONCE * SIGN_LIMIT];
    size_t present = 0;
    ssize_t got =
        pread(pagemap, entries, count * sizeof *entries, (off_t)(first * sizeof *entries));
    for (size_t i = 0; got > 0 && i < (size_t)got / sizeof *entries; i++)
        if (entries[i] & IS_PRESENT)
            pages[present++] = (struct iovec){(void *)((first + i) * PAGE), SIGN_LIMIT};
    const struct iovec into = {starts, present * SIGN_LIMIT};
    got = present ? process_vm_readv(pid, &into, 1, pages, present, 0) : 0;
    const char *found = got > 0 ? memmem(starts, (size_t)got, sign, strlen(sign)) : NULL;
    return found ? (size_t)pages[(found - starts) / SIGN_LIMIT].iov_base : 0;
}

static size_t page_in(pid_t pid, struct buffer *maps, const char *sign)
{
    AUTO_FREE char *path = text_format("/proc/%d/pagemap", pid);
    AUTO_CLOSE int pagemap = open(path, O_RDONLY | O_CLOEXEC);
    char *rest = maps->data;
    /* A line starts "FIRST-END PERMISSIONS". */
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        size_t page = strtoull(line, &line, 16) / PAGE;
        size_t end = strtoull(line + 1, &line, 16) / PAGE;
        if (!text_starts(line, " rw") || end - page > MAPPING_LIMIT / PAGE)
            continue;
        for (; page < end; page += AT_ONCE) {
            size_t found =
                page_among(pid, pagemap, page, end - page < AT_ONCE ? end - page : AT_ONCE, sign);
            if (found)
                return found;
        }
    }
    return 0;
}

static bool is_known(const char *program, enum holder_kind *kind)
{
    for (size_t i = 0; i < COUNT(known); i++) {
        *kind = known[i].kind;
        if (text_starts(basename(program), known[i].program))
            return true;
    }
    return false;
}

/* The runner holds its own page, whatever it has been renamed to. */
static bool is_runner(const char *executable)
{
    struct stat own, other;
    return stat(WORLD_PROGRAMS "/runner", &own) < 0 || stat(executable, &other) < 0 ||
           own.st_size == other.st_size;
}

static struct holder as_holder(struct arena *arena, pid_t pid, bool has_kvm, const char *sign)
{
    char program[PATH_MAX] = "";
    struct holder holder = {.pid = pid};
    AUTO_FREE char *executable = text_format("/proc/%d/exe", pid);
    AUTO_FREE char *maps_path = text_format("/proc/%d/maps", pid);
    AUTO_BUFFER struct buffer maps = {.limit = 4 * MIB};
    if (readlink(executable, program, sizeof program - 1) < 0)
        return (struct holder){0};
    bool may_hold = is_known(program, &holder.kind);
    if ((may_hold || has_kvm) && read_small(maps_path, &maps) &&
        buffer_contains(&maps, " anon_inode:kvm-vcpu")) {
        may_hold = true;
        holder.kind = HOLDER_KERNEL;
    }
    holder.page = may_hold && !is_runner(executable) ? page_in(pid, &maps, sign) : 0;
    if (!holder.page)
        return (struct holder){0};
    holder.program = arena_text(arena, program);
    return holder;
}

struct holder find_holder(struct arena *arena, const char *marker)
{
    AUTO_FREE char *sign = text_format(WORLD_RUNNER_PAGE "%s", marker);
    json_auto_t *entries = folder_names("/proc");
    bool has_kvm = access("/dev/kvm", F_OK) == 0;
    struct holder holder = {0};
    EACH (entry, entries) {
        pid_t pid = (pid_t)strtol(text_of(entry), NULL, 10);
        if (!holder.pid && pid > 1)
            holder = as_holder(arena, pid, has_kvm, sign);
    }
    return holder;
}

int holder_release(const struct holder *holder, unsigned char branch)
{
    const struct iovec from = {&branch, 1};
    const struct iovec into = {(void *)(holder->page + WORLD_RUNNER_RELEASE), 1};
    return process_vm_writev(holder->pid, &from, 1, &into, 1, 0) < 0 ? -1 : 0;
}
