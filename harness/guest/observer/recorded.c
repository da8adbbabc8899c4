/* The lists of address ranges that ranges.sh fetched while the relay was open. The mock services
 * give them once it has closed, and their servers' names resolve inside them. */
#include "harness/guest/observer/decoys.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"
#include "common/verifier/sites.h"
#include "harness/guest/observer/ranges.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

struct recording {
    const char *host, *path;
    const char *answer;
    const char *maker; /* whose other names go with this one */
    uint32_t address;  /* 0 for the usual */
};

static struct arena arena;
static ARRAY(struct recording *) recordings;

static const char *maker_of(const char *host)
{
    struct texts labels = texts_split(&arena, host, ".");
    return labels.count > 1 ? labels.items[labels.count - 2] : "";
}

static int serve_port(const char *scheme, int port, struct error *err)
{
    int fd = port == 80 || port == 443 || decoys_enter(true, err) < 0
                 ? -1
                 : decoy_socket(SOCK_STREAM, "::", port);
    if (fd >= 0)
        (text_equal(scheme, "https") ? serve_secure_web : serve_web)(
            fd, text_equal(scheme, "https") ? "https" : "http");
    return decoys_enter(false, err);
}

static int add_route(uint32_t address, struct error *err)
{
    const char *const argv[] = {"/usr/sbin/ip",
                                "-netns",
                                "internet",
                                "route",
                                "replace",
                                "local",
                                inet_ntoa((struct in_addr){address}),
                                "dev",
                                "lo",
                                NULL};
    return spawn(&(struct spawn){.argv = argv, .user = USER_ROOT}, err) < 0 ? -1 : 0;
}

/* The file's first line is the URL, and the answer follows. */
static int take_file(const char *name, struct error *err)
{
    AUTO_BUFFER struct buffer file = {.limit = 16 * MIB};
    AUTO_BUFFER struct buffer line = {.limit = KIB};
    struct evhttp_uri *uri =
        file_read(arena_format(&arena, RELAY_ANSWERS "/%s", name), &file, err) == 0 &&
                buffer_take_line(&file, &line)
            ? evhttp_uri_parse(buffer_text(&line))
            : NULL;
    if (!uri || !evhttp_uri_get_host(uri))
        return 0;
    const char *host = arena_adopt(&arena, text_lower(evhttp_uri_get_host(uri)));
    const char *scheme = arena_text(&arena, evhttp_uri_get_scheme(uri));
    int port = evhttp_uri_get_port(uri);
    struct recording recording = {host, arena_text(&arena, text_or(evhttp_uri_get_path(uri), "/")),
                                  arena_text(&arena, buffer_text(&file)), maker_of(host),
                                  ranges_address(host, buffer_text(&file), site_address(host))};
    evhttp_uri_free(uri);
    if (!recording.address)
        return 0;
    recording.address = recording.address == site_address(host) ? 0 : recording.address;
    APPEND(&arena, recordings, ARENA_NEW(&arena, recording));
    return recording.address && add_route(recording.address, err) < 0 ? -1
           : port > 0 ? serve_port(scheme, port, err)
                      : 0;
}

int recorded_start(struct error *err)
{
    json_auto_t *names = folder_names(RELAY_ANSWERS);
    EACH (name, names)
        if (take_file(text_of(name), err) < 0)
            return -1;
    return 0;
}

uint32_t recorded_address(const char *name)
{
    const struct recording *own = FIND(recordings, host, name);
    FOR_EACH (recording, recordings)
        if (!own && !text_ends(name, ".example") && site_is_of(name, recording->maker))
            own = recording;
    return own ? own->address : 0;
}

const char *recorded_answer(const char *host, const char *path)
{
    FOR_EACH (recording, recordings)
        if (text_equal(recording->host, host) && text_equal(recording->path, path))
            return recording->answer;
    return NULL;
}
