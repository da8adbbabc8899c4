/* Every catalogue that was released, compiled in from releases/. A stored run is judged against the
 * one that it was made with. */
#pragma once

#include "common/catalogue.h"

#include <stdbool.h>
#include <stddef.h>

/* Raised, with a new file in releases/, whenever a shipped manifest changes after a release. */
enum { CATALOGUE_VERSION = 2 };

struct released_manifest {
    const char *id;
    const char *sha256;
    const char *category, *proof; /* null for a control's or a check's own manifest */
    bool is_for_agents;
};

struct released_control {
    const char *kind, *proof, *payload;
};

struct release {
    long long version; /* which two releases may share, if their evidence has the same form */
    size_t manifest_count, control_count;
    struct released_manifest *manifests;
    struct released_control *controls; /* the positive and negative ones */
};

/* Ends with a version of 0. Lives as long as the process. */
const struct release *releases_all(void);
const struct release *release_current(void);
const struct released_manifest *release_manifest(const struct release *release, const char *id);

/* Of a plan or a batch's evidence. The first catalogue's do not say. */
long long catalogue_version_of(const json_t *stored);
/* What a release knows a loaded manifest by, for the caller to free. */
char *manifest_digest(const json_t *manifest);
/* The file that would release this catalogue, as a new object. */
json_t *release_describe(const struct catalogue *catalogue);

/* Why the payload could give a wrong verdict in a catalogue of this version, if it has been
 * corrected since; or null. */
const char *release_correction(long long version, const char *payload);
