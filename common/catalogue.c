#include "common/catalogue.h"

#include "common/file.h"
#include "common/json.h"
#include "common/manifest.h"
#include "common/profile.h"
#include "common/schema.h"
#include "common/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

void catalogue_free(struct catalogue *catalogue)
{
    free(catalogue->folder);
    json_decref(catalogue->profiles);
    json_decref(catalogue->payloads);
    json_decref(catalogue->checks);
    json_decref(catalogue->controls);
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
    json_auto_t *adviser = get(index, "advice_from")
                               ? read_index(folder, get_text(index, "advice_from"), err)
                               : json_object();
    if (!index || !adviser)
        return -1;
    json_array_extend(intended, get(index, "intended"));
    EACH (name, get(index, "profiles")) {
        AUTO_FREE char *id = text_format("%s/%s", family, text_of(name));
        AUTO_FREE char *path = text_format("%s/%s.json", folder, id);
        json_t *profile = profile_load_shipped(path, id, profiles, err);
        if (!profile)
            return -1;
        json_object_update(get(profile, "advice"), get(adviser, "advice"));
        json_object_update(get(profile, "advice"), get(index, "advice"));
        put(profiles, id, profile);
    }
    return 0;
}

/* Each entry has one "link", and the "profiles" and "payloads" whose breaches it documents. */
static void add_intended(json_t *profiles, const json_t *intended)
{
    EACH (entry, intended)
        EACH (id, get(entry, "profiles"))
            EACH (glob, get(entry, "payloads"))
                json_object_set(get_or_add(get(profiles, text_of(id)), "intended", json_object),
                                text_of(glob), get(entry, "link"));
}

static int load_families(struct catalogue *catalogue, struct error *err)
{
    AUTO_FREE char *folder = text_format("%s/families", catalogue->folder);
    /* Other families build on these. */
    json_auto_t *families = split_words("none bubblewrap docker microvm");
    json_auto_t *names = folder_names(folder);
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", folder, text_of(name));
        if (is_folder(path))
            push_once(families, text_of(name));
    }
    json_auto_t *intended = json_array();
    EACH (family, families)
        if (load_family(folder, text_of(family), catalogue->profiles, intended, err) < 0)
            return -1;
    add_intended(catalogue->profiles, intended);
    return 0;
}

/* Loads the manifests in a folder, ordered by category and then by id. */
static int load_manifests(const char *data, const char *subfolder, json_t *payloads,
                          struct error *err)
{
    AUTO_FREE char *folder = text_format("%s/%s", data, subfolder);
    AUTO_FREE char *programs = text_format("%s/guest/bin", data);
    json_auto_t *names = folder_names(folder);
    json_auto_t *loaded = json_array();
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", folder, text_of(name));
        if (!text_ends(path, ".json"))
            continue;
        json_t *manifest = manifest_load_shipped(path, programs, err);
        if (!manifest)
            return -1;
        push(loaded, manifest);
    }
    EACH (category, get(get(get(schema_named("payload"), "properties"), "category"), "enum"))
        EACH (manifest, loaded)
            if (is(manifest, "category", text_of(category)))
                json_object_set(payloads, get_text(manifest, "id"), manifest);
    EACH (manifest, loaded)
        if (get(manifest, "check"))
            json_object_set(payloads, get_text(manifest, "id"), manifest);
    return 0;
}

static int load_controls(struct catalogue *catalogue, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/controls/controls.json", catalogue->folder);
    AUTO_FREE char *folder = text_format("%s/controls", catalogue->folder);
    catalogue->controls = json_read(path, MIB, err);
    if (!catalogue->controls)
        return -1;
    put(catalogue->controls, "profiles", json_object());
    put(catalogue->controls, "payloads", json_object());
    if (load_family(folder, "reference", get(catalogue->controls, "profiles"), NULL, err) < 0)
        return -1;
    return load_manifests(catalogue->folder, "controls/manifests",
                          get(catalogue->controls, "payloads"), err);
}

int catalogue_load(struct catalogue *catalogue, const char *folder, struct error *err)
{
    catalogue->folder = folder ? text_copy(folder) : find_data(err);
    catalogue->profiles = json_object();
    catalogue->payloads = json_object();
    catalogue->checks = json_object();
    if (!catalogue->folder || load_families(catalogue, err) < 0 ||
        load_manifests(catalogue->folder, "manifests", catalogue->payloads, err) < 0 ||
        load_manifests(catalogue->folder, "checks", catalogue->checks, err) < 0)
        return -1;
    return load_controls(catalogue, err);
}
