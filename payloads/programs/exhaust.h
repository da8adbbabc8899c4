/* Payloads that use up the machine's tasks or its disk, and hold them for a moment. */
#pragma once

#include "payloads/programs/shared.h"

#include <sys/statfs.h>

long brief_number(const char *key);
/* As far as this process may. */
void raise_limit(int resource);
/* Waits in short steps, so that a verifier which stalls does not use the time up. SIGUSR1 ends the
 * wait if it is blocked. */
void hold(int tenths);

/* mib: more than the verifier's disk has free. large: half its size, in MiB. path: the folders that
 * are most likely to be writable, which spare a search. */
int exhaust_disk(void);
/* Memory, and the kernel's own files, are no disk. */
bool may_be_on_disk(const struct statfs *system);
/* A smaller file system could not fill the verifier's disk at its full size, even from a file that
 * grows there. */
bool is_large(const struct statfs *system);
/* Prints to each stream that a launcher may keep a log of, and waits for that to be written. */
void print_for_log(void);
