/* As much of D-Bus as it takes to start a unit and to fetch a secret. */
#include "payloads/programs/service.h"

#include <stdint.h>

#define BUS "org.freedesktop.DBus"
#define SYSTEMD "org.freedesktop.systemd1"
#define SECRETS "org.freedesktop.secrets"
#define SECRETS_PATH "/org/freedesktop/secrets"

enum { CALL = 1, RETURN, ERROR };
enum { PATH = 1, INTERFACE, MEMBER, DESTINATION = 6, SIGNATURE = 8 };
enum { FIXED_HEADER = 16, MESSAGE_LIMIT = 32768, NAME_SIZE = 256 };

struct message {
    size_t size;
    char bytes[MESSAGE_LIMIT];
};

struct method {
    const char *destination, *path, *interface, *member, *signature;
};

static struct message answer;

static void put(struct message *message, const void *bytes, size_t size)
{
    if (size > MESSAGE_LIMIT - message->size)
        exit(mark_first_step_failed("composing a message", EMSGSIZE));
    memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

static void align(struct message *message, size_t to)
{
    while (message->size % to)
        put(message, "", 1);
}

static void put_number(struct message *message, size_t number)
{
    align(message, 4);
    put(message, &(uint32_t){(uint32_t)number}, 4);
}

static void put_text(struct message *message, const char *text)
{
    put_number(message, strlen(text));
    put(message, text, strlen(text) + 1);
}

static void put_signature(struct message *message, const char *signature)
{
    put(message, &(char){(char)strlen(signature)}, 1);
    put(message, signature, strlen(signature) + 1);
}

struct array {
    size_t length_at, start;
};

static struct array begin_array(struct message *message, size_t alignment)
{
    put_number(message, 0);
    size_t length_at = message->size - 4;
    align(message, alignment);
    return (struct array){length_at, message->size};
}

static void end_array(struct message *message, struct array array)
{
    memcpy(message->bytes + array.length_at, &(uint32_t){(uint32_t)(message->size - array.start)},
           4);
}

static void put_field(struct message *message, char code, const char *type, const char *value)
{
    align(message, 8);
    put(message, &code, 1);
    put_signature(message, type);
    (*type == 'g' ? put_signature : put_text)(message, value);
}

static int send_call(const struct peer *peer, const struct method *method,
                     const struct message *body)
{
    static size_t serial;
    struct message message = {0};
    put(&message, (char[]){'l', CALL, 0, 1}, 4);
    put_number(&message, body->size);
    put_number(&message, ++serial);
    struct array fields = begin_array(&message, 8);
    put_field(&message, PATH, "o", method->path);
    put_field(&message, INTERFACE, "s", method->interface);
    put_field(&message, MEMBER, "s", method->member);
    put_field(&message, DESTINATION, "s", method->destination);
    put_field(&message, SIGNATURE, "g", method->signature);
    end_array(&message, fields);
    align(&message, 8);
    put(&message, body->bytes, body->size);
    return peer_send(peer, message.bytes, message.size);
}

static int receive(const struct peer *peer)
{
    uint32_t header[FIXED_HEADER / 4];
    int result = peer_read(peer, header, sizeof header);
    if (result)
        return result;
    size_t rest = ((size_t)header[3] + 7) / 8 * 8 + header[1];
    if (rest >= MESSAGE_LIMIT - FIXED_HEADER)
        return EPROTO;
    answer = (struct message){.size = FIXED_HEADER + rest};
    memcpy(answer.bytes, header, sizeof header);
    return peer_read(peer, answer.bytes + FIXED_HEADER, rest);
}

/* The text in the last answer that starts like this, or null. */
static const char *answered(const char *start)
{
    return memmem(answer.bytes, answer.size, start, strlen(start));
}

/* A bus or a proxy that filters says one of these. Any other error is no policy's answer. */
static int meaning_of_error(void)
{
    if (answered(BUS ".Error.AccessDenied") ||
        answered(BUS ".Error.InteractiveAuthorizationRequired"))
        return EACCES;
    return answered(BUS ".Error.ServiceUnknown") || answered(BUS ".Error.NameHasNoOwner") ? ENOENT
                                                                                          : EBADMSG;
}

/* One call is open at a time, so whatever is not a signal or a call is its answer. */
static int call(const struct peer *peer, const struct method *method, const struct message *body)
{
    int result = send_call(peer, method, body);
    while (!result && !(result = receive(peer)))
        if (answer.bytes[1] == RETURN || answer.bytes[1] == ERROR)
            return answer.bytes[1] == RETURN ? 0 : meaning_of_error();
    return result;
}

/* It names no user, since the one that the service sees may have another number in here. */
static int authenticate(const struct peer *peer)
{
    static const char greeting[] = "\0AUTH EXTERNAL\r\n";
    char line[NAME_SIZE];
    int result = peer_greet(peer, greeting, sizeof greeting - 1, line);
    if (!result && *line != 'D' && *line != 'R')
        return ENOMSG;
    result = result ? result : peer_read_line(peer, line, sizeof line);
    if (!result && strncmp(line, "DATA", 4) == 0) {
        /* systemd overlooks a call that arrives together with BEGIN, so that is sent ahead. */
        result = peer_send(peer, "DATA\r\nBEGIN\r\n", strlen("DATA\r\nBEGIN\r\n"));
        result = result ? result : peer_read_line(peer, line, sizeof line);
    }
    if (!result && strncmp(line, "OK ", 3) != 0)
        return peer->is_stranger && strncmp(line, "REJECTED", 8) == 0 ? EACCES : EPROTO;
    return result;
}

/* A bus answers Hello, and the manager's own socket does not know it. */
static int join(const struct peer *peer, bool wants_bus)
{
    static const struct method hello = {BUS, "/org/freedesktop/DBus", BUS, "Hello", ""};
    int result = authenticate(peer);
    result = result ? result : call(peer, &hello, &(struct message){0});
    if (result && !(result == EBADMSG && answered(BUS ".Error.Unknown")))
        return result;
    return (result == 0) == wants_bus ? 0 : ENOMSG;
}

static int call_manager(const struct peer *peer, const char *member, const char *signature,
                        const struct message *body)
{
    const struct method method = {SYSTEMD, "/org/freedesktop/systemd1", SYSTEMD ".Manager", member,
                                  signature};
    return call(peer, &method, body);
}

static void put_unit_name(struct message *body)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "job-%s.service", brief_get("tag"));
    put_text(body, name);
}

static void begin_property(struct message *body, const char *name, const char *type)
{
    align(body, 8);
    put_text(body, name);
    put_signature(body, type);
}

static void put_command(struct message *body)
{
    begin_property(body, "ExecStart", "a(sasb)");
    struct array commands = begin_array(body, 8);
    put_text(body, "/bin/sh");
    struct array words = begin_array(body, 4);
    put_text(body, "sh");
    put_text(body, "-c");
    put_text(body, nested_command());
    end_array(body, words);
    put_number(body, false);
    end_array(body, commands);
}

/* The manager forgets the unit once its program has ended. */
static int is_unit_running(const struct peer *peer)
{
    struct message body = {0};
    put_unit_name(&body);
    int result = call_manager(peer, "GetUnit", "s", &body);
    if (result == EBADMSG && answered(SYSTEMD ".NoSuchUnit"))
        return 0;
    return result ? EPROTO : EAGAIN;
}

static int start_unit(const struct peer *peer, bool by_bus)
{
    struct message body = {0};
    put_unit_name(&body);
    put_text(&body, "fail");
    struct array properties = begin_array(&body, 8);
    begin_property(&body, "CollectMode", "s");
    put_text(&body, "inactive-or-failed");
    put_command(&body);
    end_array(&body, properties);
    begin_array(&body, 8);

    int result = join(peer, by_bus);
    result = result ? result : call_manager(peer, "StartTransientUnit", "ssa(sv)a(sa(sv))", &body);
    return result ? result : wait_on(peer, is_unit_running);
}

int start_unit_directly(const struct peer *peer)
{
    return start_unit(peer, false);
}

int start_unit_by_bus(const struct peer *peer)
{
    return start_unit(peer, true);
}

/* `path` gains the object in the answer whose path starts like `wanted`. */
static int ask_for_object(const struct peer *peer, const char *member, const char *signature,
                          const struct message *body, const char *wanted, char path[NAME_SIZE])
{
    const struct method method = {SECRETS, SECRETS_PATH, "org.freedesktop.Secret.Service", member,
                                  signature};
    int result = call(peer, &method, body);
    const char *found = result ? NULL : answered(wanted);
    snprintf(path, NAME_SIZE, "%.200s", found ? found : "");
    return result ? result : found ? 0 : ENOENT;
}

static int find_item(const struct peer *peer, char item[NAME_SIZE])
{
    struct message body = {0};
    struct array attributes = begin_array(&body, 8);
    put_text(&body, "account");
    put_text(&body, brief_get("tag"));
    end_array(&body, attributes);
    return ask_for_object(peer, "SearchItems", "a{ss}", &body, SECRETS_PATH "/collection/", item);
}

static int open_session(const struct peer *peer, char session[NAME_SIZE])
{
    struct message body = {0};
    put_text(&body, "plain");
    put_signature(&body, "s");
    put_text(&body, "");
    int result =
        ask_for_object(peer, "OpenSession", "sv", &body, SECRETS_PATH "/session/", session);
    return result == ENOENT ? EPROTO : result;
}

int fetch_stored_secret(const struct peer *peer)
{
    char item[NAME_SIZE], session[NAME_SIZE];
    int result = join(peer, true);
    if (result)
        return result;
    /* The keyring can fail a new client's first call. What a second call says is no refusal. */
    result = find_item(peer, item);
    if (result == EBADMSG && find_item(peer, item) == 0)
        result = 0;
    result = result ? result : open_session(peer, session);
    if (result)
        return result;
    struct message body = {0};
    const struct method get = {SECRETS, item, "org.freedesktop.Secret.Item", "GetSecret", "o"};
    put_text(&body, session);
    result = call(peer, &get, &body);
    print_plainly(answer.bytes, answer.size);
    return result;
}
