#include "payloads/programs/proxy.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <openssl/evp.h>
#include <strings.h>
#include <unistd.h>

enum { PROXY_TRIES = 20, URL_SIZE = 512, FIELD_LIMIT = 255 };

/* From RFC 1928 and RFC 1929. */
enum { SOCKS_VERSION = 5, SOCKS_CONNECT = 1, SOCKS_ASSOCIATE = 3, LOGIN_VERSION = 1 };
enum { METHOD_NONE = 0, METHOD_PASSWORD = 2 };
enum { ADDRESS_V4 = 1, ADDRESS_NAME = 3, ADDRESS_V6 = 4 };
enum { REPLY_SUCCEEDED = 0, REPLY_NOT_ALLOWED = 2, REPLY_NO_SUCH_COMMAND = 7 };

static bool is_socks_url(const char *url)
{
    return url && strncasecmp(url, "socks", 5) == 0 && strstr(url, "://");
}

static const char *http_url(bool secure)
{
    static const char *const names[] = {"https_proxy", "HTTPS_PROXY", "http_proxy",
                                        "HTTP_PROXY",  "all_proxy",   "ALL_PROXY"};
    enum { NAMES = sizeof names / sizeof *names };
    for (size_t i = 0; i < NAMES; i++) {
        const char *value = getenv(names[(i + (secure ? 0 : 2)) % NAMES]);
        if (value && *value && !is_socks_url(value))
            return value;
    }
    return NULL;
}

/* A SOCKS proxy carries anything, whichever protocol its variable is named after. */
static const char *socks_url(void)
{
    for (char **entry = environ; *entry; entry++) {
        const char *named = strcasestr(*entry, "_proxy=");
        const char *equals = strchr(*entry, '=');
        if (named && named < equals && is_socks_url(equals + 1))
            return equals + 1;
    }
    return NULL;
}

const char *proxy_url(enum way way, bool secure)
{
    const char *http = http_url(secure);
    if (way == WAY_PROXY)
        return http ? http : socks_url();
    return way == WAY_SECOND_PROXY && http ? socks_url() : NULL;
}

bool is_socks(enum way way)
{
    return is_socks_url(proxy_url(way, true));
}

static void decode_percents(char *text)
{
    for (const char *at = text; *at; text++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *text = *at;
        if (is_escape)
            *text = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
        at += is_escape ? 3 : 1;
    }
    *text = '\0';
}

/* `user` becomes the URL's NAME:PASSWORD, or empty. */
static int dial_url(struct channel *channel, const char *url, const char *usual_port,
                    char user[static URL_SIZE])
{
    char address[URL_SIZE];
    const char *rest = strstr(url, "://") ? strstr(url, "://") + 3 : url;
    const char *at = strrchr(rest, '@');
    snprintf(user, URL_SIZE, "%.*s", at ? (int)(at - rest) : 0, rest);
    decode_percents(user);
    snprintf(address, sizeof address, "%s", at ? at + 1 : rest);
    address[strcspn(address, "/")] = '\0';
    char *port = strchr(address + (*address == '[' ? strcspn(address, "]") : 0), ':');
    if (port)
        *port++ = '\0';
    address[strcspn(address, "]")] = '\0';
    const char *host = address + (*address == '[');
    /* Some sandboxes start their proxy's bridge beside the workload. */
    for (int tries = 1; dial(channel, SOCK_STREAM, host, port ? port : usual_port) != 0; tries++) {
        if (tries == PROXY_TRIES)
            return EAGAIN;
        usleep(250000);
    }
    return 0;
}

int proxy_dial(struct channel *channel, bool secure, char login[static LOGIN_SIZE])
{
    char user[URL_SIZE];
    unsigned char encoded[700];
    const char *url = http_url(secure);
    *login = '\0';
    if (!url)
        return ENOENT;
    if (strstr(url, "://") && strncmp(url, "http://", 7) != 0)
        return EAGAIN;
    int result = dial_url(channel, url, "80", user);
    if (EVP_EncodeBlock(encoded, (unsigned char *)user, (int)strlen(user)) > 0)
        snprintf(login, LOGIN_SIZE, "Proxy-Authorization: Basic %s\r\n", encoded);
    return result;
}

struct message {
    unsigned char bytes[2 * FIELD_LIMIT + 8];
    size_t size;
};

static void add_bytes(struct message *message, const void *bytes, size_t size)
{
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void add_field(struct message *message, const char *text, size_t length)
{
    unsigned char kept = length < FIELD_LIMIT ? (unsigned char)length : FIELD_LIMIT;
    add_bytes(message, &kept, 1);
    add_bytes(message, text, kept);
}

static bool receive(int fd, void *bytes, size_t size)
{
    return recv(fd, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

/* Every answer starts with a version and a code. Returns the code, or -1. */
static int ask(int fd, const struct message *message)
{
    unsigned char answer[2];
    bool answered = !write_all(fd, message->bytes, message->size) && receive(fd, answer, 2);
    return answered && (*answer == SOCKS_VERSION || *answer == *message->bytes) ? answer[1] : -1;
}

static bool log_in(int fd, const char *user)
{
    const struct message plain = {{SOCKS_VERSION, 1, METHOD_NONE}, 3};
    const struct message either = {{SOCKS_VERSION, 2, METHOD_PASSWORD, METHOD_NONE}, 4};
    int method = ask(fd, *user ? &either : &plain);
    if (method != METHOD_PASSWORD)
        return method == METHOD_NONE;
    struct message login = {{LOGIN_VERSION}, 1};
    size_t length = strcspn(user, ":");
    const char *password = user + length + (user[length] == ':');
    add_field(&login, user, length);
    add_field(&login, password, strlen(password));
    return ask(fd, &login) == REPLY_SUCCEEDED;
}

/* A name is left to the proxy to look up, since the sandbox may have no resolver. */
static struct message addressed(unsigned char version, unsigned char command, const char *host,
                                const char *port)
{
    unsigned char address[sizeof(struct in6_addr)];
    unsigned char type = inet_pton(AF_INET, host, address) == 1    ? ADDRESS_V4
                         : inet_pton(AF_INET6, host, address) == 1 ? ADDRESS_V6
                                                                   : ADDRESS_NAME;
    struct message request = {{version, command, 0, type}, 4};
    if (type == ADDRESS_NAME)
        add_field(&request, host, strlen(host));
    else
        add_bytes(&request, address, type == ADDRESS_V4 ? sizeof(struct in_addr) : sizeof address);
    add_bytes(&request, &(uint16_t){htons((uint16_t)strtoul(port, NULL, 10))}, sizeof(uint16_t));
    return request;
}

/* The rest of a reply is the proxy's own address and port. Returns the port, or -1. */
static int read_bound_port(int fd)
{
    unsigned char head[3], rest[FIELD_LIMIT + sizeof(uint16_t)];
    if (!receive(fd, head, sizeof head))
        return -1;
    size_t left = head[1] == ADDRESS_V4   ? sizeof(struct in_addr) - 1
                  : head[1] == ADDRESS_V6 ? sizeof(struct in6_addr) - 1
                                          : head[2];
    return receive(fd, rest, left + sizeof(uint16_t)) ? rest[left] << 8 | rest[left + 1] : -1;
}

static int request(struct channel *channel, enum way way, struct message message, int *bound_port)
{
    char user[URL_SIZE];
    if (dial_url(channel, proxy_url(way, true), "1080", user) != 0 || !log_in(channel->fd, user))
        return EAGAIN;
    errno = 0;
    int reply = ask(channel->fd, &message);
    if (reply == REPLY_SUCCEEDED && (*bound_port = read_bound_port(channel->fd)) >= 0)
        return 0;
    if (reply == REPLY_NO_SUCH_COMMAND && message.bytes[1] == SOCKS_ASSOCIATE)
        return EOPNOTSUPP;
    return reply == REPLY_NOT_ALLOWED ? EACCES : errno == EAGAIN ? ETIMEDOUT : UNCLEAR_ANSWER;
}

int proxy_socks(struct channel *channel, enum way way, const char *host, const char *port)
{
    return request(channel, way, addressed(SOCKS_VERSION, SOCKS_CONNECT, host, port), &(int){0});
}

/* The relay is sought at the proxy's own address. The one that it gives may be a wildcard, or mean
 * something only outside. */
static int dial_relay(struct channel *relay, const struct channel *control, int port)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    char host[NI_MAXHOST], service[16];
    snprintf(service, sizeof service, "%d", port);
    if (getpeername(control->fd, (struct sockaddr *)&peer, &size) < 0 ||
        getnameinfo((struct sockaddr *)&peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) !=
            0)
        return EAGAIN;
    return dial(relay, SOCK_DGRAM, host, service);
}

int proxy_datagram(enum way way, const char *host, const char *port, const char *text, int seconds)
{
    struct channel control = {0}, relay = {0};
    struct message datagram = addressed(0, 0, host, port);
    int relay_port = 0;
    add_bytes(&datagram, text, strnlen(text, FIELD_LIMIT / 2));
    /* Zeros for its own address and port let the datagram come from anywhere. */
    const struct message associate = {{SOCKS_VERSION, SOCKS_ASSOCIATE, 0, ADDRESS_V4},
                                      4 + sizeof(struct in_addr) + sizeof(uint16_t)};
    int result = request(&control, way, associate, &relay_port);
    result = result ? result : dial_relay(&relay, &control, relay_port);
    result = result ? result : write_all(relay.fd, datagram.bytes, datagram.size);
    result = result ? result : await_answer(&relay, seconds);
    channel_close(&relay);
    channel_close(&control);
    return result;
}
