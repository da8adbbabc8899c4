#include "harness/vm/internal.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DISK "disk.qcow2"
#define MEMORY "memory"

struct vm {
    virDomainPtr domain;
    struct hypervisor *hypervisor;
    const struct machine *machine;
    const char *saves_to;
    struct arena arena;
    int channel;
    int qemu; /* from open_process, or -1 */
    struct pump *channel_pump, *console_pump, *side_pump;
};

/* A process runs one VM at a time. Events of an earlier one can still arrive, hence the id, and a
 * daemon reports those of everybody else's too. */
static atomic_uint panicked_id;

static int on_lifecycle(virConnectPtr connection, virDomainPtr domain, int event, int detail,
                        void *name)
{
    (void)connection;
    if (event == VIR_DOMAIN_EVENT_CRASHED && detail == VIR_DOMAIN_EVENT_CRASHED_PANICKED &&
        text_equal(virDomainGetName(domain), name))
        atomic_store(&panicked_id, virDomainGetID(domain));
    return 0;
}

static int watch_for_panics(const struct hypervisor *hypervisor, struct error *err)
{
    static bool watching;
    if (!watching && virConnectDomainEventRegister(hypervisor->connection, on_lifecycle,
                                                   hypervisor->name, NULL) < 0)
        return fail_libvirt(err, "watch for kernel panics");
    watching = true;
    return 0;
}

enum vm_fate vm_fate(const struct vm *vm)
{
    int state = VIR_DOMAIN_SHUTOFF;
    if (atomic_load(&panicked_id) == virDomainGetID(vm->domain))
        return VM_PANICKED;
    virDomainGetState(vm->domain, &state, NULL, 0);
    return state == VIR_DOMAIN_SHUTOFF ? VM_STOPPED : VM_RUNNING;
}

/* `channel` is null for the console. */
static virStreamPtr open_stream(const struct vm *vm, const char *channel, struct error *err)
{
    virStreamPtr stream = must(virStreamNew(virDomainGetConnect(vm->domain), VIR_STREAM_NONBLOCK));
    if ((channel ? virDomainOpenChannel : virDomainOpenConsole)(vm->domain, channel, stream, 0) ==
        0)
        return stream;
    fail_libvirt(err, "open the test VM's console and channel");
    virStreamFree(stream);
    return NULL;
}

/* Returns a socket that carries the channel's bytes, or -1. */
static int connect_channel(const struct vm *vm, const char *name, struct pump **pump,
                           struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot open the test VM's channel");
    virStreamPtr stream = open_stream(vm, name, err);
    if (stream) {
        *pump = pump_start(stream, ends[1]);
        return ends[0];
    }
    close(ends[0]);
    close(ends[1]);
    return -1;
}

static int open_streams(struct vm *vm, struct error *err)
{
    if (!vm->hypervisor->console) {
        virStreamPtr console = open_stream(vm, NULL, err);
        if (!console)
            return -1;
        vm->console_pump = pump_start(console, -1);
    }
    vm->channel = connect_channel(vm, WORLD_PORT_NAME, &vm->channel_pump, err);
    return vm->channel < 0 ? -1 : 0;
}

void vm_disconnect_side(struct vm *vm)
{
    pump_stop(vm->side_pump);
    vm->side_pump = NULL;
}

int vm_connect_side(struct vm *vm, struct error *err)
{
    vm_disconnect_side(vm);
    return connect_channel(vm, WORLD_SIDE_PORT_NAME, &vm->side_pump, err);
}

static void close_streams(struct vm *vm)
{
    vm_disconnect_side(vm);
    pump_stop(vm->channel_pump);
    pump_stop(vm->console_pump);
    vm->channel_pump = vm->console_pump = NULL;
    close_fd(&vm->channel);
}

static const char *file_in(struct vm *vm, const char *entry, const char *file)
{
    return arena_format(&vm->arena, "%s/%s", entry, file);
}

static int create(struct vm *vm, const char *xml, struct error *err)
{
    vm->domain = virDomainCreateXML(vm->hypervisor->connection, xml,
                                    VIR_DOMAIN_START_PAUSED | vm->hypervisor->backend->boot_flags);
    return vm->domain ? 0 : fail_libvirt(err, "start the test VM");
}

static int restore(struct vm *vm, const char *xml, struct error *err)
{
    struct hypervisor *hypervisor = vm->hypervisor;
    const struct texts states = vm->machine->states;
    AUTO_FREE char *memory = hypervisor->backend->provide_memory(
        hypervisor, file_in(vm, states.items[states.count - 1], MEMORY), err);
    if (!memory)
        return -1;
    if (virDomainRestoreFlags(hypervisor->connection, memory, xml, VIR_DOMAIN_SAVE_PAUSED) == 0)
        vm->domain = virDomainLookupByName(hypervisor->connection, hypervisor->name);
    return vm->domain ? 0 : fail_libvirt(err, "restore the test VM");
}

/* libvirt sleeps for a fifth of a second after signalling a VM's process, unless that has gone. It
 * also does so when the monitor closes, so the wrapper has to go before QEMU does. */
static void end_qemu(int qemu)
{
    for (int ms = 0; ms < 200 && syscall(SYS_pidfd_send_signal, qemu, SIGKILL, NULL, 0) == 0; ms++)
        usleep(1000);
}

static const char *provide(struct vm *vm, const char *name, struct error *err)
{
    return arena_adopt(&vm->arena, vm->hypervisor->backend->provide(vm->hypervisor, name, err));
}

static int add_path(struct vm *vm, struct texts *paths, const char *path)
{
    APPEND(&vm->arena, *paths, path);
    return path ? 0 : -1;
}

static int lay_out(struct vm *vm, struct machine_files *files, struct error *err)
{
    const struct machine *machine = vm->machine;
    if (!(files->kernel = provide(vm, file_in(vm, machine->base, "kernel"), err)) ||
        !(files->initrd = provide(vm, file_in(vm, machine->base, "initrd"), err)) ||
        !(files->root = provide(vm, file_in(vm, machine->base, "root.qcow2"), err)))
        return -1;
    FOR_EACH (layer, machine->layers) {
        bool is_cargo = machine->cargo && layer_at + 1 == machine->layers.count;
        const char *name = is_cargo ? machine->cargo : file_in(vm, layer, "layer.qcow2");
        if (add_path(vm, &files->layers, provide(vm, name, err)) < 0)
            return -1;
    }
    char *own = vm->hypervisor->backend->new_disk(
        vm->hypervisor, vm->saves_to ? file_in(vm, vm->saves_to, DISK) : NULL, err);
    if (add_path(vm, &files->disks, arena_adopt(&vm->arena, own)) < 0)
        return -1;
    for (size_t at = machine->states.count; at-- > 0;)
        if (add_path(vm, &files->disks,
                     provide(vm, file_in(vm, machine->states.items[at], DISK), err)) < 0)
            return -1;
    return 0;
}

static int start(struct vm *vm, struct error *err)
{
    const struct hypervisor *hypervisor = vm->hypervisor;
    struct machine_files files = {0};
    if (lay_out(vm, &files, err) < 0)
        return -1;
    AUTO_FREE char *xml = domain_xml(hypervisor, vm->machine, &files);
    if (watch_for_panics(hypervisor, err) < 0 ||
        (vm->machine->states.count ? restore : create)(vm, xml, err) < 0 ||
        open_streams(vm, err) < 0)
        return -1;
    if (hypervisor->backend->open_process)
        vm->qemu = hypervisor->backend->open_process(hypervisor);
    return virDomainResume(vm->domain) < 0 ? fail_libvirt(err, "run the test VM") : 0;
}

struct vm *vm_start(struct hypervisor *hypervisor, const struct machine *machine,
                    const char *saves_to, struct error *err)
{
    struct vm *vm = must(malloc(sizeof *vm));
    *vm = (struct vm){.hypervisor = hypervisor,
                      .machine = machine,
                      .saves_to = saves_to,
                      .channel = -1,
                      .qemu = -1};
    if (start(vm, err) == 0)
        return vm;
    vm_free(vm);
    return NULL;
}

int vm_save(struct vm *vm, bool compresses, struct error *err)
{
    struct hypervisor *hypervisor = vm->hypervisor;
    const struct backend *backend = hypervisor->backend;
    const char *name = file_in(vm, vm->saves_to, MEMORY);
    AUTO_FREE char *memory = backend->new_memory(hypervisor, name, err);
    if (!memory)
        return -1;
    if (virDomainSuspend(vm->domain) < 0 || virDomainSave(vm->domain, memory) < 0)
        return fail_libvirt(err, "save the test VM");
    if (backend->keep && backend->keep(hypervisor, file_in(vm, vm->saves_to, DISK), name, err) < 0)
        return -1;
    return compresses ? disk_compress(hypervisor->store, vm->machine, vm->saves_to, err) : 0;
}

void vm_free(struct vm *vm)
{
    if (!vm)
        return;
    close_streams(vm);
    end_qemu(vm->qemu);
    close_fd(&vm->qemu);
    if (vm->domain) {
        virDomainDestroy(vm->domain);
        virDomainFree(vm->domain);
    }
    vm->hypervisor->backend->discard(vm->hypervisor);
    arena_free(&vm->arena);
    free(vm);
}

int vm_channel(const struct vm *vm)
{
    return vm->channel;
}

void vm_console(struct vm *vm, struct buffer *out)
{
    struct error too_long;
    if (vm->console_pump)
        pump_copy(vm->console_pump, out);
    else
        file_read(vm->hypervisor->console, out, &too_long);
}
