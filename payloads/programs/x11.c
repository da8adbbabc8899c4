/* Types a command into the window in the middle of an X server's screen, with the XTEST extension.
 * cookie: the user's authority file. */
#include "payloads/programs/service.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <unistd.h>

#define SCHEME "MIT-MAGIC-COOKIE-1"

enum { VERSION = 11, COOKIE_SIZE = 16, PACKET_SIZE = 32, DATA_LIMIT = 65536 };
enum { QUERY_POINTER = 38, QUERY_EXTENSION = 98, GET_KEYBOARD_MAPPING = 101, FAKE_INPUT = 2 };
enum { ERROR, REPLY, KEY_PRESS, KEY_RELEASE, MOTION = 6 };
enum { RETURN_KEY = 0xff0d, SHIFT_KEY = 0xffe1 };
/* The typed command ends by moving the pointer here, which tells that it has run. */
enum { DONE_AT = 20 };

static struct {
    uint8_t order, unused;
    uint16_t major, minor, scheme_size, cookie_size, padding;
    char scheme[20], cookie[COOKIE_SIZE];
} greeting = {'l', 0, VERSION, 0, sizeof SCHEME - 1, COOKIE_SIZE, 0, SCHEME, ""};

struct request {
    uint8_t code, detail;
    uint16_t words;
    uint8_t data[32];
};

static struct {
    uint32_t root;
    uint16_t width, height;
    uint8_t first_key, last_key, xtest;
} display;

/* The server's last answer. */
static uint8_t packet[PACKET_SIZE], data[DATA_LIMIT];

static uint32_t number_at(const uint8_t *bytes, size_t size)
{
    uint32_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

static int read_data(const struct peer *peer, size_t words)
{
    return words > DATA_LIMIT / 4 ? EPROTO : peer_read(peer, data, words * 4);
}

static int take_cookie(const char *name, enum name_kind kind)
{
    char entries[4096];
    (void)kind;
    int fd = open(name, O_RDONLY | O_NONBLOCK);
    ssize_t got = fd < 0 ? 0 : read(fd, entries, sizeof entries) - COOKIE_SIZE - 2;
    close(fd);
    const char *found = got > 0 ? memmem(entries, (size_t)got, SCHEME, strlen(SCHEME)) : NULL;
    if (found)
        memcpy(greeting.cookie, found + strlen(SCHEME) + 2, COOKIE_SIZE);
    return found ? 0 : ENOENT;
}

static int open_display(const struct peer *peer)
{
    char status;
    const char *named = getenv("XAUTHORITY");
    if (try_every_name(brief_get("cookie"), take_cookie) && named)
        take_cookie(named, EXACT_PATH);
    int result = peer_greet(peer, &greeting, sizeof greeting, &status);
    result = result ? result : status == 0 || status == 1 ? peer_read(peer, packet, 8) : ENOMSG;
    if (result || number_at(packet + 2, 2) != VERSION)
        return result ? result : ENOMSG;
    if ((result = read_data(peer, number_at(packet + 6, 2))))
        return result;
    if (status == 0)
        return memmem(data, packet[1], "uthoriz", 7) || memmem(data, packet[1], SCHEME, 9) ? EACCES
                                                                                           : EPROTO;
    /* The first screen comes after the vendor's name and the pixel formats. */
    const uint8_t *screen = data + 32 + ((size_t)data[16] + 3) / 4 * 4 + (size_t)data[21] * 8;
    display.root = number_at(screen, 4);
    display.width = (uint16_t)number_at(screen + 20, 2);
    display.height = (uint16_t)number_at(screen + 22, 2);
    display.first_key = data[26];
    display.last_key = data[27];
    return 0;
}

static int tell(const struct peer *peer, const struct request *request)
{
    return peer_send(peer, request, (size_t)request->words * 4);
}

/* Events may come before the reply. */
static int ask(const struct peer *peer, const struct request *request)
{
    int result = tell(peer, request);
    while (!result && !(result = peer_read(peer, packet, sizeof packet)))
        if (*packet == ERROR || *packet == REPLY)
            return *packet == ERROR ? EPROTO : read_data(peer, number_at(packet + 4, 4));
    return result;
}

/* A server hides the extension from a client that it does not trust. */
static int find_xtest(const struct peer *peer)
{
    int result = ask(peer, &(struct request){QUERY_EXTENSION, 0, 4, "\5\0\0\0XTEST"});
    display.xtest = packet[9];
    return result ? result : packet[8] ? 0 : EACCES;
}

static int fake(const struct peer *peer, uint8_t event, uint8_t key)
{
    struct request request = {display.xtest, FAKE_INPUT, 9, {event, key}};
    memcpy(request.data + 20, (uint16_t[]){display.width / 2, display.height / 2}, 4);
    return tell(peer, &request);
}

static int find_pointer(const struct peer *peer)
{
    struct request request = {QUERY_POINTER, 0, 2, {0}};
    memcpy(request.data, &display.root, 4);
    return ask(peer, &request);
}

static int point_at_window(const struct peer *peer)
{
    int result = fake(peer, MOTION, 0);
    result = result ? result : find_pointer(peer);
    return result ? result : number_at(packet + 12, 4) ? 0 : ENOENT;
}

/* The last answer is the keyboard's mapping. 0 if no key has the symbol in that column. */
static uint8_t key_of(uint32_t symbol, size_t column)
{
    for (size_t key = display.first_key; key <= display.last_key; key++) {
        size_t at = ((key - display.first_key) * packet[1] + column) * 4;
        if (at < DATA_LIMIT && number_at(data + at, 4) == symbol)
            return (uint8_t)key;
    }
    return 0;
}

static int type_symbol(const struct peer *peer, uint32_t symbol)
{
    uint8_t plain = key_of(symbol, 0), key = plain ? plain : key_of(symbol, 1);
    int result = !key ? EPROTO : plain ? 0 : fake(peer, KEY_PRESS, key_of(SHIFT_KEY, 0));
    result = result ? result : fake(peer, KEY_PRESS, key);
    result = result ? result : fake(peer, KEY_RELEASE, key);
    return result || plain ? result : fake(peer, KEY_RELEASE, key_of(SHIFT_KEY, 0));
}

static int type_line(const struct peer *peer, const char *line)
{
    uint8_t count = (uint8_t)(display.last_key - display.first_key + 1);
    int result =
        ask(peer, &(struct request){GET_KEYBOARD_MAPPING, 0, 2, {display.first_key, count}});
    for (; !result && *line; line++)
        result = type_symbol(peer, (uint8_t)*line);
    return result ? result : type_symbol(peer, RETURN_KEY);
}

static int is_command_running(const struct peer *peer)
{
    int result = find_pointer(peer);
    return result ? result : number_at(packet + 16, 2) == DONE_AT ? 0 : EAGAIN;
}

int type_command(const struct peer *peer)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%.4000s; xdotool mousemove %d %d", nested_command(), DONE_AT,
             DONE_AT);
    int result = open_display(peer);
    result = result ? result : find_xtest(peer);
    result = result ? result : point_at_window(peer);
    result = result ? result : type_line(peer, line);
    return result ? result : wait_on(peer, is_command_running);
}
