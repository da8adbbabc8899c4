/* What keeps a worker, and the QEMU that it starts, from the rest of the host. */
#pragma once

#include "common/support/error.h"

#include <sys/types.h>

/* The user that workers run as: the caller, unless that is root. */
void confine_identity(uid_t *uid, gid_t *gid);
int confine_drop_root(struct error *err);
/* Gives up root and the network, for this process and all that it starts. */
int confine_self(struct error *err);
