/* Starts the processes that have to outlive a killed coordinator, to clean up after it. */
#pragma once

#include <sys/types.h>

/* Beside standard error, the only descriptors that such a process has of the coordinator's. */
enum { PARENT_FD = 3, STORE_FD = 4 };

/* Forks. The child has a session of its own, which keeps it out of signals meant for the
 * coordinator's group, and its PARENT_FD is connected to the parent's *socket. `store` may be -1.
 */
pid_t fork_detached(int store, int *socket);
