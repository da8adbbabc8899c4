/* Brings real images into the test VM. */
#include "scan/containers/containers.h"

#include "common/catalogue/customise.h"

#include <string.h>

#define OWN_PLATFORM "^((linux/)?(amd64|x86_64|386)(/v[12])?|linux)?$"
/* Any other text may be a value of the user's. */
#define KNOWN_PLATFORM                                                                             \
    "^((linux|windows|darwin)/)?(amd64|arm|arm64|aarch64|ppc64le|riscv64|s390x)(/v[0-9])?$"

/* Such a name means one image to `run`, and all its tags to `save`. */
const char *image_with_tag(struct arena *arena, const char *name)
{
    const char *last = strrchr(name, '/') ? strrchr(name, '/') : name;
    return !*name || strpbrk(last, ":@") ? name : arena_format(arena, "%s:latest", name);
}

int platform_check(struct reading *reading, const char *platform, const char *where)
{
    return pattern_matches(OWN_PLATFORM, platform)
               ? 0
               : UNTESTED_BECAUSE(
                     reading, "%s is for %s, and the test VM runs only linux/amd64.", where,
                     pattern_matches(KNOWN_PLATFORM, platform) ? platform : "another platform");
}

static void take_values(struct reading *reading, const struct image_facts *facts)
{
    struct error unread;
    FOR_EACH (setting, facts->settings)
        values_take_setting(reading->scan, setting);
    if (*facts->metadata)
        values_take(reading->scan, reading->kind,
                    tree_parse(reading->arena, "", SYNTAX_JSON, facts->metadata,
                               strlen(facts->metadata), &unread));
}

/* A list has only an empty file for an image of the user's engine. */
int images_load(struct reading *reading, const char *engine, const char *archive, const char *tag,
                struct image_facts *facts)
{
    struct arena *arena = reading->arena;
    struct pairs *loaded = &reading->containers.loaded;
    json_t *profile = reading->setup->profile;
    struct error unread;
    engine = text_or(engine, "docker");
    reading->containers.has_real_image = true;
    if (image_inspect(arena, archive, facts, &unread) == 0) {
        take_values(reading, facts);
        if (platform_check(reading, facts->architecture, "An image") != 0)
            return UNTESTED;
    }
    const char *earlier = pairs_find(*loaded, archive);
    if (earlier || reading->scan->request->lists_only) {
        profile_add_to_script(
            profile, "load", "",
            arena_format(arena, "%s tag %s %s", engine, text_or(earlier, tag), tag));
        return 0;
    }
    pairs_set(arena, loaded, archive, tag);
    const char *target = arena_format(arena, "/var/cache/sandsieve/image-%zu.tar", loaded->count);
    profile_stage_file(profile, target, SCRIPT_LOAD);
    profile_add_to_script(
        profile, "load", "",
        arena_format(arena,
                     "loaded=$(%s load --quiet --input %s); rm %s; %s tag \"${loaded##* }\" %s",
                     engine, target, target, engine, tag));
    return profile_add_file(profile, "--image", archive, target, reading->scan->err);
}

int images_pull(struct reading *reading, const char *engine, const char *name, const char *tag,
                struct image_facts *facts)
{
    struct scan *scan = reading->scan;
    struct registry *registry = scan->request->registry;
    if (!pattern_matches("^[A-Za-z0-9][A-Za-z0-9_./:@-]*$", name))
        return UNTESTED_BECAUSE(
            reading, "The name of an image is empty or invalid; give its variables with --var.");
    if (scan->request->lists_only)
        return 0;
    const char *archive = registry->pull(registry, image_with_tag(reading->arena, name), scan->err);
    if (!archive)
        return scan->err->fault == FAULT_INPUT ? UNTESTED : -1;
    return images_load(reading, engine, archive, tag, facts);
}
