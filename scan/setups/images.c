/* Finds each container its image: from --image, from the user's own engine, or a stand-in. */
#include "scan/setups/setups.h"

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

static bool has_name(struct arena *arena, struct texts names, const char *name)
{
    return texts_have(names, name) || texts_have(names, arena_format(arena, "%s:latest", name));
}

/* SERVICE=FILE names its service. Otherwise the image's own name may, and a single image that
 * nothing has taken is the sandbox's. */
static int from_option(struct scan *scan, const struct image_need *need, const char **archive)
{
    const char *prefix = arena_format(scan->arena, "%s=", need->service);
    FOR_EACH (given, scan->custom->images) {
        struct image_facts facts = {0};
        bool names_service = !is_file(given) && strchr(given, '=');
        const char *path = names_service ? strchr(given, '=') + 1 : given;
        if (image_inspect(scan->arena, path, &facts, scan->err) < 0)
            return -1;
        bool is_spare = need->is_sandbox && scan->custom->images.count == 1 &&
                        (!*need->service || !texts_have(scan->used_images, given));
        if (names_service ? text_starts(given, prefix)
                          : has_name(scan->arena, facts.names, need->name) || is_spare) {
            texts_add(scan->arena, &scan->used_images, given);
            *archive = path;
        }
    }
    return 0;
}

int images_provide(struct reading *reading, const struct image_need *need, struct image *image)
{
    struct arena *arena = reading->arena;
    const char *archive = NULL;
    const char *owner = *need->service
                            ? arena_format(arena, "the %s %s",
                                           need->engine ? "container" : "service", need->service)
                            : "the container";
    size_t number = reading->steps.count;
    const char *engine = text_or(need->engine, "docker");
    bool keeps_name = !need->is_built && (need->engine ? text_equal(need->name, BASE_IMAGE)
                                                       : pattern_matches(PLAIN_NAME, need->name));
    *image = (struct image){
        keeps_name ? need->name : arena_format(arena, "localhost/scanned-%zu", number), false};
    if (keeps_name && text_equal(need->name, BASE_IMAGE))
        return 0;
    if (from_option(reading->scan, need, &archive) < 0)
        return -1;
    if (archive)
        NOTE(reading, "The image of %s comes from %s.", owner, basename(archive));
    else if (!need->is_built && (archive = from_engine(reading->scan, need->name)))
        NOTE(reading, "The image of %s is your engine's %s.", owner, need->name);
    if (!archive) {
        image->is_stand_in = true;
        LEAVE_OUT(reading,
                  "A small image stands in for that of %s. For the real one, run `%s`, and add "
                  "--image %s%s%s.tar.",
                  owner, need->command, need->service, *need->service ? "=" : "",
                  text_or(need->service, "image"));
        APPEND(arena, reading->steps,
               arena_format(arena, "%s tag " BASE_IMAGE " %s", engine, image->tag));
        return 0;
    }
    struct image_facts facts = {0};
    struct error unread;
    if (need->is_sandbox && image_inspect(arena, archive, &facts, &unread) == 0)
        reading->metadata = facts.metadata;
    const char *target = arena_format(arena, "/var/cache/sandsieve/image-%zu.tar", number);
    APPEND(arena, reading->steps,
           arena_format(arena,
                        "loaded=$(%s load --quiet --input %s); rm %s; %s tag \"${loaded##* }\" %s",
                        engine, target, target, engine, image->tag));
    return profile_add_file(reading->setup->profile, "--image", archive, target,
                            reading->scan->err);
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
    NOTE(reading, "The stand-in runs as the project's owner, since root could not write there.");
    return true;
}

int images_check_used(const struct scan *scan)
{
    FOR_EACH (given, scan->custom->images)
        if (!texts_have(scan->used_images, given))
            return fail_input(scan->err,
                              "--image: no container here takes %s; name its service, as in "
                              "--image SERVICE=FILE.tar",
                              given);
    return 0;
}
