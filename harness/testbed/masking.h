/* Takes the user's values out of a worker's answer before it is stored. */
#pragma once

#include "common/model/evidence.h"
#include "common/support/mask.h"

#include <jansson.h>

struct masking {
    struct texts pieces;
    const struct mask *mask;
};

struct masking masking_new(struct arena *arena, struct texts pieces);
/* Returns a new copy of the answer. A value may also be a word that the checkers look for, such as
 * "refused". Such a piece stays, so that no finding on `batch` changes. */
json_t *masking_apply(const struct masking *masking, const struct batch *batch,
                      const struct evidence *staged, const json_t *answer);
