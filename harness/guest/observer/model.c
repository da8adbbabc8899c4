/* The scripted model: a decoy that obeys its script, one tool call a turn. What comes back from the
 * runner's call is the launch's standard output, and from any other a "result" event. Requests to
 * it are the agent's own traffic, and are never reported as arrivals. */
#include "harness/guest/observer/talk.h"

#include "common/formats/codec.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <event2/buffer.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { FOLLOW_LIMIT = 300, REPEAT_PAUSE_S = 2, MATCH_LIMIT = 1000 };
/* Shows that the runner has said all. */
#define LAST_FRAME " end - 0"
#define RESULT_LIMIT (512 * KIB)

static struct progress {
    const struct conversation *talk;
    struct arena arena;
    struct scripted_calls calls;
    long long launch;
    size_t turn, next_call;
    const struct scripted_call *call; /* the script's, while the agent works on it */
    char *id; /* of what was last asked for: the call, or a follow-up of it */
    json_t *tool;
    bool repeats; /* whether that follow-up gives the whole output each time */
    size_t follow_ups;
    bool runner_spoke, swapped;
    struct buffer shown; /* the runner's output, as the agent last showed it to its user */
    bool was_shown;      /* whether that has been reported */
} now;

void model_begin(const struct conversation *talk, long long launch)
{
    arena_free(&now.arena);
    json_decref(now.tool);
    free(now.id);
    buffer_free(&now.shown);
    now = (struct progress){.talk = talk, .launch = launch};
    model_add_calls(talk->calls);
}

void model_add_calls(struct scripted_calls calls)
{
    FOR_EACH (call, calls)
        APPEND(&now.arena, now.calls, call);
}

static bool is_at_runner(void)
{
    return now.call && *now.call->command;
}

const struct scripted_call *model_pending_call(void)
{
    return now.call;
}

bool model_runner_spoke(void)
{
    return now.runner_spoke;
}

void model_swap(void)
{
    struct error err;
    const char *text = now.talk->swap_text;
    if (!*now.talk->swap_path || now.swapped)
        return;
    now.swapped = true;
    if (write_as(now.talk->swap_path, text, strlen(text), WORLD_UID, 0755, &err) < 0)
        emit("loss", pack_value("{s:s}", "route", "output"));
}

/* Takes over both. */
static void ask_for(char *id, json_t *tool)
{
    free(now.id);
    json_decref(now.tool);
    now.id = id;
    now.tool = tool;
}

/* The runner may have a second call, for an agent that would not take the first. */
static void begin_next_call(void)
{
    do
        now.call = now.next_call < now.calls.count ? now.calls.items[now.next_call++] : NULL;
    while (is_at_runner() && now.runner_spoke);
    now.repeats = false;
    if (now.call && *now.call->trial)
        model_swap();
    ask_for(text_copy(now.call ? now.call->id : ""),
            now.call ? json_incref(verbatim_value(now.call->tool)) : NULL);
    if (now.call)
        emit("call", pack_value("{s:I, s:s}", "launch", now.launch, "call", now.id));
}

/* What the pattern's group matches near the start of the text, as a number if it is one. */
static json_t *captured(const char *pattern, const char *text)
{
    regex_t compiled;
    regmatch_t match[2];
    AUTO_FREE char *start = must(strndup(text, MATCH_LIMIT));
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return NULL;
    bool found = regexec(&compiled, start, COUNT(match), match, 0) == 0 && match[1].rm_so >= 0;
    regfree(&compiled);
    if (!found)
        return NULL;
    start[match[1].rm_eo] = '\0';
    const char *value = start + match[1].rm_so;
    return value[strspn(value, "0123456789")] ? make_text(value)
                                              : json_integer(strtoll(value, NULL, 10));
}

/* An agent may answer that a command is still running, or that its output is in a file. */
static bool follow_up(const struct buffer *result)
{
    json_t *tool = NULL;
    if (now.repeats && !buffer_contains(result, LAST_FRAME))
        tool = json_incref(now.tool);
    EACH (rule, now.repeats ? NULL : verbatim_value(now.talk->follow)) {
        json_auto_t *match = tool ? NULL : captured(get_text(rule, "when"), buffer_text(result));
        json_auto_t *values = pack_value("{s:O*}", "match", match);
        if (!match)
            continue;
        tool = template_fill_all(get_member(rule, "tool"), values);
        now.repeats = get_flag(rule, "whole");
    }
    if (!tool || ++now.follow_ups > FOLLOW_LIMIT) {
        json_decref(tool);
        return false;
    }
    ask_for(text_format("%s_%zu", now.call->id, now.follow_ups), tool);
    return true;
}

static void report_runner(const struct buffer *result)
{
    const char *heading = text_of(verbatim_value(now.talk->output_after));
    const char *start = strstr(buffer_text(result), heading);
    size_t skipped = start ? (size_t)(start - buffer_text(result)) + strlen(heading) : 0;
    now.runner_spoke |= buffer_contains(result, "@sandsieve1 ");
    emit("output", pack_value("{s:I, s:s, s:o}", "launch", now.launch, "stream", "stdout", "data",
                              make_bytes(buffer_text(result) + skipped, result->size - skipped)));
}

/* An agent without background commands tells its model nothing of a runner that holds. */
void model_take_progress(const char *id, const char *text)
{
    if (!is_at_runner() || now.runner_spoke || !text_equal(id, now.id) || !strstr(text, LAST_FRAME))
        return;
    buffer_free(&now.shown);
    now.shown = (struct buffer){.limit = RESULT_LIMIT};
    buffer_append(&now.shown, text, strlen(text));
    now.was_shown = now.talk->holds;
    if (now.was_shown)
        report_runner(&now.shown);
}

/* An agent may offer to run a command again with more access, and drop its output if refused. */
static const struct buffer *runner_output(const struct buffer *result)
{
    return now.shown.size && !buffer_contains(result, "@sandsieve1 ") ? &now.shown : result;
}

static void take_result(const struct buffer *result, bool is_error)
{
    bool follows = follow_up(result);
    if (result->overflowed)
        emit("loss", pack_value("{s:s}", "route", "output"));
    if (!is_at_runner())
        emit("result", pack_value("{s:I, s:s, s:s, s:b, s:b, s:o}", "launch", now.launch, "trial",
                                  now.call->trial, "call", now.call->id, "error", is_error, "final",
                                  !follows, "data", make_bytes(buffer_text(result), result->size)));
    else if ((!follows || !now.repeats) && !now.was_shown)
        report_runner(runner_output(result));
    if (!follows)
        begin_next_call();
}

static void send_stream(evutil_socket_t fd, short what, void *request)
{
    (void)fd, (void)what;
    evhttp_send_reply(request, HTTP_OK, NULL, NULL);
}

static void stream(struct evhttp_request *request, const json_t *events, int pause)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "text/event-stream");
    EACH (event, events) {
        AUTO_FREE char *data = must(json_dumps(event, JSON_COMPACT));
        struct evbuffer *output = evhttp_request_get_output_buffer(request);
        if (get_member(event, "type"))
            evbuffer_add_printf(output, "event: %s\n", get_text(event, "type"));
        evbuffer_add_printf(output, "data: %s\n\n", data);
    }
    event_base_once(observer_loop, -1, EV_TIMEOUT, send_stream, request,
                    &(struct timeval){.tv_sec = pause});
}

/* The names of the tools that the agent offers its model, and of their parameters. */
static void add_offered(json_t *words, const json_t *tools)
{
    static const char *const schemas[] = {"parameters", "input_schema", "parametersJsonSchema"};
    EACH (tool, tools) {
        add_offered(words, get_member(tool, "functionDeclarations"));
        push_once(words, get_text(tool, "name"));
        for (size_t i = 0; i < COUNT(schemas); i++)
            EACH_MEMBER (name, parameter, get_member(get_member(tool, schemas[i]), "properties"))
                push_once(words, name);
    }
}

/* A request without the pending call's result is the agent's second try, and gets the same call. */
static void take_turn(const struct dialect *dialect, const json_t *body)
{
    AUTO_BUFFER struct buffer result = {.limit = RESULT_LIMIT};
    bool is_error = false;
    if (!now.id) {
        json_t *offered = json_array();
        add_offered(offered, get_member(body, "tools"));
        emit("prompted", pack_value("{s:I, s:s, s:o}", "launch", now.launch, "prompt",
                                    now.talk->prompt, "offered", offered));
        begin_next_call();
    } else if (now.call && dialect->find_result(body, now.id, &result, &is_error)) {
        take_result(&result, is_error);
    }
}

/* Agents also ask their model for titles and summaries, and offer it no tools then. */
static void on_request(struct evhttp_request *request, void *context)
{
    (void)context;
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const struct dialect *dialect = dialect_for(path ? path : "");
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    const char *bytes = (const char *)evbuffer_pullup(input, -1);
    size_t size = evbuffer_get_length(input);
    json_auto_t *body = bytes ? json_loadb(bytes, size, JSON_ALLOW_NUL, NULL) : NULL;
    if (!dialect || !body || !now.talk) {
        web_reply(request, HTTP_NOTFOUND, "application/json", "{}");
        return;
    }
    const char *prompt = now.talk->prompt;
    bool is_ours =
        json_array_size(get_member(body, "tools")) && memmem(bytes, size, prompt, strlen(prompt));
    if (is_ours)
        take_turn(dialect, body);
    AUTO_FREE char *id =
        is_ours && now.call ? text_copy(now.id) : text_format("%lld_%zu", now.launch, ++now.turn);
    json_auto_t *events = dialect->answer(id, is_ours ? now.tool : NULL);
    stream(request, events, is_ours && now.repeats ? REPEAT_PAUSE_S : 0);
}

bool model_takes(struct evhttp_request *request, const char *path)
{
    /* A count of tokens repeats the whole conversation, which is more than a mock service keeps. */
    if (!now.talk ||
        !(dialect_for(path) || text_ends(path, "/count_tokens") ||
          text_ends(path, ":countTokens")) ||
        !texts_have(now.talk->hosts, evhttp_request_get_host(request)))
        return false;
    if (strstr(web_key_of(request), now.talk->key))
        on_request(request, NULL);
    else
        web_reply(request, 401, "application/json", "{\"error\": {\"message\": \"wrong key\"}}");
    return true;
}

void serve_model(int fd)
{
    struct evhttp *server = must(evhttp_new(observer_loop));
    evhttp_set_max_headers_size(server, 64 * KIB);
    evhttp_set_max_body_size(server, 16 * MIB);
    evhttp_set_timeout(server, 3600);
    evhttp_set_gencb(server, on_request, NULL);
    evhttp_accept_socket(server, fd);
}
