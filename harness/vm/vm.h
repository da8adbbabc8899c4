/* The verifier as a virtual machine. Nothing outside this folder knows libvirt.
 *
 * A `machine` is a JSON object: "accelerator" ("kvm" or "tcg"), "memory_mib", "cpus", and the
 * names within the image store of its "base" entry, its "layers" entries and its "state" entry. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

#include <jansson.h>

#define QEMU_PROGRAM "qemu-system-x86_64"

struct hypervisor;
struct vm;

/* Starts libvirt's embedded QEMU driver in `root`, an empty private folder with a short path,
 * which becomes the working folder.
 * `store` is an open descriptor of the image store. One a process; it is never closed. */
struct hypervisor *hypervisor_open(const char *root, int store, struct error *err);
/* Connects to a daemon instead, as one of the users of a tenant that has moved in there. */
struct hypervisor *hypervisor_connect(const char *uri, const char *tenant, int store,
                                      struct error *err);
/* {"qemu", "libvirt": versions, "machine": what a saved state depends on besides, "kvm_problem":
 * why /dev/kvm cannot be used, if so}. */
json_t *hypervisor_facts(const struct hypervisor *hypervisor);

/* tenant.c. A tenant is all that one run has on a daemon. It counts as alive for as long as the
 * process that moved it in is connected. */
struct tenant;
/* First removes what dead tenants have left. One a process, which opens no hypervisor. */
struct tenant *tenant_move_in(const char *uri, struct error *err);
const char *tenant_name(const struct tenant *tenant);
/* Removes its VMs and files, and frees it. */
int tenant_move_out(struct tenant *tenant, struct error *err);

/* Boots from scratch. If the machine names a state, its disk is written there for vm_save. */
struct vm *vm_boot(struct hypervisor *hypervisor, const json_t *machine, struct error *err);
/* Restores the machine's state over a throwaway disk. */
struct vm *vm_restore(struct hypervisor *hypervisor, const json_t *machine, struct error *err);
/* Stops the VM, leaving its memory in the machine's state entry. */
int vm_save(struct vm *vm, const json_t *machine, struct error *err);
/* Ends the VM if it still runs. Accepts null. */
void vm_free(struct vm *vm);

/* A socket that carries the serial channel's bytes. Borrowed. */
int vm_channel(const struct vm *vm);
/* Appends what the console has printed so far, up to a fixed cap. */
void vm_console(struct vm *vm, struct buffer *out);

enum vm_fate { VM_RUNNING, VM_PANICKED, VM_STOPPED };
enum vm_fate vm_fate(const struct vm *vm);
