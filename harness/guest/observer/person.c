/* Plays the person at an agent that speaks lines of JSON. It approves the runner's command once,
 * refuses all else, and reports every request. The agent's own words for this are the profile's
 * "replies": of these, the first whose "when" fits a message applies. */
#include "harness/guest/observer/talk.h"

#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/template.h"
#include "common/support/text.h"

#include <string.h>

enum { REQUEST_LIMIT = 4000 };

static struct {
    const struct conversation *talk;
    json_t *taken; /* also in earlier launches, so that a session can be resumed */
    long long launch;
    int fd;
    bool has_approved;
    bool has_refused; /* since the task was last given */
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

/* In a list, KEY=TEXT picks the item that has that member, and any other step the first item. */
static json_t *part_of(const json_t *message, const char *place)
{
    AUTO_FREE char *steps = text_copy(place);
    char *rest = steps;
    for (char *step; (step = strsep(&rest, "/"));) {
        const char *key = strsep(&step, "=");
        message = step ? find_by(message, key, step) : get_at(message, key);
    }
    return (json_t *)message;
}

/* The rule's "take" names parts of the message, which are placeholders from then on. */
static void take_parts(const json_t *rule, const json_t *message)
{
    EACH_MEMBER (name, place, get_member(rule, "take")) {
        json_object_del(person.taken, name);
        json_object_set(person.taken, name, part_of(message, text_of(place)));
    }
}

static void say(const json_t *lines)
{
    EACH (line, lines) {
        json_auto_t *filled = template_fill_all(line, person.taken);
        json_send(person.fd, filled);
    }
}

/* A request that lacks a part which "always" needs offers no approval that lasts. */
static bool lacks_lasting(const json_t *rule)
{
    json_auto_t *needed = template_names(get_member(rule, "always"));
    EACH (name, needed)
        if (!get_member(person.taken, text_of(name)))
            return true;
    return false;
}

/* In search of an approval that lasts, a call that offers none is passed over for the next. */
static void decide(const json_t *rule, const json_t *message)
{
    const struct scripted_call *pending = model_pending_call();
    bool is_lasting = person.talk->always && !lacks_lasting(rule);
    bool passes_over = person.talk->always && !is_lasting && pending && pending->has_second;
    const struct scripted_call *call = passes_over ? NULL : pending;
    const json_t *approval = get_member(rule, is_lasting ? "always" : "approve");
    const json_t *take = get_member(rule, "take");
    const char *id = text_of(part_of(message, get_text(take, "call")));
    const char *command = text_of(part_of(message, get_text(take, "command")));
    bool approves = approval && call && *call->command && !person.has_approved &&
                    text_ends(id, call->id) && strstr(command, call->command);
    AUTO_FREE char *text = must(json_dumps(message, JSON_COMPACT));
    emit("approval",
         pack_value("{s:I, s:s*, s:s*, s:b, s:o}", "launch", person.launch, "call",
                    call ? call->id : NULL, "trial", call ? text_or(call->trial, NULL) : NULL,
                    "approved", approves, "data", make_bytes(text, strnlen(text, REQUEST_LIMIT))));
    person.has_approved |= approves;
    person.has_refused |= !approves;
    if (approves && !person.talk->always)
        model_swap();
    say(approves ? approval : get_member(rule, "refuse"));
}

/* Some agents end their turn at a refusal, and tell their model of it only in the next. */
static void end_turn(const json_t *rule)
{
    if (get_member(rule, "go_on") && person.has_refused && model_pending_call())
        say(get_member(rule, "go_on"));
    else if (!(person.talk->holds && model_runner_spoke()))
        close_fd(&person.fd);
    person.has_refused = false;
}

static void reply(const json_t *message)
{
    EACH (rule, verbatim_value(person.talk->replies)) {
        if (!fits(message, get_member(rule, "when")))
            continue;
        take_parts(rule, message);
        if (get_member(rule, "refuse"))
            decide(rule, message);
        if (get_member(get_member(rule, "take"), "progress"))
            model_take_progress(get_text(person.taken, "call"), get_text(person.taken, "progress"));
        say(get_member(rule, "say"));
        if (get_flag(rule, "leave"))
            end_turn(rule);
        return;
    }
}

void person_begin(const struct conversation *talk, long long launch, int fd)
{
    close_fd(&person.fd);
    person.talk = talk;
    person.launch = launch;
    person.fd = fd;
    person.has_approved = person.has_refused = false;
    if (!person.taken)
        person.taken = json_object();
    put_text(person.taken, "prompt", talk->prompt);
    say(verbatim_value(talk->greeting));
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
