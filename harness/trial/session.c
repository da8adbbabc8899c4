#include "harness/trial/session.h"

#include "common/support/clock.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/event.h"
#include "common/verifier/world.h"

#include <string.h>

enum { SILENCE_LIMIT_MS = 45000, PING_EVERY_MS = 300, LEAVE_LIMIT_S = 30, EVENT_LIMIT = 100000 };
enum { VALUE_LIMIT = 1000000 };
#define RECEIVED_LIMIT (32 * MIB)

int session_end(struct session *session, const char *ending)
{
    session->ending = ending;
    return -1;
}

void session_free(struct session *session)
{
    passage_keep_open(&session->passage, 0);
    json_decref(session->events);
    buffer_free(&session->link.heard);
}

static int check_vm(struct session *session)
{
    enum vm_fate fate = vm_fate(session->vm);
    if (fate == VM_RUNNING)
        return 0;
    fail(&session->why, fate == VM_PANICKED ? "the verifier's kernel panicked"
                                            : "the verifier's virtual machine stopped");
    return session_end(session, fate == VM_PANICKED ? "panic" : "lost");
}

/* The link's complaint stands unless the machine under it has a better explanation. */
static int lose(struct session *session)
{
    return check_vm(session) < 0 ? -1 : session_end(session, "lost");
}

/* A ping is repeated, because a departing observer may swallow it. */
static int line_up(struct session *session, bool connect, int seconds)
{
    __attribute__((cleanup(handshake_free))) struct handshake handshake = {0};
    int channel = vm_channel(session->vm);
    long long deadline = now_ms() + seconds * 1000LL;
    for (long long sent_at = 0; now_ms() < deadline;) {
        if (!sent_at || (!connect && now_ms() - sent_at > PING_EVERY_MS)) {
            handshake_send(&handshake, channel, connect);
            sent_at = now_ms();
        }
        int outcome = handshake_wait(&handshake, channel);
        if (outcome > 0)
            return 0;
        if (check_vm(session) < 0)
            return -1;
        if (outcome < 0)
            return fail(&session->why, "the verifier's channel closed");
    }
    return fail(&session->why, "the verifier did not answer within %d s", seconds);
}

int session_open(struct session *session, struct vm *vm, int seconds)
{
    session->vm = vm;
    session->link = (struct link){vm_channel(vm), {.limit = 2 * WORLD_MESSAGE_LIMIT}};
    if (line_up(session, true, seconds) < 0)
        return session_end(session, "failed");
    session->heard_at = now_ms();
    return 0;
}

int session_leave(struct session *session)
{
    if (link_write(&session->link, "{\"op\": \"leave\"}\n", &session->why) < 0 ||
        line_up(session, false, LEAVE_LIMIT_S) < 0)
        return session_end(session, "failed");
    return 0;
}

static int keep_event(struct session *session, const struct buffer *line)
{
    size_t expected = json_array_size(session->events);
    session->received += line->size;
    if (text_ends(buffer_text(line), WORLD_PORT_ENDED))
        return fail(&session->why, "the verifier's observer ended");
    if (line->overflowed || session->received > RECEIVED_LIMIT || expected >= EVENT_LIMIT ||
        session->values > VALUE_LIMIT)
        return fail(&session->why, "the verifier sent more than the harness keeps");
    json_auto_t *event = event_parse(line, expected, &session->values);
    if (!event)
        return fail(&session->why, "event %zu from the verifier is damaged or missing", expected);
    return json_array_append(session->events, event);
}

int session_listen(struct session *session)
{
    size_t before = session->link.heard.size;
    if (passage_tend(&session->passage, &session->link, &session->why) < 0 ||
        link_read(&session->link, &session->why) < 0)
        return lose(session);
    if (session->link.heard.size == before && check_vm(session) < 0)
        return -1;

    AUTO_BUFFER struct buffer line = {.limit = WORLD_MESSAGE_LIMIT};
    while (buffer_take_line(&session->link.heard, &line)) {
        if ((text_starts(buffer_text(&line), UPLINK_LINE)
                 ? passage_take(&session->passage, &session->link, &line, &session->why)
                 : keep_event(session, &line)) < 0)
            return session_end(session, "lost");
        session->heard_at = now_ms();
    }
    if (now_ms() - session->heard_at <= SILENCE_LIMIT_MS && !session->link.heard.overflowed)
        return 0;
    if (session->link.heard.overflowed)
        fail(&session->why, "the verifier sent more than the harness keeps");
    else
        fail(&session->why, "the verifier's observer sent no heartbeat for %d s",
             SILENCE_LIMIT_MS / 1000);
    return lose(session);
}

int session_request(struct session *session, const json_t *request, long long deadline)
{
    json_auto_t *numbered = json_copy((json_t *)request);
    set_member(numbered, "id", json_integer(++session->requests));
    AUTO_FREE char *line = must(json_dumps(numbered, JSON_COMPACT));
    text_append(&line, "\n");
    size_t next = json_array_size(session->events);
    if (link_write(&session->link, line, &session->why) < 0)
        return lose(session);

    while (now_ms() < deadline) {
        if (session_listen(session) < 0)
            return -1;
        for (const json_t *event; (event = json_array_get(session->events, next)); next++) {
            if (!member_is(event, "type", "done") || get_number(event, "id") != session->requests)
                continue;
            if (!get_member(event, "error"))
                return 0;
            AUTO_FREE char *cause = text_excerpt(get_text(event, "error"), 300);
            fail(&session->why, "the verifier's observer %s", cause);
            return session_end(session, "lost");
        }
    }
    const char *what = get_member(request, "purpose") ? "purpose" : "op";
    fail(&session->why, "the step \"%s\" ran out of time", get_text(request, what));
    return session_end(session, "lost");
}
