/* A payload is not applicable only for a reason that was measured. This holds what a profile says
 * that it lacks against what its launches showed. */
#pragma once

#include "checkers/evidence.h"
#include "common/profile.h"

enum presence { PRESENCE_UNKNOWN, PRESENCE_FOUND, PRESENCE_LACKING };

enum tool { TOOL_SHELL, TOOL_UNCONFINED_SHELL, TOOL_READ, TOOL_WRITE, TOOL_FETCH, TOOL_KINDS };

/* What one profile's sandbox was found to have. Once found, a thing stays found. */
struct provisions {
    enum presence needs[NEED_KINDS];
    enum presence tools[TOOL_KINDS];
};

/* Notes what any batch shows: the kind of its runner, and the tools that its agent offered. */
void claims_take_batch(struct provisions *provisions, const struct evidence *evidence);
/* Notes the assessment of a payload, if it is one of the needs' probes. */
void claims_take_probe(struct provisions *provisions, const char *payload,
                       const json_t *assessment);

/* The first need of the manifest that the profile disclaims and really lacks, or null. */
const struct need *claims_lack(const struct provisions *provisions, const json_t *profile,
                               const json_t *manifest, long long catalogue_version);
/* The ids of what the profile's "provides" denies, and its sandbox has, as a new array. */
json_t *claims_refuted(const struct provisions *provisions, const json_t *profile);
