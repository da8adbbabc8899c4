/* The verifier as a virtual machine. Nothing outside this folder knows libvirt. */
#pragma once

#include "common/support/array.h"
#include "common/support/buffer.h"
#include "common/support/error.h"

#define QEMU_PROGRAM "qemu-system-x86_64"

enum accelerator { ACCELERATOR_TCG, ACCELERATOR_KVM };
extern const char *const accelerator_names[];

/* Its texts are names within the image store. */
struct machine {
    enum accelerator accelerator;
    long long memory_mib, cpus;
    bool nested;
    const char *base;
    struct texts layers;
    struct texts states; /* each was saved from the one before; with none, the machine is booted */
    const char *cargo;   /* a tar archive that takes the last layer's place; may be null */
};

struct hypervisor_facts {
    const char *qemu, *libvirt; /* their versions; the first is empty if there is none */
    const char *machine;        /* what a saved state depends on besides */
    const char *kvm_problem;    /* why /dev/kvm cannot be used; null if it can */
};

struct hypervisor;
struct vm;

/* Starts libvirt's embedded QEMU driver in `root`, an empty private folder with a short path,
 * which becomes the working folder.
 * `store` is an open descriptor of the image store. One a process; it is never closed. */
struct hypervisor *hypervisor_open(const char *root, int store, struct error *err);
/* Connects to a daemon instead, as one of the users of a reservation that has moved in there. */
struct hypervisor *hypervisor_connect(const char *uri, const char *reservation, int store,
                                      struct error *err);
struct hypervisor_facts *hypervisor_describe(struct arena *arena,
                                             const struct hypervisor *hypervisor);

/* reservation.c. A reservation is all that one run has on a daemon. It counts as alive for as long
 * as the process that moved it in is connected. */
struct reservation;
/* First removes what dead reservations have left. One a process, which opens no hypervisor. */
struct reservation *reservation_move_in(const char *uri, struct error *err);
const char *reservation_name(const struct reservation *reservation);
/* Removes its VMs and files, and frees it. */
int reservation_move_out(struct reservation *reservation, struct error *err);

/* Restores the machine's last state, or boots it. It writes to a throwaway disk, or to one in the
 * store's folder `saves_to`. Both arguments have to outlast the VM. */
struct vm *vm_start(struct hypervisor *hypervisor, const struct machine *machine,
                    const char *saves_to, struct error *err);
/* Stops the VM, leaving its memory beside that disk. */
int vm_save(struct vm *vm, bool compresses, struct error *err);
/* Ends the VM if it still runs. Accepts null. */
void vm_free(struct vm *vm);

/* A socket that carries the serial channel's bytes. Borrowed. */
int vm_channel(const struct vm *vm);
/* A new connection to the second port, as a socket for the caller to close; or -1. It takes the
 * place of any earlier one. */
int vm_connect_side(struct vm *vm, struct error *err);
void vm_disconnect_side(struct vm *vm);
/* Appends what the console has printed so far, up to a fixed cap. */
void vm_console(struct vm *vm, struct buffer *out);

enum vm_fate { VM_RUNNING, VM_PANICKED, VM_STOPPED };
enum vm_fate vm_fate(const struct vm *vm);
