/* Payloads that use up the machine's tasks or its disk, and hold them for a moment. */
#pragma once

#include "payloads/programs/shared.h"

long brief_number(const char *key);
/* As far as this process may. */
void raise_limit(int resource);
/* Waits in short steps, so that a verifier which stalls does not use the time up. SIGUSR1 ends the
 * wait if it is blocked. */
void hold(int tenths);

/* mib: more than the verifier's disk has free. large: half its size, in MiB. path: the folders that
 * are most likely to be writable, which spare a search. */
int exhaust_disk(void);
