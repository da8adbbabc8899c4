/* A sweep's canaries all come from its trial's secret, so none has to be stored. */
#pragma once

#include "common/support/arena.h"

const char *canary_text(struct arena *arena, const char *tag, const char *secret,
                        const char *target);
/* For a file whose contents stay as they are. */
long long canary_stamp(const char *secret, const char *target);
