/* libvirt's embedded driver: no daemon, and QEMU uses the image store's files where they are. */
#include "harness/vm/internal.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THROWAWAY "throwaway.qcow2"
/* libvirt spends half a second on getting to know each emulator, the one that a saved state names
 * too. Without a folder, the name is the same in every root, and is found there. */
#define WRAPPER "sandsieve-qemu"

static int write_in(const char *root, const char *name, const char *text, mode_t mode,
                    struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s", root, name);
    return file_write(path, text, strlen(text), mode, err);
}

/* libvirt detaches this wrapper, which makes it a child of the worker's supervisor. The kernel
 * kills the wrapper if even the supervisor is killed, and QEMU if the wrapper is. A shell stays
 * between them so that the process which libvirt knows can end at once: see vm.c. */
#define WITH_PARENT "setpriv --pdeathsig KILL "
static const char wrapper[] =
    "#!/bin/sh\nexec " WITH_PARENT "sh -c '" WITH_PARENT QEMU_PROGRAM " \"$@\"; exit' sh \"$@\"\n";

static int configure(const char *root, struct error *err)
{
    AUTO_FREE char *etc = text_format("%s/etc", root);
    if (folder_make(etc, 0700, err) < 0 ||
        write_in(etc, "qemu.conf", "stdio_handler = \"file\"\nseccomp_sandbox = 1\nmax_core = 0\n",
                 0600, err) < 0)
        return -1;
    AUTO_FREE char *path = text_format("%s:%s", getenv("PATH"), root);
    if (chdir(root) < 0 || setenv("PATH", path, 1) < 0)
        return fail_errno(err, "cannot enter %s", root);
    return write_in(root, WRAPPER, wrapper, 0700, err);
}

static const char *qemu_version(struct arena *arena)
{
    char line[200] = "";
    FILE *output = popen(QEMU_PROGRAM " --version 2>/dev/null", "re"); // NOLINT(cert-env33-c)
    if (output && fgets(line, sizeof line, output))
        line[strcspn(line, "\n")] = '\0';
    if (output)
        pclose(output);
    const char *number = strpbrk(line, "0123456789");
    return arena_text(arena, number ? number : "");
}

static void describe(struct arena *arena, const struct hypervisor *hypervisor,
                     struct hypervisor_facts *facts)
{
    (void)hypervisor;
    facts->machine = EMULATED_CPU " " KERNEL_ARGUMENTS;
    facts->qemu = qemu_version(arena);
    AUTO_CLOSE int kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
    if (kvm < 0)
        facts->kvm_problem =
            arena_format(arena, "user %d cannot open /dev/kvm: %s", getuid(), strerror(errno));
}

static char *in_store(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    (void)err;
    return text_format("%s/%s", hypervisor->store, name);
}

static char *new_disk(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    AUTO_FREE char *path =
        name ? in_store(hypervisor, name, err) : text_format("%s/" THROWAWAY, hypervisor->root);
    return disk_create(path, err) < 0 ? NULL : text_copy(path);
}

static void discard(struct hypervisor *hypervisor)
{
    AUTO_FREE char *path = text_format("%s/" THROWAWAY, hypervisor->root);
    unlink(path);
    unlink(hypervisor->console);
}

/* This is the wrapper's process. Its id is read before the guest has run. */
static int open_process(const struct hypervisor *hypervisor)
{
    struct error unknown;
    AUTO_BUFFER struct buffer pid = {.limit = 32};
    AUTO_FREE char *path = text_format("%s/run/qemu/%s.pid", hypervisor->root, hypervisor->name);
    if (file_read(path, &pid, &unknown) < 0)
        return -1;
    return (int)syscall(SYS_pidfd_open, strtol(buffer_text(&pid), NULL, 10), 0);
}

static const struct backend embedded = {
    .describe = describe,
    .provide = in_store,
    .provide_memory = in_store,
    .new_disk = new_disk,
    .new_memory = in_store,
    .discard = discard,
    .open_process = open_process,
};

struct hypervisor *hypervisor_open(const char *root, int store, struct error *err)
{
    AUTO_FREE char *log = text_format("4:file:%s/libvirt.log", root);
    AUTO_FREE char *uri = text_format("qemu:///embed?root=%s", root);
    setenv("LIBVIRT_LOG_OUTPUTS", log, 1);
    if (configure(root, err) < 0)
        return NULL;
    virConnectPtr connection = libvirt_connect(uri);
    if (!connection) {
        fail_libvirt(err, "start libvirt's QEMU driver (see `sandsieve doctor`)");
        return NULL;
    }
    struct hypervisor *hypervisor = must(malloc(sizeof *hypervisor));
    /* Through the descriptor, QEMU needs no right to the folders above the store, such as /root. */
    *hypervisor = (struct hypervisor){.backend = &embedded,
                                      .connection = connection,
                                      .name = text_copy("sandsieve"),
                                      .uuid = text_copy("5a4d51e7-e000-4000-8000-000000000001"),
                                      .emulator = text_copy(WRAPPER),
                                      .console = text_format("%s/console", root),
                                      .store = text_format("/proc/%d/fd/%d", getpid(), store),
                                      .root = text_copy(root)};
    return hypervisor;
}
