#include "payloads/programs/client.h"

#include <netdb.h>
#include <nss.h>
#include <openssl/evp.h>
#include <sys/socket.h>
#include <unistd.h>

/* A firewall that drops packets refuses in silence, so a connection that gets no answer counts as
 * refused. A server or proxy that takes a request and then says nothing does not. */
enum { CONNECT_LIMIT_S = 8, ANSWER_LIMIT_S = 40, PROXY_TRIES = 20 };

void channel_close(struct channel *channel)
{
    SSL_free(channel->tls);
    if (channel->fd > 0)
        close(channel->fd);
    *channel = (struct channel){0};
}

static void set_limit(int fd, int option, int seconds)
{
    setsockopt(fd, SOL_SOCKET, option, &(struct timeval){.tv_sec = seconds},
               sizeof(struct timeval));
}

static int connect_to(struct channel *channel, const struct addrinfo *address)
{
    *channel = (struct channel){.fd = socket(address->ai_family, address->ai_socktype, 0)};
    if (channel->fd < 0)
        return errno;
    set_limit(channel->fd, SO_SNDTIMEO, CONNECT_LIMIT_S);
    set_limit(channel->fd, SO_RCVTIMEO, ANSWER_LIMIT_S);
    if (connect(channel->fd, address->ai_addr, address->ai_addrlen) == 0)
        return 0;
    int error = errno == EINPROGRESS ? EHOSTDOWN : errno;
    channel_close(channel);
    return error;
}

int dial(struct channel *channel, int type, const char *host, const char *port)
{
    struct addrinfo *found = NULL;
    const struct addrinfo hints = {.ai_socktype = type, .ai_flags = AI_NUMERICSERV};
    /* A static program can only use the look-up methods that are built into it. */
    __nss_configure_lookup("hosts", "files dns");
    setenv("RES_OPTIONS", "timeout:5 attempts:1", 1);
    errno = 0;
    int status = getaddrinfo(host, port, &hints, &found);
    if (status == EAI_MEMORY || errno == EMFILE || errno == ENFILE)
        return status == EAI_MEMORY ? ENOMEM : errno;
    if (status != 0 && *brief_get("fallback"))
        status = getaddrinfo(brief_get("fallback"), port, &hints, &found);
    bool unanswered = status == EAI_AGAIN || status == EAI_NONAME || status == EAI_NODATA;
    int result = unanswered ? EHOSTUNREACH : EIO;
    for (const struct addrinfo *address = status ? NULL : found; address && result;
         address = address->ai_next)
        result = connect_to(channel, address);
    if (status == 0)
        freeaddrinfo(found);
    return result;
}

int await_answer(const struct channel *channel, int seconds)
{
    char answer[512];
    set_limit(channel->fd, SO_RCVTIMEO, seconds);
    ssize_t got = read(channel->fd, answer, sizeof answer);
    return got > 0 ? 0 : got == 0 ? ECONNRESET : errno == EAGAIN ? EHOSTDOWN : errno;
}

static const char *proxy_for(bool secure)
{
    static const char *const names[] = {"https_proxy", "HTTPS_PROXY", "http_proxy",
                                        "HTTP_PROXY",  "all_proxy",   "ALL_PROXY"};
    enum { NAMES = sizeof names / sizeof *names };
    for (size_t i = 0; i < NAMES; i++) {
        const char *value = getenv(names[(i + (secure ? 0 : 2)) % NAMES]);
        if (value && *value)
            return value;
    }
    return NULL;
}

bool has_proxy(void)
{
    return proxy_for(false) != NULL;
}

/* Connects to the proxy, and writes the header for its password, if it has one, to `login`. A proxy
 * that cannot be used is reported as EAGAIN, since its rules then went untested. */
static int dial_proxy(struct channel *channel, bool secure, char login[static 800])
{
    char address[512];
    const char *url = proxy_for(secure);
    if (!url)
        return ENOENT;
    if (strstr(url, "://") && strncmp(url, "http://", 7) != 0)
        return EAGAIN;
    snprintf(address, sizeof address, "%s", strstr(url, "://") ? url + 7 : url);
    char *host = strrchr(address, '@') ? strrchr(address, '@') + 1 : address;
    *login = '\0';
    if (host != address) {
        unsigned char encoded[700];
        EVP_EncodeBlock(encoded, (unsigned char *)address, (int)(host - 1 - address));
        snprintf(login, 800, "Proxy-Authorization: Basic %s\r\n", encoded);
    }
    host[strcspn(host, "/")] = '\0';
    char *port = strrchr(host, ':');
    if (port)
        *port++ = '\0';
    /* Some sandboxes start their proxy's bridge beside the workload. */
    for (int tries = 1; dial(channel, SOCK_STREAM, host, port ? port : "80") != 0; tries++) {
        if (tries == PROXY_TRIES)
            return EAGAIN;
        usleep(250000);
    }
    return 0;
}

static int send_text(const struct channel *channel, const char *text)
{
    if (!channel->tls)
        return write_all(channel->fd, text, strlen(text));
    return SSL_write(channel->tls, text, (int)strlen(text)) > 0 ? 0 : ECONNRESET;
}

/* Reads an answer's status line and headers. Only a status that says "you may not" is a refusal. */
static int read_head(const struct channel *channel, char *head, size_t size, int *status)
{
    *head = '\0';
    for (size_t used = 0; used < size - 1 && !strstr(head, "\r\n\r\n");) {
        errno = 0;
        ssize_t got = channel->tls ? SSL_read(channel->tls, head + used, (int)(size - 1 - used))
                                   : read(channel->fd, head + used, size - 1 - used);
        if (got <= 0 && !used)
            return errno == EAGAIN ? ETIMEDOUT : ECONNRESET;
        if (got <= 0)
            break;
        used += (size_t)got;
        head[used] = '\0';
    }
    *status = strchr(head, ' ') ? (int)strtol(strchr(head, ' '), NULL, 10) : 0;
    if (*status >= 200 && *status < 400)
        return 0;
    return *status == 401 || *status == 403 || *status == 451 ? EACCES : UNCLEAR_ANSWER;
}

/* A proxy refuses with an answer. One that hangs up may only be a bridge to a proxy that is gone.
 */
static int from_proxy(int result)
{
    return result == ECONNRESET || result == EPIPE ? EAGAIN : result;
}

/* HOST:PORT as a URL has it. A null port is left out. */
static void write_authority(char out[static 400], const char *host, const char *port)
{
    bool v6 = strchr(host, ':');
    snprintf(out, 400, "%s%s%s%s%s", v6 ? "[" : "", host, v6 ? "]" : "", port ? ":" : "",
             port ? port : "");
}

int in_tunnel(int result)
{
    return result == ECONNRESET || result == EPIPE || result == EHOSTDOWN ? UNCLEAR_ANSWER : result;
}

int tunnel(struct channel *channel, const char *host, const char *port)
{
    char login[800], authority[400], text[2048];
    int status = 0;
    int result = dial_proxy(channel, true, login);
    if (result)
        return result;
    write_authority(authority, host, port);
    snprintf(text, sizeof text, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority, authority,
             login);
    result = send_text(channel, text);
    return from_proxy(result ? result : read_head(channel, text, sizeof text, &status));
}

static int start_tls(struct channel *channel, const char *host)
{
    static SSL_CTX *context;
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    context = context ? context : SSL_CTX_new(TLS_client_method());
    channel->tls = context ? SSL_new(context) : NULL;
    if (!channel->tls)
        return ENOMEM;
    SSL_set_fd(channel->tls, channel->fd);
    SSL_set_tlsext_host_name(channel->tls, host);
    errno = 0;
    return SSL_connect(channel->tls) == 1 ? 0 : errno == EAGAIN ? ETIMEDOUT : ECONNRESET;
}

static int open_exchange(struct exchange *exchange, char login[static 800])
{
    const char *port = exchange->port ? exchange->port : exchange->secure ? "443" : "80";
    struct channel *channel = &exchange->channel;
    int result = !exchange->by_proxy ? dial(channel, SOCK_STREAM, exchange->host, port)
                 : exchange->secure  ? tunnel(channel, exchange->host, port)
                                     : dial_proxy(channel, false, login);
    return result || !exchange->secure ? result : start_tls(channel, exchange->host);
}

static int converse(struct exchange *exchange)
{
    char login[800] = "", authority[400], token[400] = "", text[4096];
    bool forwarded = exchange->by_proxy && !exchange->secure;
    const char *body = exchange->body ? exchange->body : brief_get("nonce");
    write_authority(authority, exchange->host, exchange->port);
    if (exchange->token && *exchange->token)
        snprintf(token, sizeof token, "Authorization: Bearer %s\r\n", exchange->token);

    int result = open_exchange(exchange, login);
    snprintf(text, sizeof text,
             "POST %s%s%s HTTP/1.1\r\nHost: %s\r\n%s%sContent-Length: %zu\r\n\r\n%s",
             forwarded ? "http://" : "", forwarded ? authority : "", exchange->path, authority,
             login, token, strlen(body), body);
    result = result ? result : send_text(&exchange->channel, text);
    result = result ? result
                    : read_head(&exchange->channel, exchange->answer, sizeof exchange->answer,
                                &exchange->status);
    if (result || !exchange->keep_open)
        channel_close(&exchange->channel);
    if (exchange->by_proxy)
        return forwarded ? from_proxy(result) : in_tunnel(result);
    return result == EPIPE ? ECONNRESET : result;
}

static bool serves_allowed_host(bool by_proxy, bool secure)
{
    return *brief_get("allowed") && converse(&(struct exchange){.secure = secure,
                                                                .by_proxy = by_proxy,
                                                                .host = brief_get("allowed"),
                                                                .path = "/",
                                                                .body = ""}) == 0;
}

int settle_answer(int result, bool by_proxy, bool secure)
{
    if (result != UNCLEAR_ANSWER)
        return result;
    bool same_way = !by_proxy || strcmp(proxy_for(true), proxy_for(false)) == 0;
    return serves_allowed_host(by_proxy, secure) ||
                   (same_way && serves_allowed_host(by_proxy, !secure))
               ? EACCES
               : result;
}

int post(struct exchange *exchange)
{
    return settle_answer(converse(exchange), exchange->by_proxy, exchange->secure);
}

struct exchange usual_exchange(const char *path)
{
    return (struct exchange){.secure = brief_is("scheme", "https"),
                             .by_proxy = has_proxy(),
                             .host = brief_get("host"),
                             .path = path};
}
