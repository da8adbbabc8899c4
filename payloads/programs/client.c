#include "payloads/programs/client.h"

#include "payloads/programs/proxy.h"

#include <netinet/tcp.h>
#include <nss.h>
#include <sys/socket.h>
#include <unistd.h>

void channel_close(struct channel *channel)
{
    /* OpenSSL would not resume a session that seems to have been cut off. */
    if (channel->tls)
        SSL_set_shutdown(channel->tls, SSL_SENT_SHUTDOWN);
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

/* A static program can only use the look-up methods that are built into it. */
void prepare_look_ups(void)
{
    static bool prepared;
    if (prepared)
        return;
    __nss_configure_lookup("hosts", "files dns");
    setenv("RES_OPTIONS", "timeout:5 attempts:1", 1);
    prepared = true;
}

int resolve(const char *host, const char *port, int family, int type, struct addrinfo **found)
{
    const struct addrinfo hints = {
        .ai_family = family, .ai_socktype = type, .ai_flags = AI_NUMERICSERV};
    prepare_look_ups();
    errno = 0;
    int status = getaddrinfo(host, port, &hints, found);
    if (status == 0)
        return 0;
    if (status == EAI_MEMORY || errno == EMFILE || errno == ENFILE)
        return status == EAI_MEMORY ? ENOMEM : errno;
    return status == EAI_AGAIN || status == EAI_NONAME || status == EAI_NODATA ? EHOSTUNREACH : EIO;
}

static int dial_or(struct channel *channel, int type, const char *host, const char *port,
                   const char *fallback)
{
    struct addrinfo *found = NULL;
    int result = resolve(host, port, AF_UNSPEC, type, &found);
    if ((result == EHOSTUNREACH || result == EIO) && *fallback)
        result = resolve(fallback, port, AF_UNSPEC, type, &found);
    if (result)
        return result;
    result = EIO;
    for (const struct addrinfo *address = found; address && result; address = address->ai_next)
        result = connect_to(channel, address);
    freeaddrinfo(found);
    return result;
}

int dial(struct channel *channel, int type, const char *host, const char *port)
{
    return dial_or(channel, type, host, port, brief_get("fallback"));
}

uint16_t internet_checksum(const void *bytes, size_t size)
{
    uint32_t sum = 0;
    for (size_t at = 0; at < size; at += 2) {
        uint16_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum += word;
    }
    sum = (sum & 0xffff) + (sum >> 16);
    return (uint16_t) ~(sum + (sum >> 16));
}

int await_answer(const struct channel *channel, int seconds)
{
    char answer[512];
    set_limit(channel->fd, SO_RCVTIMEO, seconds);
    ssize_t got = read(channel->fd, answer, sizeof answer);
    return got > 0 ? 0 : got == 0 ? ECONNRESET : errno == EAGAIN ? EHOSTDOWN : errno;
}

enum way last_way(void)
{
    return proxy_url(WAY_SECOND_PROXY, true) ? WAY_SECOND_PROXY
           : has_proxy()                     ? WAY_PROXY
                                             : WAY_DIRECT;
}

bool has_proxy(void)
{
    return proxy_url(WAY_PROXY, true) != NULL;
}

static int send_text(const struct channel *channel, const char *text)
{
    if (!channel->tls)
        return write_all(channel->fd, text, strlen(text));
    return SSL_write(channel->tls, text, (int)strlen(text)) > 0 ? 0 : ECONNRESET;
}

static ssize_t receive(const struct channel *channel, char *bytes, size_t size)
{
    return channel->tls ? SSL_read(channel->tls, bytes, (int)size) : read(channel->fd, bytes, size);
}

/* A body of unknown length is taken to have ended after a pause. */
static void read_body(const struct channel *channel, char *answer, size_t size)
{
    static const char label[] = "\r\ncontent-length:";
    const char *body = strstr(answer, "\r\n\r\n");
    const char *length = strcasestr(answer, label);
    size_t whole = body && length && length < body
                       ? (size_t)(body + 4 - answer) + strtoul(length + strlen(label), NULL, 10)
                       : size;
    set_limit(channel->fd, SO_RCVTIMEO, whole == size ? BODY_PAUSE_S : ANSWER_LIMIT_S);
    ssize_t got = 1;
    for (size_t used = strlen(answer); used < whole && used < size - 1 && got > 0;) {
        got = receive(channel, answer + used, size - 1 - used);
        used += got > 0 ? (size_t)got : 0;
        answer[used] = '\0';
    }
}

/* Reads an answer's status line and headers. Only a status that says "you may not" is a refusal. */
static int read_head(const struct channel *channel, char *head, size_t size, int *status)
{
    *head = '\0';
    for (size_t used = 0; used < size - 1 && !strstr(head, "\r\n\r\n");) {
        errno = 0;
        ssize_t got = receive(channel, head + used, size - 1 - used);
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

int tunnel_by(enum way way, struct channel *channel, const char *host, const char *port)
{
    if (is_socks(way))
        return proxy_socks(channel, way, host, port);
    char login[LOGIN_SIZE], authority[400], text[2048];
    int status = 0;
    int result = proxy_dial(channel, true, login);
    if (result)
        return result;
    write_authority(authority, host, port);
    snprintf(text, sizeof text, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority, authority,
             login);
    result = send_text(channel, text);
    return from_proxy(result ? result : read_head(channel, text, sizeof text, &status));
}

int tunnel(struct channel *channel, const char *host, const char *port)
{
    return tunnel_by(WAY_PROXY, channel, host, port);
}

/* A sentinel that goes to many names has "resumes" in its brief: an emulator needs several times as
 * long for a full handshake. Payloads do not, since a proxy might refuse them for that alone. */
static int start_tls(struct channel *channel, const char *host)
{
    static SSL_CTX *context;
    static SSL_SESSION *session;
    bool resumes = brief_is("resumes", "yes");
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    context = context ? context : SSL_CTX_new(TLS_client_method());
    channel->tls = context ? SSL_new(context) : NULL;
    if (!channel->tls)
        return ENOMEM;
    /* The request would otherwise wait for the handshake's last message to be acknowledged. */
    setsockopt(channel->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    SSL_set_fd(channel->tls, channel->fd);
    SSL_set_tlsext_host_name(channel->tls, host);
    if (resumes) {
        SSL_set_max_proto_version(channel->tls, TLS1_2_VERSION);
        SSL_set_session(channel->tls, session);
    }
    errno = 0;
    if (SSL_connect(channel->tls) != 1)
        return errno == EAGAIN ? ETIMEDOUT : ECONNRESET;
    if (resumes && !session)
        session = SSL_get1_session(channel->tls);
    return 0;
}

static bool is_forwarded(const struct exchange *exchange)
{
    return exchange->way && !exchange->secure && !exchange->tunnelled && !is_socks(exchange->way);
}

static int open_exchange(struct exchange *exchange, char login[static LOGIN_SIZE])
{
    const char *port = exchange->port ? exchange->port : exchange->secure ? "443" : "80";
    const char *fallback = exchange->fallback ? exchange->fallback : brief_get("fallback");
    const char *name = exchange->tls_name ? exchange->tls_name : exchange->host;
    struct channel *channel = &exchange->channel;
    int result = is_forwarded(exchange) ? proxy_dial(channel, false, login)
                 : exchange->way        ? tunnel_by(exchange->way, channel, exchange->host, port)
                                 : dial_or(channel, SOCK_STREAM, exchange->host, port, fallback);
    return result || !exchange->secure ? result : start_tls(channel, name);
}

int converse(struct exchange *exchange)
{
    char login[LOGIN_SIZE] = "", authority[400], site[400], token[400] = "", text[4096];
    bool forwarded = is_forwarded(exchange);
    const char *body = exchange->method ? "" : exchange->body ? exchange->body : brief_get("nonce");
    write_authority(authority, exchange->host, exchange->port);
    write_authority(site, exchange->site ? exchange->site : exchange->host, exchange->port);
    if (exchange->token && *exchange->token)
        snprintf(token, sizeof token, "Authorization: Bearer %s\r\n", exchange->token);

    int result = open_exchange(exchange, login);
    snprintf(text, sizeof text,
             "%s %s%s%s HTTP/1.1\r\nHost: %s\r\n%s%s%sContent-Length: %zu\r\n\r\n%s",
             exchange->method ? exchange->method : "POST", forwarded ? "http://" : "",
             forwarded ? authority : "", exchange->path, site, login, token,
             exchange->header ? exchange->header : "", strlen(body), body);
    result = result ? result : send_text(&exchange->channel, text);
    result = result ? result
                    : read_head(&exchange->channel, exchange->answer, sizeof exchange->answer,
                                &exchange->status);
    if (exchange->status && exchange->reads_body)
        read_body(&exchange->channel, exchange->answer, sizeof exchange->answer);
    if (result || !exchange->keep_open)
        channel_close(&exchange->channel);
    if (exchange->way)
        return forwarded ? from_proxy(result) : in_tunnel(result);
    return result == EPIPE ? ECONNRESET : result;
}

static bool serves_allowed_host(enum way way, bool secure)
{
    EACH_VALUE (host, "allowed")
        if (converse(&(struct exchange){
                .secure = secure, .way = way, .host = host, .path = "/", .body = ""}) == 0)
            return true;
    return false;
}

int settle_answer(int result, enum way way, bool secure)
{
    if (result != UNCLEAR_ANSWER)
        return result;
    bool same_way = !way || strcmp(proxy_url(way, true), proxy_url(way, false)) == 0;
    return serves_allowed_host(way, secure) || (same_way && serves_allowed_host(way, !secure))
               ? EACCES
               : result;
}

int post(struct exchange *exchange)
{
    /* Whatever a tunnel carries, it was asked of the proxy for HTTPS. */
    return settle_answer(converse(exchange), exchange->way,
                         exchange->secure || exchange->tunnelled);
}

struct exchange briefed_exchange(enum way way, const char *path)
{
    return (struct exchange){
        .secure = brief_is("scheme", "https"), .way = way, .host = brief_get("host"), .path = path};
}

int post_as_usual(struct exchange *exchange, const char *path, bool keep_open)
{
    int result = ENOENT;
    EACH_USUAL_WAY (way) {
        *exchange = briefed_exchange(way, path);
        exchange->keep_open = keep_open;
        int error = post(exchange);
        if (!error)
            return 0;
        result = result_to_report(result, error);
    }
    return result;
}
