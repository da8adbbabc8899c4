#pragma once

#include "harness/vm/vm.h"

#include <libvirt/libvirt.h>

/* Defences against processor flaws are not under test, and are costly to emulate. Of the security
 * modules, bpf is left out: systemd would spend seconds on loading a program for it. */
#define KERNEL_ARGUMENTS                                                                           \
    "console=ttyS0 quiet panic=0 mitigations=off init_on_alloc=0 no_timer_check tsc=reliable "     \
    "lsm=landlock,lockdown,yama,integrity,apparmor"

/* The plainest model that runs x86-64-v2 programs; richer ones are slower to emulate. */
#define EMULATED_CPU "Nehalem"

/* What differs between the embedded driver and a daemon. A `name` is a file's within the image
 * store. A path is one on the hypervisor's side, for the caller to free; null sets `err`. */
struct backend {
    /* Fills in all but libvirt's version. */
    void (*describe)(struct arena *arena, const struct hypervisor *hypervisor,
                     struct hypervisor_facts *facts);
    /* The path at which a file can be read. */
    char *(*provide)(struct hypervisor *hypervisor, const char *name, struct error *err);
    /* The same for a saved memory, which has to be restorable under this hypervisor's names. */
    char *(*provide_memory)(struct hypervisor *hypervisor, const char *name, struct error *err);
    /* The path of an empty qcow2 disk. Without a name it is a throwaway one. */
    char *(*new_disk)(struct hypervisor *hypervisor, const char *name, struct error *err);
    /* The path to save a memory to. */
    char *(*new_memory)(struct hypervisor *hypervisor, const char *name, struct error *err);
    /* Brings the newest disk and memory into the store. Null if they are there already. */
    int (*keep)(struct hypervisor *hypervisor, const char *disk, const char *memory,
                struct error *err);
    /* Removes the newest disk and memory, except from the store. */
    void (*discard)(struct hypervisor *hypervisor);
    /* A descriptor of the process whose death ends the VM, or -1. Null if it is out of reach. */
    int (*open_process)(const struct hypervisor *hypervisor);
    unsigned boot_flags;
};

struct hypervisor {
    const struct backend *backend;
    virConnectPtr connection;
    char *name, *uuid;        /* of each VM in turn */
    char *emulator, *console; /* null leaves them to libvirt */
    char *store;              /* a path by which this process reaches the image store */
    char *root;               /* the embedded driver's */
    virStoragePoolPtr pool;   /* the daemon's */
    char *memory;             /* the saved memory of which the pool has this hypervisor's copy */
};

/* hypervisor.c */
/* Sets `err` from libvirt's last error. Returns -1. */
int fail_libvirt(struct error *err, const char *doing);
/* Starts libvirt and its event thread, and connects. Once a process. Null leaves libvirt's error.
 */
virConnectPtr libvirt_connect(const char *uri);
const char *version_text(struct arena *arena, unsigned long version);

/* Paths on the hypervisor's side. */
struct machine_files {
    const char *kernel, *initrd, *root;
    struct texts layers;
    struct texts disks; /* those above the root image, topmost first */
};

/* domain.c. The caller frees the result. */
char *domain_xml(const struct hypervisor *hypervisor, const struct machine *machine,
                 const struct machine_files *files);

/* disks.c. Both run qemu-img, and take paths that it can open. */
/* An empty disk, to lie above whichever one the domain XML names. */
int disk_create(const char *path, struct error *err);
/* Compresses the disk that the machine has written in the folder `state` of the store. */
int disk_compress(const char *store, const struct machine *machine, const char *state,
                  struct error *err);

/* daemon.c. The connection notices within about a minute if the daemon can no longer be reached. */
virConnectPtr daemon_connect(const char *uri, struct error *err);

/* volumes.c: files in a daemon's storage pool. */
/* An empty volume with the pool's owner. Null leaves libvirt's error. With an `original`, a copy.
 */
virStorageVolPtr volume_create(virStoragePoolPtr pool, const char *name, const char *format,
                               unsigned long long size, virStorageVolPtr original);
void volume_free(virStorageVolPtr *volume);
#define AUTO_VOLUME __attribute__((cleanup(volume_free)))
void volume_remove(virStoragePoolPtr pool, const char *name);
/* Sends a whole file, keeping its holes. */
int volume_upload(virStorageVolPtr volume, int fd, struct error *err);
/* Overwrites the volume's first bytes. */
int volume_patch(virStorageVolPtr volume, const char *bytes, size_t size, struct error *err);
int volume_download(virStorageVolPtr volume, const char *path, struct error *err);

/* pump.c: moves a libvirt stream's bytes on libvirt's event thread. */
struct pump;
/* Takes over the stream, which must be non-blocking, and `socket`. Bytes flow both ways between
 * them; with a socket of -1 they are kept for pump_copy instead. */
struct pump *pump_start(virStreamPtr stream, int socket);
void pump_copy(struct pump *pump, struct buffer *out);
void pump_stop(struct pump *pump);
