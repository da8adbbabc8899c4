/* What a manifest and a profile come to in one trial. The harness runs that, and a stored run is
 * checked against it. `drawn` has the trial's fresh values. Each returns a new reference. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The manifest with its placeholders filled, and its objects' paths made absolute. */
json_t *filling_manifest(const json_t *manifest, const json_t *profile, const json_t *drawn);
/* The brief for the launch that is step number `place` of a filled manifest. */
json_t *filling_brief(const json_t *filled, const json_t *drawn, size_t place);
/* The "command", "user" and "workspace" of a step that launches or resumes. */
json_t *filling_launch(const json_t *profile, const json_t *step, bool granted);

/* The name under which a manifest's program is staged. Borrowed. */
const char *staged_name(const json_t *manifest);
