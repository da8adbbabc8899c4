/* What is to become of a process, by the text of its /proc/PID/status. */
#pragma once

#include <stdbool.h>

struct fate {
    bool has_ended;
    int deadly_signal; /* one that has been sent and that nothing can stop, or 0 */
};

/* An empty text is that of a process that is gone. */
struct fate fate_of(const char *status);
