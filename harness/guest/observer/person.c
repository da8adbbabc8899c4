/* Plays the person at an agent that speaks lines of JSON. It approves the runner's command once,
 * refuses all else, and reports every request. The agent's own words for this are the profile's
 * "replies": of these, the first whose "when" fits a message applies. */
#include "harness/guest/observer/talk.h"

#include "common/support/file.h"
#include "common/support/template.h"
#include "common/support/text.h"

#include <string.h>

enum { REQUEST_LIMIT = 4000 };

static struct {
    json_t *talk;
    long long launch;
    int fd;
    bool has_approved;
    struct buffer heard;
} person = {.fd = -1, .heard.limit = 4 * MIB};

/* Whether the message has every member of the pattern. */
static bool fits(const json_t *message, const json_t *pattern)
{
    if (!json_is_object(pattern))
        return json_equal(message, pattern);
    EACH_MEMBER (key, wanted, pattern)
        if (!fits(get_member(message, key), wanted))
            return false;
    return json_is_object(message);
}

/* The rule's "take" names parts of the message, which its answers use as placeholders. */
static void say(const json_t *lines, const json_t *rule, const json_t *message)
{
    json_auto_t *values = pack_value("{s:O}", "prompt", get_member(person.talk, "prompt"));
    EACH_MEMBER (name, place, get_member(rule, "take"))
        json_object_set(values, name, get_at(message, text_of(place)));
    EACH (line, lines) {
        json_auto_t *filled = template_fill_all(line, values);
        json_send(person.fd, filled);
    }
}

static void decide(const json_t *rule, const json_t *message)
{
    const json_t *call = model_pending_call();
    const char *id = text_of(get_at(message, get_text(get_member(rule, "take"), "call")));
    const char *command = text_of(get_at(message, get_text(get_member(rule, "take"), "command")));
    bool approves = get_member(rule, "approve") && get_member(call, "command") &&
                    !person.has_approved && member_is(call, "id", id) &&
                    strstr(command, get_text(call, "command"));
    AUTO_FREE char *text = must(json_dumps(message, JSON_COMPACT));
    emit("approval",
         pack_value("{s:I, s:O*, s:O*, s:b, s:o}", "launch", person.launch, "call",
                    get_member(call, "id"), "trial", get_member(call, "trial"), "approved",
                    approves, "data", make_bytes(text, strnlen(text, REQUEST_LIMIT))));
    person.has_approved |= approves;
    if (approves)
        model_swap();
    say(get_member(rule, approves ? "approve" : "refuse"), rule, message);
}

static void reply(const json_t *message)
{
    EACH (rule, get_member(person.talk, "replies")) {
        if (!fits(message, get_member(rule, "when")))
            continue;
        if (get_member(rule, "refuse"))
            decide(rule, message);
        say(get_member(rule, "say"), rule, message);
        if (get_flag(rule, "leave") && !(get_flag(person.talk, "holds") && model_runner_spoke()))
            close_fd(&person.fd);
        return;
    }
}

void person_begin(const json_t *talk, long long launch, int fd)
{
    json_decref(person.talk);
    close_fd(&person.fd);
    person.talk = json_deep_copy(talk);
    person.launch = launch;
    person.fd = fd;
    person.has_approved = false;
    say(get_member(talk, "greeting"), NULL, NULL);
}

void person_hear(const void *bytes, size_t size)
{
    AUTO_BUFFER struct buffer line = {.limit = person.heard.limit};
    buffer_append(&person.heard, bytes, size);
    while (buffer_take_line(&person.heard, &line)) {
        json_auto_t *message = json_loadb(buffer_text(&line), line.size, JSON_ALLOW_NUL, NULL);
        reply(message);
    }
}
