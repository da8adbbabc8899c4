/* A run's stay on a libvirt daemon. A process of its own, the keeper, moves the run in as a
 * reservation (see vm.h), and moves it out as soon as the coordinator has finished or gone away. */
#pragma once

#include "common/support/error.h"

#include <sys/types.h>

struct lease {
    char *uri;
    char *reservation;
    pid_t keeper;
    int socket;
};

struct lease *lease_begin(const char *uri, struct error *err);
/* Waits until the run's VMs and files have left the daemon. Accepts null. */
void lease_end(struct lease *lease);
