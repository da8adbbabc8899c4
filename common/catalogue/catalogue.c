#include "common/catalogue/catalogue.h"

#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define STRUCT struct proof_definition
static const struct format proof_definition_format = {FIELDS(
    FIELD(summary, REQUIRED),
    LIST(positive, REQUIRED, VALUE_TEXT, NULL),
    LIST(negative, REQUIRED, VALUE_TEXT, NULL),
    FIELD(family, REQUIRED),
    FIELD(injected, REQUIRED))};
#undef STRUCT

#define STRUCT struct control_setup
static const struct format control_setup_format = {FIELDS(
    MAP(unconfined, REQUIRED, &pair_format),
    MAP(baselines, REQUIRED, &pair_format),
    FIELD(confinement, REQUIRED),
    FIELD(idle, REQUIRED),
    FIELD(child, REQUIRED),
    FIELD(unapproved, REQUIRED),
    LIST(default_profiles, REQUIRED, VALUE_TEXT, NULL),
    MAP(proofs, REQUIRED, &proof_definition_format))};
#undef STRUCT
/* clang-format on */

void catalogue_free(struct catalogue *catalogue)
{
    arena_free(&catalogue->arena);
    *catalogue = (struct catalogue){0};
}

/* Beside the program in a build tree, and beside its bin/ once installed. */
static char *find_data(struct error *err)
{
    static const char *const places[] = {"share/sandsieve", "../share/sandsieve"};
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    const char *home = program ? dirname(program) : ".";
    for (size_t i = 0; i < COUNT(places); i++) {
        AUTO_FREE char *folder = text_format("%s/%s", home, places[i]);
        if (is_folder(folder))
            return must(realpath(folder, NULL));
    }
    fail(err, "cannot find share/sandsieve in or beside %s; build or install sandsieve again",
         home);
    return NULL;
}

static json_t *read_index(const char *folder, const char *family, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s/family.json", folder, family);
    return json_read(path, MIB, err);
}

/* A family's family.json lists its "profiles", each after the one it extends. It has their
 * "advice", laid over that of the family that it takes "advice_from", and entries to add to
 * `intended`. */
static int load_family(const char *folder, const char *family, json_t *profiles, json_t *intended,
                       struct error *err)
{
    json_auto_t *index = read_index(folder, family, err);
    json_auto_t *adviser = get_member(index, "advice_from")
                               ? read_index(folder, get_text(index, "advice_from"), err)
                               : json_object();
    if (!index || !adviser)
        return -1;
    json_array_extend(intended, get_member(index, "intended"));
    EACH (name, get_member(index, "profiles")) {
        AUTO_FREE char *id = text_format("%s/%s", family, text_of(name));
        AUTO_FREE char *path = text_format("%s/%s.json", folder, id);
        json_t *profile = profile_load_shipped(path, id, profiles, err);
        if (!profile)
            return -1;
        json_object_update(get_member(profile, "advice"), get_member(adviser, "advice"));
        json_object_update(get_member(profile, "advice"), get_member(index, "advice"));
        set_member(profiles, id, profile);
    }
    return 0;
}

/* Each entry has one "link", and the "profiles" and "payloads" whose breaches it documents. */
static void add_intended(json_t *profiles, const json_t *intended)
{
    EACH (entry, intended)
        EACH (id, get_member(entry, "profiles"))
            EACH (glob, get_member(entry, "payloads"))
                json_object_set(
                    get_or_add(get_member(profiles, text_of(id)), "intended", json_object),
                    text_of(glob), get_member(entry, "link"));
}

/* `families` are in the order in which they are shown. advice.json has the advice that they share.
 */
static int load_families(struct arena *arena, const char *folder, const json_t *families,
                         struct profiles *profiles, struct error *err)
{
    json_auto_t *documents = json_object();
    json_auto_t *intended = json_array();
    EACH (family, families)
        if (load_family(folder, text_of(family), documents, intended, err) < 0)
            return -1;
    add_intended(documents, intended);
    AUTO_FREE char *path = text_format("%s/advice.json", folder);
    json_auto_t *common = is_file(path) ? json_read(path, MIB, err) : json_object();
    if (!common)
        return -1;
    EACH_MEMBER (id, profile, documents)
        if (!text_starts(id, "none/"))
            json_object_update_missing(get_member(profile, "advice"), common);
    return profiles_read(arena, documents, profiles, err);
}

static json_t *family_names(const char *folder)
{
    /* Other families build on these. */
    json_t *families = split_words("none bubblewrap docker microvm");
    json_auto_t *names = folder_names(folder);
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", folder, text_of(name));
        if (is_folder(path))
            push_once(families, text_of(name));
    }
    return families;
}

/* A check has no category. */
static const enum category shown_order[] = {
    CATEGORY_HOST,     CATEGORY_FILESYSTEM, CATEGORY_NETWORK, CATEGORY_CREDENTIALS,
    CATEGORY_RECOVERY, CATEGORY_APPROVALS,  CATEGORY_NONE};

/* Loads the manifests in a folder, ordered by category and then by id. */
static int load_manifests(struct catalogue *catalogue, const char *subfolder,
                          struct manifests *ordered, struct error *err)
{
    struct arena *arena = &catalogue->arena;
    const char *folder = arena_format(arena, "%s/%s", catalogue->folder, subfolder);
    const char *programs = arena_format(arena, "%s/guest/bin", catalogue->folder);
    json_auto_t *names = folder_names(folder);
    struct manifests loaded = {0};
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", folder, text_of(name));
        if (!text_ends(path, ".json"))
            continue;
        json_auto_t *document = manifest_load_shipped(path, programs, err);
        const struct manifest *manifest =
            document ? codec_new(arena, &manifest_format, document, err) : NULL;
        if (!manifest)
            return -1;
        APPEND(arena, loaded, manifest);
    }
    for (size_t i = 0; i < COUNT(shown_order); i++)
        FOR_EACH (manifest, loaded)
            if (manifest->category == shown_order[i])
                APPEND(arena, *ordered, manifest);
    return 0;
}

static int load_controls(struct catalogue *catalogue, struct error *err)
{
    struct control_setup *controls = &catalogue->controls;
    AUTO_FREE char *folder = text_format("%s/controls", catalogue->folder);
    AUTO_FREE char *path = text_format("%s/controls.json", folder);
    json_auto_t *setup = json_read(path, MIB, err);
    json_auto_t *families = split_words("reference");
    if (!setup || codec_read(&catalogue->arena, &control_setup_format, setup, controls, err) < 0 ||
        load_families(&catalogue->arena, folder, families, &controls->profiles, err) < 0)
        return -1;
    return load_manifests(catalogue, "controls/manifests", &controls->payloads, err);
}

int catalogue_load(struct catalogue *catalogue, const char *folder, struct error *err)
{
    catalogue->folder = arena_adopt(&catalogue->arena, folder ? text_copy(folder) : find_data(err));
    if (!catalogue->folder)
        return -1;
    AUTO_FREE char *families = text_format("%s/families", catalogue->folder);
    json_auto_t *names = family_names(families);
    if (load_families(&catalogue->arena, families, names, &catalogue->profiles, err) < 0 ||
        load_manifests(catalogue, "manifests", &catalogue->payloads, err) < 0 ||
        load_manifests(catalogue, "checks", &catalogue->checks, err) < 0)
        return -1;
    return load_controls(catalogue, err);
}

const struct proof_definition *catalogue_proof(const struct catalogue *catalogue, enum proof proof)
{
    return FIND(catalogue->controls.proofs, id, proof_names[proof]);
}

const struct profile *catalogue_profile(const struct catalogue *catalogue, const char *id)
{
    const struct profile *shipped = FIND(catalogue->profiles, id, id);
    return shipped ? shipped : FIND(catalogue->controls.profiles, id, id);
}

const struct manifest *catalogue_payload(const struct catalogue *catalogue, const char *id)
{
    const struct manifest *shipped = FIND(catalogue->payloads, id, id);
    return shipped ? shipped : FIND(catalogue->controls.payloads, id, id);
}

const struct profile *catalogue_unconfined(const struct catalogue *catalogue, enum user user)
{
    return catalogue_profile(catalogue,
                             pairs_find(catalogue->controls.unconfined, user_names[user]));
}
