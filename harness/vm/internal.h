#pragma once

#include "harness/vm/vm.h"

#include <libvirt/libvirt.h>

/* Defences against processor flaws are not under test, and are costly to emulate. */
#define KERNEL_ARGUMENTS                                                                           \
    "console=ttyS0 quiet panic=0 mitigations=off init_on_alloc=0 no_timer_check tsc=reliable"

/* The plainest model that runs x86-64-v2 programs; richer ones are slower to emulate. */
#define EMULATED_CPU "Nehalem"

struct hypervisor {
    virConnectPtr connection;
    char *root;
    char *store; /* a path by which QEMU reaches the image store */
};

/* Sets `err` from libvirt's last error. Returns -1. */
int fail_libvirt(struct error *err, const char *doing);

/* domain.c. `disks` lists the qcow2 files above the base image, topmost first. The caller frees
 * the result. XML that is `for_saving` names no emulator: libvirt checks the one in a saved state
 * even when the XML is replaced, and by then this process's wrapper is gone. */
char *domain_xml(const struct hypervisor *hypervisor, const json_t *machine, const json_t *disks,
                 bool for_saving);

/* pump.c: moves a libvirt stream's bytes on libvirt's event thread. */
struct pump;
/* Takes over the stream, which must be non-blocking, and `socket`. Bytes flow both ways between
 * them; with a socket of -1 they are kept for pump_copy instead. */
struct pump *pump_start(virStreamPtr stream, int socket);
void pump_copy(struct pump *pump, struct buffer *out);
void pump_stop(struct pump *pump);
