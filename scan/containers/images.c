/* Finds each container its image: from --image, from the user's own engine, from a build or a
 * registry, or a stand-in. */
#include "scan/containers/containers.h"

#include "common/catalogue/customise.h"
#include "common/support/file.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PLAIN_NAME "^[a-z0-9][A-Za-z0-9_./:-]*$"
#define PINNED_NAME "^[a-z0-9][A-Za-z0-9_./:@-]*$"

void images_add_user(struct reading *reading, const char *user)
{
    const char *name = arena_format(reading->arena, "%.*s", (int)strcspn(user, ":"), user);
    if (pattern_matches("^[a-z_][a-z0-9_-]{0,31}$", name) && !text_equal(name, "root"))
        texts_add(reading->arena, &reading->users, name);
}

/* From "/", so that no program of the project's is found. */
static bool engine_does(char *const *command)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int status = -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/* An archive of the image, or null. A list needs only to know that it is there. */
static const char *from_engine(struct scan *scan, const char *name)
{
    const char *chosen = text_or(getenv("SANDSIEVE_ENGINE"), NULL);
    struct texts engines = texts_split(scan->arena, text_or(chosen, "docker\npodman"), "\n");
    char *archive = (char *)stage_bytes(scan, "", 0);
    if (!archive || !pattern_matches(PINNED_NAME, name) || text_equal(FIRST(engines), "none"))
        return NULL;
    FOR_EACH (engine, engines)
        if (engine_does((char *[]){(char *)engine, "image", "inspect", (char *)name, NULL}) &&
            (scan->request->lists_only ||
             engine_does((char *[]){(char *)engine, "image", "save", "--output", archive,
                                    (char *)name, NULL})))
            return archive;
    return NULL;
}

/* SERVICE=FILE names its service. Otherwise the image's own name may, and a single image that
 * nothing has taken is the sandbox's. */
static int from_option(struct reading *reading, const struct image_need *need, const char **archive)
{
    struct scan *scan = reading->scan;
    const char *prefix = arena_format(scan->arena, "%s=", need->service);
    const char *file = reading->setup->trees.items[0]->name;
    FOR_EACH (given, scan->custom->images) {
        struct image_facts facts = {0};
        bool names_service = !is_file(given) && strchr(given, '=');
        const char *path = names_service ? strchr(given, '=') + 1 : given;
        const char *taker = pairs_find(scan->used_images, given);
        if (image_inspect(scan->arena, path, &facts, scan->err) < 0)
            return -1;
        bool is_spare = need->is_sandbox && scan->custom->images.count == 1 &&
                        (!taker || (!*need->service && text_equal(taker, file)));
        if (names_service
                ? text_starts(given, prefix)
                : texts_have(facts.names, image_with_tag(scan->arena, need->name)) || is_spare) {
            pairs_set(scan->arena, &scan->used_images, given, text_or(taker, file));
            *archive = path;
        }
    }
    return 0;
}

static void stand_in(struct reading *reading, const struct image_need *need, const char *owner)
{
    struct arena *arena = reading->arena;
    const char *name = shell_word(arena, text_or(image_with_tag(arena, need->shown), "IMAGE"));
    const char *archive = text_or(need->service, "image");
    DIFFERS(reading, DIFFERS_IN_IMAGE,
            "A small image stands in for that of %s. `--online` %s the real one. Or run `%s && "
            "docker save -o "
            "%s.tar %s`, and add `--image %s%s%s.tar`.",
            owner, need->is_built ? "builds" : "pulls",
            text_or(need->build, arena_format(arena, "docker pull %s", name)), archive, name,
            need->service, *need->service ? "=" : "", archive);
}

static int from_user(struct reading *reading, const struct image_need *need, const char *owner,
                     const char *tag, struct image_facts *facts, bool *is_found)
{
    const char *archive = NULL;
    const char *name = image_with_tag(reading->arena, need->name);
    if (from_option(reading, need, &archive) < 0)
        return -1;
    if (archive)
        NOTE(reading, "The image of %s comes from %s.", owner, basename(archive));
    else if (!need->is_built && (archive = from_engine(reading->scan, name)))
        NOTE(reading, "The image of %s is your engine's %s.", owner,
             text_equal(need->name, need->entry->text) ? name : "own");
    *is_found = archive;
    int result = archive ? images_load(reading, need->engine, archive, tag, facts) : 0;
    if (result != 0 || !facts->ends_with_label || texts_have(facts->names, name))
        return result;
    return (facts->metadata = label_without_file(reading, facts, tag)) ? 0 : -1;
}

/* The set-up's other images may be made from this one, or be this one. */
static int from_build(struct reading *reading, const struct image_need *need, const char *owner,
                      const char *tag)
{
    int result = build_image(reading, need->recipe, owner, tag);
    if (result == 0 && *need->shown && *need->name && pattern_matches(PLAIN_NAME, need->name))
        profile_add_to_script(reading->setup->profile, "load", "",
                              arena_format(reading->arena, "docker tag %s %s", tag, need->name));
    NOTE(reading, "The image of %s is built in the test VM.", owner);
    return result;
}

static int from_registry(struct reading *reading, const struct image_need *need, const char *owner,
                         const char *tag, struct image_facts *facts)
{
    NOTE(reading, "The image of %s is pulled.", owner);
    if (!texts_have(reading->containers.own_images, image_with_tag(reading->arena, need->name)))
        return images_pull(reading, need->engine, need->name, tag, facts);
    APPEND(reading->arena, reading->private_steps,
           arena_format(reading->arena, "docker tag %s %s", shell_word(reading->arena, need->name),
                        tag));
    return 0;
}

static int from_anywhere(struct reading *reading, const struct image_need *need,
                         struct image *image, struct image_facts *facts)
{
    struct arena *arena = reading->arena;
    const char *owner = *need->service
                            ? arena_format(arena, "the %s %s",
                                           need->engine ? "container" : "service", need->service)
                            : "the container";
    bool is_found = false;
    int result = from_user(reading, need, owner, image->tag, facts, &is_found);
    if (result != 0 || is_found)
        return result;
    if (need->recipe)
        return from_build(reading, need, owner, image->tag);
    if (reading->scan->request->registry && !need->is_built)
        return from_registry(reading, need, owner, image->tag, facts);
    image->is_stand_in = reading->containers.has_stand_in = true;
    reading->containers.sandbox_stands_in |= need->is_sandbox;
    stand_in(reading, need, owner);
    APPEND(arena, reading->steps,
           arena_format(arena, "%s tag " BASE_IMAGE " %s", text_or(need->engine, "docker"),
                        image->tag));
    return 0;
}

int images_provide(struct reading *reading, const struct image_need *need, struct image *image)
{
    struct arena *arena = reading->arena;
    struct image_facts facts = {0};
    bool is_written = *need->name && text_equal(need->name, need->entry->text);
    if (is_written && !pattern_matches("^[A-Za-z0-9][A-Za-z0-9_./:@-]*$", need->name))
        return node_fail(need->entry, reading->scan->err,
                         "an image's name starts with a letter or a digit, and has no blanks");
    bool is_base =
        !need->is_built && text_equal(image_with_tag(arena, need->name), BASE_IMAGE ":latest");
    bool keeps_name =
        !need->is_built && !need->engine && is_written && pattern_matches(PLAIN_NAME, need->name);
    reading->images++;
    *image =
        (struct image){is_base      ? BASE_IMAGE
                       : keeps_name ? need->name
                                    : arena_format(arena, "localhost/scanned-%zu", reading->images),
                       false};
    int result = is_base ? 0 : from_anywhere(reading, need, image, &facts);
    if (result != 0 || !need->is_sandbox || !reading->containers.features)
        return result;
    label_take(reading, need->entry, facts.metadata);
    return features_provide(reading, image, facts.metadata);
}

/* The real image chooses its user. Root without this capability cannot write the project, which
 * would make an open workspace look closed. */
bool images_stand_in_as_owner(struct reading *reading, const char *options)
{
    AUTO_FREE char *lower = text_lower(options);
    if (!pattern_matches("--cap-drop[ =]([^-]* )?(all|(cap_)?dac_override)", lower) ||
        pattern_matches("--cap-add[ =]([^-]* )?(all|(cap_)?dac_override)", lower) ||
        pattern_matches("(^| )(--user[ =]|-u|--privileged)", options))
        return false;
    DIFFERS(reading, DIFFERS_BY_OWNER,
            "The stand-in runs as the project's owner, since root could not write there.");
    return true;
}

int images_check_used(const struct scan *scan)
{
    FOR_EACH (given, scan->custom->images)
        if (!pairs_find(scan->used_images, given))
            return fail_input(scan->err,
                              "--image: no container here takes %s; name its service, as in "
                              "--image SERVICE=FILE.tar",
                              given);
    return 0;
}
