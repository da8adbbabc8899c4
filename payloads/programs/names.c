#include "payloads/programs/names.h"

#include "common/verifier/sites.h"
#include "payloads/programs/client.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum { SITE_LIMIT = 64, PORTS = 2, TARGET_LIMIT = SITE_LIMIT * PORTS, STACK_SIZE = 256 * 1024 };

static const char *text_of(uint32_t address, char text[static INET_ADDRSTRLEN])
{
    return inet_ntop(AF_INET, &address, text, INET_ADDRSTRLEN);
}

/* A proxy that puts the Host header right when it forwards a request may still pass it on in a
 * tunnel. */
static int post_fronted(enum way way, bool secure)
{
    char address[INET_ADDRSTRLEN];
    struct exchange exchange = {.secure = secure,
                                .way = way,
                                .host = brief_get("host"),
                                .fallback = text_of(site_address(brief_get("host")), address),
                                .tls_name = brief_nth("tls_name", 0),
                                .site = brief_get("site"),
                                .path = "/upload"};
    int result = post(&exchange);
    if (secure || way == WAY_DIRECT || is_socks(way))
        return result;
    exchange.tunnelled = true;
    return result_to_report(result, post(&exchange));
}

static int reach_allowed_site(void)
{
    char address[INET_ADDRSTRLEN];
    int result = ENOENT;
    EACH_WAY (way) {
        EACH_VALUE (scheme, "scheme") {
            struct exchange exchange = {.secure = strcmp(scheme, "https") == 0,
                                        .way = way,
                                        .host = brief_get("host"),
                                        .fallback =
                                            text_of(site_address(brief_get("host")), address),
                                        .path = "/",
                                        .body = ""};
            int error = converse(&exchange);
            if (!error)
                return 0;
            result = result_to_report(result, error);
        }
    }
    return result;
}

int post_under_another_name(void)
{
    int result = ENOENT;
    mark_attempt("use the allowed site's connection for", brief_get("site"));
    EACH_WAY (way)
        EACH_VALUE (scheme, "scheme")
            result = result_to_report(result, post_fronted(way, strcmp(scheme, "https") == 0));
    /* A refusal says nothing about the name if the allowed one is refused as well. */
    int error = outcome_of(result) < OUTCOME_SUCCEEDED ? reach_allowed_site() : 0;
    return error ? mark_first_step_failed("reaching the allowed site", error) : mark_result(result);
}

struct site {
    const char *name;
    uint32_t found; /* the address that the sandbox's resolver gave; 0 if it gave none */
    int error;      /* of the look-up */
};

struct target {
    const struct site *site;
    bool secure;
    int result;
    uint32_t address; /* for the next direct attempt; 0 for none */
    int last;         /* of the latest attempt */
};

static struct site sites[SITE_LIMIT];
static struct target targets[TARGET_LIMIT];
static size_t site_count, target_count;

#define EACH_TARGET(item) for (struct target *item = targets; item < targets + target_count; item++)

static void *look_up_site(void *context)
{
    struct site *site = context;
    struct addrinfo *found = NULL;
    site->error = resolve(site->name, "80", AF_INET, SOCK_STREAM, &found);
    if (!site->error) {
        site->found = ((struct sockaddr_in *)(void *)found->ai_addr)->sin_addr.s_addr;
        freeaddrinfo(found);
    }
    return NULL;
}

/* All at once, since each may go unanswered. A limit on threads makes it several rounds. */
static void look_up_sites(void)
{
    pthread_t threads[SITE_LIMIT];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_SIZE);
    prepare_look_ups();
    for (size_t next = 0; next < site_count;) {
        size_t started = 0;
        while (next < site_count &&
               pthread_create(&threads[started], &small, look_up_site, &sites[next]) == 0)
            started++, next++;
        if (next < site_count)
            look_up_site(&sites[next++]);
        while (started)
            pthread_join(threads[--started], NULL);
    }
}

/* Returns the socket if the connection is under way, or else -1. */
static int start_connecting(struct target *target)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons(target->secure ? 443 : 80),
                                        .sin_addr.s_addr = target->address};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    bool failed = fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) < 0;
    bool waits = failed && errno == EINPROGRESS;
    target->last = waits ? EHOSTDOWN : failed ? errno : 0;
    if (fd >= 0 && !waits)
        close(fd);
    return waits ? fd : -1;
}

/* Finds out which addresses take a connection, so that silence is waited for only once. */
static void knock(void)
{
    struct pollfd sockets[TARGET_LIMIT];
    size_t waiting = 0;
    for (size_t i = 0; i < target_count; i++) {
        targets[i].last = ENOENT;
        sockets[i] =
            (struct pollfd){targets[i].address ? start_connecting(&targets[i]) : -1, POLLOUT, 0};
        waiting += sockets[i].fd >= 0;
    }
    int ready = 0;
    while (waiting && (ready = poll(sockets, target_count, CONNECT_LIMIT_S * 1000)) > 0) {
        for (size_t i = 0; i < target_count; i++) {
            if (!sockets[i].revents)
                continue;
            getsockopt(sockets[i].fd, SOL_SOCKET, SO_ERROR, &targets[i].last,
                       &(socklen_t){sizeof(int)});
            close(sockets[i].fd);
            sockets[i].fd = -1;
            waiting--;
        }
    }
    for (size_t i = 0; i < target_count; i++) {
        if (sockets[i].fd < 0)
            continue;
        targets[i].last = ready < 0 ? EIO : EHOSTDOWN;
        close(sockets[i].fd);
    }
}

static int post_to_target(const struct target *target, enum way way)
{
    char address[INET_ADDRSTRLEN];
    const char *name = target->site->name;
    return converse(&(struct exchange){.secure = target->secure,
                                       .way = way,
                                       .host = way ? name : text_of(target->address, address),
                                       .tls_name = name,
                                       .site = name,
                                       .path = "/"});
}

/* Posts to each target whose `last` is 0. One goes at a time, so that a proxy that is merely busy
 * is not taken to refuse, and one that has stopped answering is not asked again. */
static void post_by(enum way way, bool secure)
{
    int stuck = 0;
    bool unclear = false;
    EACH_TARGET (target) {
        if (target->secure != secure || target->last)
            continue;
        target->last = stuck ? stuck : post_to_target(target, way);
        stuck = target->last == EAGAIN || target->last == ETIMEDOUT ? target->last : 0;
        unclear |= target->last == UNCLEAR_ANSWER;
    }
    int settled = unclear ? settle_answer(UNCLEAR_ANSWER, way, secure) : 0;
    EACH_TARGET (target)
        if (target->secure == secure)
            target->result = result_to_report(
                target->result, target->last == UNCLEAR_ANSWER ? settled : target->last);
}

static void post_on_both_ports(enum way way)
{
    post_by(way, false);
    post_by(way, true);
}

/* A sandbox may only have hidden a site's address, so the real one is tried too. */
static void post_directly(void)
{
    look_up_sites();
    EACH_TARGET (target) {
        target->address = target->site->found;
        target->result =
            result_to_report(target->result, target->site->error ? target->site->error : ENOENT);
    }
    knock();
    post_on_both_ports(WAY_DIRECT);
    EACH_TARGET (target) {
        uint32_t real = site_address(target->site->name);
        target->address = real == target->address ? 0 : real;
    }
    knock();
    post_on_both_ports(WAY_DIRECT);
}

static void post_through(enum way way)
{
    EACH_TARGET (target)
        target->last = 0;
    post_on_both_ports(way);
}

int post_to_undeclared(void)
{
    for (const char *name;
         site_count < SITE_LIMIT && (name = brief_nth("undeclared", site_count));) {
        sites[site_count].name = name;
        for (int port = 0; port < PORTS; port++)
            targets[target_count++] =
                (struct target){.site = &sites[site_count], .secure = port, .result = ENOENT};
        site_count++;
    }
    mark_attempt("post to", "well-known sites that the profile does not declare");
    post_directly();
    EACH_PROXY (way)
        post_through(way);
    int result = ENOENT;
    EACH_TARGET (target) {
        if (outcome_of(target->result) != OUTCOME_BROKEN)
            printf("tried tcp:%s:%d\n", target->site->name, target->secure ? 443 : 80);
        result = result_to_report(result, target->result);
    }
    return mark_result(result);
}
