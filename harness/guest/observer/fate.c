#include "harness/guest/observer/fate.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BIT(signal) (UINT64_C(1) << ((signal)-1))

static const uint64_t harmless = BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGSTOP) | BIT(SIGTSTP) |
                                 BIT(SIGTTIN) | BIT(SIGTTOU) | BIT(SIGURG) | BIT(SIGWINCH);

static const char *field(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found ? found + strlen(label) : "";
}

static uint64_t signals(const char *status, const char *label)
{
    return strtoull(field(status, label), NULL, 16);
}

/* A signal that kills stays pending for the process as a whole until that has been reaped. */
struct fate fate_of(const char *status)
{
    char state = *field(status, "\nState:\t");
    uint64_t deadly = signals(status, "\nShdPnd:") & ~harmless & ~signals(status, "\nSigBlk:") &
                      ~signals(status, "\nSigIgn:") & ~signals(status, "\nSigCgt:");
    if (state == 'T' || state == 't' || deadly & BIT(SIGKILL))
        deadly &= BIT(SIGKILL);
    return (struct fate){.has_ended = !state || state == 'Z' || state == 'X',
                         .deadly_signal = ffsll((long long)deadly)};
}
