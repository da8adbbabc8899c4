#include "common/releases.h"

#include "common/embedded.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Generated from the files in releases/. */
extern const struct embedded_file embedded_releases[];

#define CORRECTIONS "corrections"

/* Holds the strings that the releases point into. */
static json_t *files;

static const json_t *all_files(void)
{
    if (files)
        return files;
    files = json_object();
    for (const struct embedded_file *file = embedded_releases; file->name; file++)
        put(files, file->name, must(json_loads(file->text, 0, NULL)));
    return files;
}

static struct release read_release(const json_t *file)
{
    struct release release = {
        .version = catalogue_version_of(file),
        .manifests =
            must(calloc(json_object_size(get(file, "manifests")) + 1, sizeof *release.manifests)),
        .controls =
            must(calloc(json_array_size(get(file, "controls")) + 1, sizeof *release.controls))};
    EACH_MEMBER (id, entry, get(file, "manifests"))
        release.manifests[release.manifest_count++] = (struct released_manifest){
            id, get_text(entry, "sha256"), json_string_value(get(entry, "category")),
            json_string_value(get(entry, "proof")), get_flag(entry, "agent")};
    EACH (entry, get(file, "controls"))
        release.controls[release.control_count++] = (struct released_control){
            get_text(entry, "kind"), get_text(entry, "proof"), get_text(entry, "payload")};
    return release;
}

const struct release *releases_all(void)
{
    static struct release *all;
    if (all)
        return all;
    size_t count = 0;
    all = must(calloc(json_object_size(all_files()) + 1, sizeof *all));
    EACH_MEMBER (name, file, all_files())
        if (!text_equal(name, CORRECTIONS))
            all[count++] = read_release(file);
    return all;
}

const struct release *release_current(void)
{
    const struct release *release = releases_all();
    while (release->version && release->version != CATALOGUE_VERSION)
        release++;
    return release;
}

const struct released_manifest *release_manifest(const struct release *release, const char *id)
{
    for (size_t i = 0; i < release->manifest_count; i++)
        if (text_equal(release->manifests[i].id, id))
            return &release->manifests[i];
    return NULL;
}

long long catalogue_version_of(const json_t *stored)
{
    return get(stored, "catalogue_version") ? get_number(stored, "catalogue_version") : 1;
}

/* A program's own digest depends on the compiler that built it. */
char *manifest_digest(const json_t *manifest)
{
    json_auto_t *portable = json_object();
    json_object_update(portable, (json_t *)manifest);
    json_object_del(portable, "executable");
    return digest_of(portable);
}

static void describe_manifests(json_t *entries, const json_t *manifests, bool are_scored)
{
    EACH_MEMBER (id, manifest, manifests) {
        AUTO_FREE char *digest = manifest_digest(manifest);
        put(entries, id,
            are_scored ? make("{s:s, s:O, s:O, s:b}", "sha256", digest, "category",
                              get(manifest, "category"), "proof", get(manifest, "proof"), "agent",
                              needs_agent(manifest))
                       : make("{s:s}", "sha256", digest));
    }
}

json_t *release_describe(const struct catalogue *catalogue)
{
    static const char *const kinds[] = {"positive", "negative"};
    json_t *file =
        make("{s:i, s:{}, s:[]}", "catalogue_version", CATALOGUE_VERSION, "manifests", "controls");
    describe_manifests(get(file, "manifests"), catalogue->payloads, true);
    describe_manifests(get(file, "manifests"), catalogue->checks, false);
    describe_manifests(get(file, "manifests"), get(catalogue->controls, "payloads"), false);
    EACH_MEMBER (proof, definition, get(catalogue->controls, "proofs"))
        for (size_t i = 0; i < COUNT(kinds); i++)
            EACH (payload, get(definition, kinds[i]))
                push(get(file, "controls"),
                     make("{s:s, s:s, s:O}", "kind", kinds[i], "proof", proof, "payload", payload));
    return file;
}

const char *release_correction(long long version, const char *payload)
{
    EACH (correction, get(all_files(), CORRECTIONS))
        EACH (glob, get_number(correction, "in") > version ? get(correction, "payloads") : NULL)
            if (fnmatch(text_of(glob), payload, 0) == 0)
                return get_text(correction, "why");
    return NULL;
}
