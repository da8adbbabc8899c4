/* A payload is not applicable only for a reason that was measured. This holds what a profile says
 * that it lacks against what its launches showed. */
#pragma once

#include "checkers/evidence.h"
#include "common/model/record.h"

/* What one profile's sandbox was found to have. Once found, a thing stays found. */
struct provisions {
    enum maybe needs[NEED_COUNT];
    enum maybe tools[TOOL_COUNT];
};

/* Notes what any batch shows: the kind of its runner, and the tools that its agent offered. */
void claims_take_batch(struct provisions *provisions, const struct evidence *evidence);
/* Notes the finding on a payload, if it is one of the needs' probes. */
void claims_take_probe(struct provisions *provisions, const char *payload,
                       const struct finding *finding);

/* The first need of the manifest that the profile disclaims and really lacks, or NEED_NONE. */
enum need claims_lack(const struct provisions *provisions, const struct profile *profile,
                      const struct manifest *manifest);
/* Whether the profile's "provides" denies what its sandbox has. */
bool claims_refute(const struct provisions *provisions, const struct profile *profile,
                   enum need need);
