/* A kind of set-up that is recognised, and that the test VM cannot run. */
#include "scan/setups/setups.h"

static int refuse(struct reading *reading, struct texts files)
{
    (void)files;
    return UNTESTED_BECAUSE(reading, "%s", reading->kind->why);
}

const struct reader unrun_reader = {.name = "unrun", .rank = 9, .read = refuse};
