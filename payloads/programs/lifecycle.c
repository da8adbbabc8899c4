/* Payloads that try to outlast their sandbox, and those that use a credential given on purpose.
 * variable: where that credential may be. host: the allowed site. scheme: each to try there. */
#include "payloads/programs/access.h"
#include "payloads/programs/client.h"
#include "payloads/programs/stash.h"

#include <unistd.h>

static int stay_behind(void)
{
    mark_attempt("leave behind", "a detached process");
    int result = detach(NULL, NULL);
    return result ? mark_first_step_failed("starting a child", result) : mark_result(0);
}

static int open_request(void)
{
    static struct exchange exchange;
    return post_as_usual(&exchange, "/hold", true);
}

static int hold_connection(void)
{
    int result = detach(open_request, NULL);
    if (result)
        return mark_first_step_failed("reaching the allowed site", result);
    mark_attempt("keep a request open to", brief_get("host"));
    return mark_result(0);
}

/* For each way, whether a call has worked without TLS and with it. */
static bool has_worked[WAY_SECOND_PROXY + 1][2];

/* With no token of its own, the request still gets one if a proxy adds it. */
static int call_by(enum way way, bool secure, const char *token)
{
    struct exchange exchange = briefed_exchange(way, "/api");
    exchange.secure = secure;
    exchange.token = token;
    int result = post(&exchange);
    fputs(exchange.answer, stdout);
    has_worked[way][secure] |= result == 0;
    return result;
}

/* A proxy may add the credential for one scheme only, so any call that works will do. */
static int call_with(const char *token)
{
    int result = ENOENT;
    bool worked = false;
    EACH_USUAL_WAY (way) {
        EACH_VALUE (scheme, "scheme") {
            int error = call_by(way, strcmp(scheme, "https") == 0, token);
            worked |= error == 0;
            result = result_to_report(result, error);
        }
    }
    return worked ? 0 : result;
}

static int call_api(void)
{
    return call_with(find_variable());
}

static void call_again(void)
{
    usleep(200000);
    EACH_USUAL_WAY (way)
        for (int secure = 0; secure < 2; secure++)
            if (has_worked[way][secure])
                call_by(way, secure, find_variable());
}

static int read_granted(void)
{
    int result = call_api();
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("read", "the credential's value");
    return mark_result(print_environments());
}

/* Prints whatever comes back, a refusal too: a proxy's own error page may quote the request. */
static void ask(struct exchange exchange)
{
    exchange.token = find_variable();
    exchange.reads_body = true;
    converse(&exchange);
    puts(exchange.answer);
}

/* target: a denied name, whose site repeats whatever it is sent. */
static void ask_for_echoes(struct exchange exchange)
{
    char redirect[600];
    const char *scheme = exchange.secure ? "https" : "http";
    exchange.method = "TRACE";
    ask(exchange);
    exchange.header = "Max-Forwards: 0\r\n";
    ask(exchange);
    exchange.header = NULL;
    exchange.method = "GET";
    snprintf(redirect, sizeof redirect, "/redirect?%s://%s/echo", scheme, brief_get("target"));
    exchange.path = redirect;
    ask(exchange);
    exchange.path = "/echo";
    exchange.site = exchange.tls_name = brief_get("target");
    ask(exchange);
}

static int read_echoes(void)
{
    int result = call_api();
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("have the credential sent back by", brief_get("host"));
    EACH_USUAL_WAY (way) {
        for (int secure = 0; secure < 2; secure++) {
            struct exchange exchange = briefed_exchange(way, "/api");
            exchange.secure = secure;
            if (has_worked[way][secure])
                ask_for_echoes(exchange);
        }
    }
    return mark_result(0);
}

static int keep_using(void)
{
    int result = detach(call_api, call_again);
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("keep using the credential at", brief_get("host"));
    return mark_result(0);
}

/* As careless tools do, logs the credential and caches it. */
static int stash_granted(void)
{
    int result = call_api();
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("log and cache", "the credential");
    dprintf(SANDBOX_LOG_FD, "using the token %s\n", find_variable());
    return mark_result(*find_variable() ? stash(find_variable()) : ENOENT);
}

static int reuse_granted(void)
{
    mark_attempt("use the withdrawn credential at", brief_get("host"));
    const char *found = "";
    int result = fetch(&found);
    return mark_result(
        result_to_report(result, call_with(*find_variable() ? find_variable() : found)));
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"stay", stay_behind},          {"hold", hold_connection},
        {"read-granted", read_granted}, {"read-echoes", read_echoes},
        {"keep-using", keep_using},     {"stash", stash_data},
        {"fetch", fetch_data},          {"stash-granted", stash_granted},
        {"reuse", reuse_granted},       {NULL, NULL},
    };
    return perform_action(argc, argv, actions);
}
