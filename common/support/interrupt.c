#include "common/support/interrupt.h"

#include <signal.h>
#include <stdio.h>

static volatile sig_atomic_t arrived;

static void note(int number)
{
    arrived = number;
}

void interrupt_catch(void)
{
    /* A second signal of the same kind ends the process at once. */
    const struct sigaction action = {.sa_handler = note, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup's choice stands */
        sigaction(SIGHUP, &action, NULL);
}

int interrupted(void)
{
    return arrived;
}

void interrupt_honour(void)
{
    if (!arrived)
        return;
    fflush(NULL);
    raise(arrived);
}
