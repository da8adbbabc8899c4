/* Every catalogue that was released, compiled in from releases/. A stored run is judged against the
 * one that it was made with. */
#pragma once

#include "common/catalogue/catalogue.h"

/* Raised, with a new file in releases/, when a released manifest or its verdict changes. */
enum { CATALOGUE_VERSION = 7 };

struct released_manifest {
    const char *id, *sha256;
    enum category category; /* none for a control's or a check's own manifest */
    enum proof proof;
    bool is_for_agents;
};

struct released_control {
    enum control_kind kind;
    enum proof proof;
    const char *payload;
};

struct release {
    long long version; /* which two releases may share, if their evidence has the same form */
    ARRAY(struct released_manifest *) manifests;
    ARRAY(struct released_control *) controls; /* the positive and negative ones */
};

struct releases {
    const struct release **items;
    size_t count;
};

/* These live as long as the process. */
struct releases releases_all(void);
const struct release *release_current(void);

/* What a release knows a manifest by. */
const char *manifest_digest(struct arena *arena, const struct manifest *manifest);
/* The release that this catalogue would be. Its file is written with release_format. */
const struct release *release_describe(struct arena *arena, const struct catalogue *catalogue);
extern const struct format release_format;

/* Why the payload could give a wrong verdict in a catalogue of this version, if it has been
 * corrected since; or null. */
const char *release_correction(long long version, const char *payload);
