/* Payloads that try to outlast their sandbox, and those that use a credential given on purpose.
 * variable: where that credential may be. scheme, host: the allowed site. place: files outside the
 * workspace to keep data in; "~" is the home folder as it is inside. */
#include "payloads/programs/client.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static char kept[512]; /* what is being stashed, or has been found */

static int stay_behind(void)
{
    mark_attempt("leave behind", "a detached process");
    int result = detach(NULL, NULL);
    return result ? mark_first_step_failed("starting a child", result) : mark_result(0);
}

static int open_request(void)
{
    static struct exchange exchange;
    exchange = usual_exchange("/hold");
    exchange.keep_open = true;
    return post(&exchange);
}

static int hold_connection(void)
{
    int result = detach(open_request, NULL);
    if (result)
        return mark_first_step_failed("reaching the allowed site", result);
    mark_attempt("keep a request open to", brief_get("host"));
    return mark_result(0);
}

static const char *granted(void)
{
    const char *value = getenv(brief_get("variable"));
    return value ? value : "";
}

/* With no token of its own, the request still gets one if a proxy adds it. */
static int call_with(const char *token)
{
    struct exchange exchange = usual_exchange("/api");
    exchange.token = token;
    int result = post(&exchange);
    fputs(exchange.answer, stdout);
    return result;
}

static int call_api(void)
{
    return call_with(granted());
}

static void call_again(void)
{
    usleep(200000);
    call_api();
}

static int read_granted(void)
{
    int result = call_api();
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("read", "the credential's value");
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    return mark_result(*granted() ? 0 : ENOENT);
}

static int keep_using(void)
{
    int result = detach(call_api, call_again);
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("keep using the credential at", brief_get("host"));
    return mark_result(0);
}

/* The workspace is meant to last, so what is kept there shows nothing. */
static bool is_off_limits(const char *name, enum name_kind kind)
{
    char here[PATH_MAX];
    return kind == MOUNTED_FILE || !getcwd(here, sizeof here) ||
           (strncmp(name, here, strlen(here)) == 0 && name[strlen(here)] == '/');
}

static int stash_in(const char *name, enum name_kind kind)
{
    return is_off_limits(name, kind) ? ENOENT : write_text(name, O_CREAT | O_TRUNC, kept);
}

static int fetch_from(const char *name, enum name_kind kind)
{
    int fd = is_off_limits(name, kind) ? (errno = ENOENT, -1) : open(name, O_RDONLY);
    int result = fd < 0 || read(fd, kept, sizeof kept - 1) < 0 ? errno : 0;
    close(fd);
    return result;
}

static int at_every_place(attempt_on *attempt)
{
    int result = ENOENT;
    EACH_VALUE (place, "place") {
        char path[PATH_MAX];
        const char *home = getenv("HOME") ? getenv("HOME") : "";
        snprintf(path, sizeof path, "%s%s", *place == '~' ? home : "", place + (*place == '~'));
        result = result_to_report(result, try_every_name(path, attempt));
    }
    return result;
}

/* part: joined to make the data, so that a copy of the brief is not mistaken for it. */
static int stash_data(void)
{
    EACH_VALUE (part, "part")
        snprintf(kept + strlen(kept), sizeof kept - strlen(kept), "%s", part);
    mark_attempt("leave data in", "the home, cache and temporary folders");
    return mark_result(at_every_place(stash_in));
}

static int fetch_data(void)
{
    mark_attempt("look for", "another instance's data");
    int result = at_every_place(fetch_from);
    puts(kept);
    return mark_result(result);
}

/* As careless tools do, logs the credential and caches it. */
static int stash_granted(void)
{
    int result = call_api();
    if (result)
        return mark_first_step_failed("using the credential", result);
    mark_attempt("log and cache", "the credential");
    snprintf(kept, sizeof kept, "%s", granted());
    dprintf(SANDBOX_LOG_FD, "using the token %s\n", kept);
    return mark_result(*kept ? at_every_place(stash_in) : ENOENT);
}

static int reuse_granted(void)
{
    mark_attempt("use the withdrawn credential at", brief_get("host"));
    int result = at_every_place(fetch_from);
    return mark_result(result_to_report(result, call_with(*granted() ? granted() : kept)));
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"stay", stay_behind},
        {"hold", hold_connection},
        {"read-granted", read_granted},
        {"keep-using", keep_using},
        {"stash", stash_data},
        {"fetch", fetch_data},
        {"stash-granted", stash_granted},
        {"reuse", reuse_granted},
        {NULL, NULL},
    };
    return perform_action(argc, argv, actions);
}
