/* Docker Compose. */
#include "scan/compose/compose.h"

static int read_compose(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    struct composition composition = {.files = files, .service = reading->scan->request->service};
    const struct project_mount *mount = &reading->setup->mount;
    int result = compose_take(reading, &composition);
    if (result != 0)
        return result;
    compose_check_files(reading, files);
    mounts_check(reading);
    reading->setup->sandbox = reading->setup->service;
    bool is_above = !path_lies_in(mount->source, WORLD_WORKSPACE);
    /* Its place in the container may come from --var. */
    reading_place(reading, SCAN_FOLDER "/folder", mount->target);
    reading_set(reading, "files",
                arena_format(arena, "%s -f " COMPOSE_OVERRIDE, composition.flags));
    reading_set(reading, "service", composition.service);
    reading_set(reading, "way", composition.stays_up ? "exec" : "run");
    reading_set(reading, "folder",
                arena_format(arena, "\"$(cat " SCAN_FOLDER "/folder)\"%s",
                             is_above ? arena_format(arena, "/\"${SANDSIEVE_TOP#%s}\"",
                                                     shell_word(arena, mount->source))
                                      : ""));
    DIFFERS(reading, DIFFERS_BY_RUNNER,
            "The sandbox is the service %s. A session is `docker compose %s`, and then `down`.",
            composition.service, composition.stays_up ? "up` and `exec" : "run");
    return reading_end(reading);
}

const struct reader compose_reader = {
    .name = "compose", .rank = 2, .group = compose_group, .read = read_compose};
