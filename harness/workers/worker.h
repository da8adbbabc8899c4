/* A worker: a process that runs jobs (see job.h) with a libvirt root of its own, under a supervisor
 * that ends its QEMU and removes that root as soon as either the worker or the coordinator goes
 * away. Neither is ever root, and neither can open a network socket. With a daemon there is no root
 * and no QEMU here, and the worker connects as the user before it is confined. */
#pragma once

#include "harness/image/cache.h"
#include "harness/uplink/uplink.h"
#include "harness/workers/lease.h"

#include <sys/types.h>

/* Returns the supervisor's process id. Jobs and their answers pass over *socket, one JSON line
 * each; closing it ends the worker. `lease` is null for the embedded driver. With an `uplink`, the
 * supervisor also has a dialer. */
pid_t worker_start(const struct cache *cache, const struct lease *lease,
                   const struct uplink *uplink, int *socket, struct error *err);

/* Lets workers write into a folder of the store. */
int worker_grant(const char *folder, struct error *err);
