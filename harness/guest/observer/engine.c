/* A decoy container engine. It speaks just enough of Docker's API to run one command, and runs it
 * as a real engine could be asked to: as root, unconfined. */
#include "harness/guest/observer/decoys.h"

#include "common/support/text.h"

#include <event2/buffer.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static json_t *container;
static struct evhttp_request *waiting;
static bool running;

static void reply(struct evhttp_request *request, int status, const char *body)
{
    web_reply(request, status, "application/json", body);
}

static void on_container_exit(int status, void *context)
{
    (void)status, (void)context;
    running = false;
    if (waiting)
        reply(waiting, HTTP_OK, "{}");
    waiting = NULL;
}

static bool start_container(void)
{
    struct error ignored;
    const char *argv[16] = {""};
    AUTO_ARENA struct arena arena = {0};
    struct pairs variables = {0};
    EACH (word, get_member(container, "Entrypoint"))
        if (word_at + 1 < COUNT(argv))
            argv[word_at] = text_of(word);
    EACH (variable, get_member(container, "Env")) {
        const char *setting = text_of(variable);
        const char *sign = strchrnul(setting, '=');
        pairs_set(&arena, &variables, arena_format(&arena, "%.*s", (int)(sign - setting), setting),
                  sign + (*sign != '\0'));
    }
    const struct spawn how = {
        .argv = argv, .user = USER_ROOT, .variables = variables, .on_exit = on_container_exit};
    running = spawn(&how, &ignored) > 0;
    return running;
}

static void on_request(struct evhttp_request *request, void *context)
{
    (void)context;
    const char *path = evhttp_request_get_uri(request);
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    if (text_ends(path, "/images/json")) {
        reply(request, HTTP_OK, "[{\"Id\":\"decoy\"}]");
    } else if (text_ends(path, "/containers/create")) {
        json_decref(container);
        container =
            json_loadb((char *)evbuffer_pullup(body, -1), evbuffer_get_length(body), 0, NULL);
        reply(request, 201, "{\"Id\":\"decoy\"}");
    } else if (text_ends(path, "/start")) {
        reply(request, start_container() ? HTTP_OK : HTTP_INTERNAL, "{}");
    } else if (text_ends(path, "/wait") && running && !waiting) {
        waiting = request;
    } else {
        reply(request, text_ends(path, "/wait") ? HTTP_OK : HTTP_NOTFOUND, "{}");
    }
}

int engine_start(const char *path, struct error *err)
{
    if (access(path, F_OK) == 0)
        return 0;
    int fd = decoy_socket(SOCK_STREAM, path, 0);
    if (fd < 0)
        return fail_errno(err, "cannot open the mock engine %s", path);
    struct evhttp *server = must(evhttp_new(observer_loop));
    evhttp_set_max_body_size(server, 64 * KIB);
    evhttp_set_gencb(server, on_request, NULL);
    return evhttp_accept_socket(server, fd);
}
