/* The verifier's domain XML. It has no network device, no shared folder and no host device. */
#include "harness/vm/internal.h"

#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/vm/xml.h"

/* The chain is spelled out, so that libvirt never probes a disk that the guest has written. */
static void write_root_disk(xmlTextWriterPtr xml, const struct machine_files *files)
{
    BEGIN(xml, "disk", "type", "file", "device", "disk");
    EMPTY(xml, "driver", "name", "qemu", "type", "qcow2", "cache", "unsafe", "discard", "unmap");
    EMPTY(xml, "target", "dev", "vda", "bus", "virtio");
    FOR_EACH (disk, files->disks) {
        EMPTY(xml, "source", "file", disk);
        BEGIN(xml, "backingStore", "type", "file");
        EMPTY(xml, "format", "type", "qcow2");
    }
    EMPTY(xml, "source", "file", files->root);
    EMPTY(xml, "backingStore", NULL);
    for (size_t i = 0; i <= files->disks.count; i++)
        END(xml);
}

static void write_layer_disks(xmlTextWriterPtr xml, struct texts layers, bool has_cargo)
{
    FOR_EACH (layer, layers) {
        bool is_cargo = has_cargo && layer_at + 1 == layers.count;
        const char device[] = {'v', 'd', (char)('b' + layer_at), '\0'};
        BEGIN(xml, "disk", "type", "file", "device", "disk");
        EMPTY(xml, "driver", "name", "qemu", "type", is_cargo ? "raw" : "qcow2");
        EMPTY(xml, "source", "file", layer);
        EMPTY(xml, "backingStore", NULL);
        EMPTY(xml, "target", "dev", device, "bus", "virtio");
        EMPTY(xml, "readonly", NULL);
        END(xml);
    }
}

static void write_channel(xmlTextWriterPtr xml, const struct hypervisor *hypervisor,
                          const char *name)
{
    AUTO_FREE char *path = hypervisor->root ? text_format("%s/%s", hypervisor->root, name) : NULL;
    BEGIN(xml, "channel", "type", "unix");
    if (path)
        EMPTY(xml, "source", "mode", "bind", "path", path);
    EMPTY(xml, "target", "type", "virtio", "name", name);
    END(xml);
}

/* The console goes to a file where it can, so that none of it is still in transit when a panic is
 * reported. */
static void write_ports(xmlTextWriterPtr xml, const struct hypervisor *hypervisor)
{
    BEGIN(xml, "serial", "type", hypervisor->console ? "file" : "pty");
    if (hypervisor->console)
        EMPTY(xml, "source", "path", hypervisor->console);
    END(xml);
    write_channel(xml, hypervisor, WORLD_PORT_NAME);
    write_channel(xml, hypervisor, WORLD_SIDE_PORT_NAME);
    EMPTY(xml, "panic", "model", "isa");
    EMPTY(xml, "controller", "type", "usb", "model", "none");
    EMPTY(xml, "memballoon", "model", "none");
}

/* QEMU emulates AMD's virtualisation alone. The other features are those of EMULATED_CPU. */
static void write_nesting_cpu(xmlTextWriterPtr xml)
{
    static const char *const features[] = {"svm", "npt", "ssse3", "sse4.1", "sse4.2", "popcnt"};
    BEGIN(xml, "cpu", "mode", "custom", "check", "none");
    TEXT(xml, "model", "qemu64");
    for (size_t i = 0; i < COUNT(features); i++)
        EMPTY(xml, "feature", "policy", "require", "name", features[i]);
    END(xml);
}

/* Nested virtualisation is more of the host's kernel to attack, so only a VM that needs it has it.
 */
static void write_host_cpu(xmlTextWriterPtr xml, bool nested)
{
    BEGIN(xml, "cpu", "mode", "host-passthrough");
    if (!nested) {
        EMPTY(xml, "feature", "policy", "disable", "name", "vmx");
        EMPTY(xml, "feature", "policy", "disable", "name", "svm");
    }
    END(xml);
}

/* Emulated processors that work at once mostly wait for each other. So programs may use all of
 * them, and the kernel moves none off the first. */
static void write_kernel_arguments(xmlTextWriterPtr xml, const struct machine *machine)
{
    if (machine->accelerator == ACCELERATOR_KVM || machine->cpus == 1)
        TEXT(xml, "cmdline", KERNEL_ARGUMENTS);
    else
        TEXT(xml, "cmdline", KERNEL_ARGUMENTS " isolcpus=1-N systemd.cpu_affinity=0-%lld",
             machine->cpus - 1);
}

static void write_system(xmlTextWriterPtr xml, const struct machine *machine,
                         const struct machine_files *files)
{
    TEXT(xml, "memory", "%lld", machine->memory_mib * 1024);
    TEXT(xml, "vcpu", "%lld", machine->cpus);
    BEGIN(xml, "os", NULL);
    BEGIN(xml, "type", "arch", "x86_64", "machine", "pc");
    xmlTextWriterWriteString(xml, BAD_CAST "hvm");
    END(xml);
    TEXT(xml, "kernel", "%s", files->kernel);
    TEXT(xml, "initrd", "%s", files->initrd);
    write_kernel_arguments(xml, machine);
    END(xml);
    BEGIN(xml, "features", NULL);
    EMPTY(xml, "acpi", NULL);
    EMPTY(xml, "apic", NULL);
    END(xml);
    if (machine->accelerator == ACCELERATOR_KVM) {
        write_host_cpu(xml, machine->nested);
    } else if (machine->nested) {
        write_nesting_cpu(xml);
    } else {
        BEGIN(xml, "cpu", "mode", "custom", "check", "none");
        TEXT(xml, "model", EMULATED_CPU);
        END(xml);
    }
    TEXT(xml, "on_reboot", "destroy");
    TEXT(xml, "on_crash", "preserve");
}

/* Given this capability, libvirt asks QEMU for each of some 400 processor features in turn at every
 * start, which takes as long as the rest of a restore. Without it, it asks for all at once. */
static void write_shortcut(xmlTextWriterPtr xml)
{
    BEGIN(xml, "qemu:capabilities", "xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0");
    EMPTY(xml, "qemu:del", "capability", "cpu-unavailable-features");
    END(xml);
}

char *domain_xml(const struct hypervisor *hypervisor, const struct machine *machine,
                 const struct machine_files *files)
{
    xmlBufferPtr buffer;
    xmlTextWriterPtr xml = xml_open(&buffer);
    BEGIN(xml, "domain", "type", machine->accelerator == ACCELERATOR_KVM ? "kvm" : "qemu");
    TEXT(xml, "name", "%s", hypervisor->name);
    TEXT(xml, "uuid", "%s", hypervisor->uuid);
    write_system(xml, machine, files);
    if (hypervisor->root && machine->accelerator == ACCELERATOR_TCG)
        write_shortcut(xml);
    BEGIN(xml, "devices", NULL);
    if (hypervisor->emulator)
        TEXT(xml, "emulator", "%s", hypervisor->emulator);
    write_root_disk(xml, files);
    write_layer_disks(xml, files->layers, machine->cargo);
    write_ports(xml, hypervisor);
    return xml_close(xml, buffer);
}
