/* The test VM's end of SSH on the second port. OpenSSH's client speaks it, and is handed each
 * connection through its control socket, so the bytes never pass through the observer. */
#pragma once

#include "harness/guest/observer/observer.h"

/* Calls `ready` once channels can be opened, or the client has given up. */
int streams_start(const char *key, const char *host_key, void (*ready)(void), struct error *err);
/* Makes a channel of a connected socket, which it takes over. Without a client it is closed. */
void streams_hand_over(int fd, const char *target, unsigned port);
/* Ends the client, and forgets its key and whatever is still on its way. */
void streams_stop(void);
