#include "harness/trial/session.h"

#include "common/formats/formats.h"
#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/event.h"
#include "common/verifier/world.h"

#include <string.h>

enum { SILENCE_LIMIT_MS = 45000, PING_EVERY_MS = 300, LEAVE_LIMIT_S = 30, EVENT_LIMIT = 100000 };
enum { VALUE_LIMIT = 1000000 };
#define RECEIVED_LIMIT (32 * MIB)

int session_end(struct session *session, enum ending ending)
{
    session->ending = ending;
    return -1;
}

void session_free(struct session *session)
{
    side_port_keep_open(&session->side_port, 0);
    close_fd(&session->side_port.terminal);
    buffer_free(&session->link.heard);
}

static int check_vm(struct session *session)
{
    enum vm_fate fate = vm_fate(session->vm);
    if (fate == VM_RUNNING)
        return 0;
    fail(&session->why, fate == VM_PANICKED ? "the test VM's kernel panicked"
                                            : "the test VM's virtual machine stopped");
    return session_end(session, fate == VM_PANICKED ? ENDING_PANIC : ENDING_LOST);
}

/* The link's complaint stands unless the machine under it has a better explanation. */
static int lose(struct session *session)
{
    return check_vm(session) < 0 ? -1 : session_end(session, ENDING_LOST);
}

/* A ping is repeated, because a departing observer may swallow it. */
static int line_up(struct session *session, bool connect, long long seconds)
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
            return fail(&session->why, "the test VM's channel closed");
    }
    return fail(&session->why, "the test VM did not answer within %lld s", seconds);
}

int session_open(struct session *session, struct vm *vm, long long seconds)
{
    session->vm = session->side_port.vm = vm;
    session->link = (struct link){vm_channel(vm), {.limit = 2 * WORLD_MESSAGE_LIMIT}};
    if (line_up(session, true, seconds) < 0)
        return session_end(session, ENDING_FAILED);
    session->heard_at = now_ms();
    return 0;
}

static int send_message(struct session *session, struct message message)
{
    message.id = ++session->requests;
    if (message.op == OP_UPLINK_OPEN &&
        side_port_begin(session->arena, &session->side_port, &message, &session->why) < 0)
        return -1;
    AUTO_FREE char *line = codec_line(&message_format, &message);
    return link_write(&session->link, line, &session->why);
}

int session_leave(struct session *session)
{
    if (send_message(session, (struct message){.op = OP_LEAVE}) < 0 ||
        line_up(session, false, LEAVE_LIMIT_S) < 0)
        return session_end(session, ENDING_FAILED);
    return 0;
}

int session_park(struct session *session)
{
    return session_request(session, &(struct message){.op = OP_PARK},
                           now_ms() + LEAVE_LIMIT_S * 1000LL);
}

/* One that cannot be read is kept all the same, and shows in the evidence as damage. */
void session_keep(struct session *session, const struct verbatim *raw)
{
    struct error unreadable;
    const struct event *event = event_read(session->arena, verbatim_value(raw), &unreadable);
    APPEND(session->arena, session->raw, raw);
    if (event)
        APPEND(session->arena, session->events, event);
    if (event && event->type == EVENT_OUTPUT && !event->launch && session->tells_progress)
        job_send_interim(session->coordinator, event->data);
}

static int keep_event(struct session *session, const struct buffer *line)
{
    size_t expected = session->raw.count;
    session->received += line->size;
    if (text_ends(buffer_text(line), WORLD_PORT_ENDED))
        return fail(&session->why, "the test VM's observer ended");
    if (line->overflowed || session->received > RECEIVED_LIMIT || expected >= EVENT_LIMIT ||
        session->values > VALUE_LIMIT)
        return fail(&session->why, "the test VM sent more than the harness keeps");
    const struct verbatim *event =
        verbatim_in(session->arena, event_parse(line, expected, &session->values));
    if (!event)
        return fail(&session->why, "event %zu from the test VM is damaged or missing", expected);
    session_keep(session, event);
    return 0;
}

int session_listen(struct session *session)
{
    size_t before = session->link.heard.size;
    side_port_tend(&session->side_port);
    if (link_read(&session->link, &session->why) < 0)
        return lose(session);
    if (session->link.heard.size == before && check_vm(session) < 0)
        return -1;

    AUTO_BUFFER struct buffer line = {.limit = WORLD_MESSAGE_LIMIT};
    while (buffer_take_line(&session->link.heard, &line)) {
        if (keep_event(session, &line) < 0)
            return session_end(session, ENDING_LOST);
        session->heard_at = now_ms();
    }
    if (now_ms() - session->heard_at <= SILENCE_LIMIT_MS && !session->link.heard.overflowed)
        return 0;
    if (session->link.heard.overflowed)
        fail(&session->why, "the test VM sent more than the harness keeps");
    else
        fail(&session->why, "the test VM's observer sent no heartbeat for %d s",
             SILENCE_LIMIT_MS / 1000);
    return lose(session);
}

int session_request(struct session *session, const struct message *message, long long deadline)
{
    size_t next = session->events.count;
    if (send_message(session, *message) < 0)
        return lose(session);

    while (now_ms() < deadline) {
        if (session_listen(session) < 0)
            return -1;
        for (; next < session->events.count; next++) {
            const struct event *event = session->events.items[next];
            if (event->type != EVENT_DONE || event->done.id != session->requests)
                continue;
            if (!event->done.error)
                return 0;
            AUTO_FREE char *cause = text_excerpt(event->done.error, 300);
            fail(&session->why, "the test VM's observer %s", cause);
            return session_end(session, ENDING_LOST);
        }
    }
    fail(&session->why, "the step \"%s\" ran out of time",
         message->op == OP_SHELL ? message->shell.purpose : operation_names[message->op]);
    return session_end(session, ENDING_LOST);
}
