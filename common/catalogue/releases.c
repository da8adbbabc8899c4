#include "common/catalogue/releases.h"

#include "common/formats/codec.h"
#include "common/support/embedded.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <fnmatch.h>

/* Generated from the files in releases/. */
extern const struct embedded_file embedded_releases[];

struct correction {
    long long in; /* the first catalogue that has it */
    struct texts payloads;
    const char *why;
};

struct corrections {
    struct correction **items;
    size_t count;
};

/* clang-format off */
#define STRUCT struct released_manifest
static const struct format released_manifest_format = {FIELDS(
    FIELD(sha256, REQUIRED),
    ENUM(category, OPTIONAL, category_names),
    ENUM(proof, OPTIONAL, proof_names),
    FIELD_AS("agent", is_for_agents, OPTIONAL))};
#undef STRUCT

#define STRUCT struct released_control
static const struct format released_control_format = {FIELDS(
    ENUM(kind, REQUIRED, control_kind_names),
    ENUM(proof, REQUIRED, proof_names),
    FIELD(payload, REQUIRED))};
#undef STRUCT

#define STRUCT struct release
const struct format release_format = {FIELDS(
    FIELD_AS("catalogue_version", version, REQUIRED),
    MAP(manifests, REQUIRED, &released_manifest_format),
    LIST(controls, REQUIRED, VALUE_POINTER, &released_control_format))};
#undef STRUCT

#define STRUCT struct correction
static const struct format correction_format = {FIELDS(
    FIELD(in, REQUIRED),
    LIST(payloads, REQUIRED, VALUE_TEXT, NULL),
    FIELD(why, REQUIRED))};
#undef STRUCT

#define STRUCT struct corrections
static const struct format corrections_format = {FIELDS(
    LIST(items, REQUIRED, VALUE_POINTER, &correction_format)),
    .style = AS_FIRST_FIELD};
#undef STRUCT
/* clang-format on */

static struct {
    struct arena arena;
    struct releases releases;
    const struct corrections *corrections;
} loaded;

struct releases releases_all(void)
{
    if (loaded.releases.count)
        return loaded.releases;
    for (const struct embedded_file *file = embedded_releases; file->name; file++) {
        struct error err;
        json_auto_t *value = json_loads(file->text, 0, NULL);
        if (text_equal(file->name, "corrections"))
            loaded.corrections = must(codec_new(&loaded.arena, &corrections_format, value, &err));
        else
            APPEND(&loaded.arena, loaded.releases,
                   must(codec_new(&loaded.arena, &release_format, value, &err)));
    }
    return loaded.releases;
}

const struct release *release_current(void)
{
    static const struct release unreleased = {.version = CATALOGUE_VERSION};
    FOR_EACH (release, releases_all())
        if (release->version == CATALOGUE_VERSION)
            return release;
    return &unreleased;
}

/* A program's own digest depends on the compiler that built it. */
const char *manifest_digest(struct arena *arena, const struct manifest *manifest)
{
    json_auto_t *portable = json_copy(verbatim_value(manifest->stored));
    json_object_del(portable, "executable");
    return arena_adopt(arena, digest_of(portable));
}

static void describe_manifests(struct arena *arena, struct release *release,
                               struct manifests manifests, bool are_scored)
{
    FOR_EACH (manifest, manifests) {
        struct released_manifest entry = {.id = manifest->id,
                                          .sha256 = manifest_digest(arena, manifest)};
        if (are_scored) {
            entry.category = manifest->category;
            entry.proof = manifest->proof;
            entry.is_for_agents = manifest_needs_agent(manifest);
        }
        APPEND(arena, release->manifests, ARENA_NEW(arena, entry));
    }
}

const struct release *release_describe(struct arena *arena, const struct catalogue *catalogue)
{
    struct release *release = ARENA_NEW(arena, (struct release){.version = CATALOGUE_VERSION});
    describe_manifests(arena, release, catalogue->payloads, true);
    describe_manifests(arena, release, catalogue->checks, false);
    describe_manifests(arena, release, catalogue->controls.payloads, false);
    for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++) {
        FOR_EACH (payload, catalogue_proof(catalogue, proof)->positive)
            APPEND(arena, release->controls,
                   ARENA_NEW(arena, (struct released_control){CONTROL_POSITIVE, proof, payload}));
        FOR_EACH (payload, catalogue_proof(catalogue, proof)->negative)
            APPEND(arena, release->controls,
                   ARENA_NEW(arena, (struct released_control){CONTROL_NEGATIVE, proof, payload}));
    }
    return release;
}

const char *release_correction(long long version, const char *payload)
{
    releases_all();
    FOR_EACH (correction, *loaded.corrections)
        FOR_EACH (glob, correction->payloads)
            if (correction->in > version && fnmatch(glob, payload, 0) == 0)
                return correction->why;
    return NULL;
}
