#include "harness/vm/internal.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct vm {
    virDomainPtr domain;
    struct hypervisor *hypervisor;
    char *disk, *memory; /* the state's files, as named in the store */
    int channel;
    int qemu; /* from open_process, or -1 */
    struct pump *channel_pump, *console_pump;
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
    fail_libvirt(err, "open the verifier's console and channel");
    virStreamFree(stream);
    return NULL;
}

static int open_streams(struct vm *vm, struct error *err)
{
    int ends[2];
    if (!vm->hypervisor->console) {
        virStreamPtr console = open_stream(vm, NULL, err);
        if (!console)
            return -1;
        vm->console_pump = pump_start(console, -1);
    }
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail_errno(err, "cannot open the verifier's channel");
    vm->channel = ends[0];
    virStreamPtr channel = open_stream(vm, WORLD_PORT_NAME, err);
    if (channel)
        vm->channel_pump = pump_start(channel, ends[1]);
    else
        close(ends[1]);
    return channel ? 0 : -1;
}

static void close_streams(struct vm *vm)
{
    pump_stop(vm->channel_pump);
    pump_stop(vm->console_pump);
    vm->channel_pump = vm->console_pump = NULL;
    close_fd(&vm->channel);
}

static int create(struct vm *vm, const char *xml, struct error *err)
{
    vm->domain = virDomainCreateXML(vm->hypervisor->connection, xml,
                                    VIR_DOMAIN_START_PAUSED | vm->hypervisor->backend->boot_flags);
    return vm->domain ? 0 : fail_libvirt(err, "start the verifier");
}

static int restore(struct vm *vm, const char *xml, struct error *err)
{
    struct hypervisor *hypervisor = vm->hypervisor;
    AUTO_FREE char *memory = hypervisor->backend->provide_memory(hypervisor, vm->memory, err);
    if (!memory)
        return -1;
    if (virDomainRestoreFlags(hypervisor->connection, memory, xml, VIR_DOMAIN_SAVE_PAUSED) == 0)
        vm->domain = virDomainLookupByName(hypervisor->connection, hypervisor->name);
    return vm->domain ? 0 : fail_libvirt(err, "restore the verifier");
}

/* libvirt sleeps for a fifth of a second after signalling a VM's process, unless that has gone. It
 * also does so when the monitor closes, so the wrapper has to go before QEMU does. */
static void end_qemu(int qemu)
{
    for (int ms = 0; ms < 200 && syscall(SYS_pidfd_send_signal, qemu, SIGKILL, NULL, 0) == 0; ms++)
        usleep(1000);
}

/* Takes over `path`. */
static int add_path(json_t *paths, char *path)
{
    AUTO_FREE char *owned = path;
    return owned ? json_array_append_new(paths, make_text(owned)) : -1;
}

static char *provide(struct hypervisor *hypervisor, const char *entry, const char *file,
                     struct error *err)
{
    AUTO_FREE char *name = text_format("%s/%s", entry, file);
    return hypervisor->backend->provide(hypervisor, name, err);
}

/* The machine's files, as domain_xml takes them. */
static json_t *lay_out(const struct vm *vm, const json_t *machine, bool saved, struct error *err)
{
    static const char *const base[] = {"kernel", "initrd", "root.qcow2"};
    struct hypervisor *hypervisor = vm->hypervisor;
    const struct backend *backend = hypervisor->backend;
    json_auto_t *files = pack_value("{s:[], s:[]}", "layers", "disks");
    for (size_t i = 0; i < COUNT(base); i++) {
        AUTO_FREE char *path = provide(hypervisor, get_text(machine, "base"), base[i], err);
        if (!path)
            return NULL;
        put_text(files, base[i], path);
    }
    EACH (layer, get_member(machine, "layers"))
        if (add_path(get_member(files, "layers"),
                     provide(hypervisor, text_of(layer), "layer.qcow2", err)) < 0)
            return NULL;
    const char *written = get_member(machine, "state") && !saved ? vm->disk : NULL;
    if (add_path(get_member(files, "disks"), backend->new_disk(hypervisor, written, err)) < 0 ||
        (saved &&
         add_path(get_member(files, "disks"), backend->provide(hypervisor, vm->disk, err)) < 0))
        return NULL;
    return json_incref(files);
}

static int start(struct vm *vm, const json_t *machine, bool saved, struct error *err)
{
    const struct hypervisor *hypervisor = vm->hypervisor;
    json_auto_t *files = lay_out(vm, machine, saved, err);
    if (!files)
        return -1;
    AUTO_FREE char *xml = domain_xml(hypervisor, machine, files);
    if (watch_for_panics(hypervisor, err) < 0 || (saved ? restore : create)(vm, xml, err) < 0 ||
        open_streams(vm, err) < 0)
        return -1;
    if (hypervisor->backend->open_process)
        vm->qemu = hypervisor->backend->open_process(hypervisor);
    return virDomainResume(vm->domain) < 0 ? fail_libvirt(err, "run the verifier") : 0;
}

static struct vm *vm_new(struct hypervisor *hypervisor, const json_t *machine, bool saved,
                         struct error *err)
{
    struct vm *vm = must(calloc(1, sizeof *vm));
    vm->hypervisor = hypervisor;
    vm->channel = vm->qemu = -1;
    vm->disk = text_format("%s/disk.qcow2", get_text(machine, "state"));
    vm->memory = text_format("%s/memory", get_text(machine, "state"));
    if (start(vm, machine, saved, err) == 0)
        return vm;
    vm_free(vm);
    return NULL;
}

struct vm *vm_boot(struct hypervisor *hypervisor, const json_t *machine, struct error *err)
{
    return vm_new(hypervisor, machine, false, err);
}

struct vm *vm_restore(struct hypervisor *hypervisor, const json_t *machine, struct error *err)
{
    return vm_new(hypervisor, machine, true, err);
}

int vm_save(struct vm *vm, const json_t *machine, struct error *err)
{
    const struct backend *backend = vm->hypervisor->backend;
    AUTO_FREE char *memory = backend->new_memory(vm->hypervisor, vm->memory, err);
    if (!memory)
        return -1;
    if (virDomainSuspend(vm->domain) < 0 || virDomainSave(vm->domain, memory) < 0)
        return fail_libvirt(err, "save the verifier");
    if (backend->keep && backend->keep(vm->hypervisor, vm->disk, vm->memory, err) < 0)
        return -1;
    return disk_compress(vm->hypervisor->store, machine, err);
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
    free(vm->disk);
    free(vm->memory);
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
