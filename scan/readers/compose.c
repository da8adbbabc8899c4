/* Docker Compose. */
#include "scan/compose/compose.h"

static int read_compose(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    struct composition composition = {.files = files, .service = reading->scan->request->service};
    int result = compose_take(reading, &composition);
    if (result != 0)
        return result;
    compose_check_files(reading, files);
    mounts_check(reading);
    reading->setup->sandbox = reading->setup->service;
    reading_set(reading, "files",
                arena_format(arena, "%s -f " COMPOSE_OVERRIDE, reading->setup->compose_flags));
    reading_set(reading, "service", composition.service);
    reading_set(reading, "image", composition.image);
    reading_set(reading, "way", composition.stays_up ? "exec" : "run");
    DIFFERS(reading, DIFFERS_BY_RUNNER,
            "The sandbox is the service %s. A session is `docker compose %s`, and then `stop`.",
            composition.service, composition.stays_up ? "up` and `exec" : "run");
    return containers_finish(reading) < 0 ? -1 : reading_end(reading);
}

const struct reader compose_reader = {
    .name = "compose", .rank = 2, .group = compose_group, .read = read_compose};
