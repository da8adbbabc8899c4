#include "harness/trial/passage.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/uplink/uplink.h"

#include <errno.h>
#include <sys/socket.h>

#define CARRY_LIMIT (64 * MIB)

void passage_keep_open(struct passage *passage, long long seconds)
{
    passage->closes_at = seconds ? now_ms() + seconds * 1000 : 0;
    for (size_t i = 0; !seconds && i < passage->count; i++)
        close_fd(&passage->ends[i]);
}

static bool is_open(struct passage *passage)
{
    if (passage->closes_at && (now_ms() > passage->closes_at || passage->carried > CARRY_LIMIT))
        passage_keep_open(passage, 0);
    return passage->closes_at;
}

/* Takes over the reference to `data`. Without any, the connection has ended. */
static int tell(struct link *link, size_t number, json_t *data, struct error *err)
{
    json_auto_t *message = pack_value("{s:I, s:o*}", "uplink", (json_int_t)number, "data", data);
    AUTO_FREE char *line = must(json_dumps(message, JSON_COMPACT));
    text_append(&line, "\n");
    return link_write(link, line, err);
}

/* A host that takes in nothing for a second loses its connection, and holds up no step. */
static bool pass_on(struct passage *passage, int end, const json_t *message)
{
    const struct timeval limit = {.tv_sec = 1};
    AUTO_BUFFER struct buffer data = {.limit = 64 * KIB};
    get_bytes(message, "data", &data);
    passage->carried += data.size;
    return data.size && setsockopt(end, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
           send(end, data.data, data.size, MSG_NOSIGNAL) == (ssize_t)data.size;
}

int passage_take(struct passage *passage, struct link *link, const struct buffer *line,
                 struct error *err)
{
    json_auto_t *message = json_loadb(buffer_text(line), line->size, 0, NULL);
    size_t number = (size_t)get_number(message, "uplink");
    bool is_new = number == passage->count && get_member(message, "host");
    bool may_pass = is_open(passage);
    if (passage->dialer < 0 || number >= COUNT(passage->ends) ||
        (!is_new && number >= passage->count))
        return fail(err, "the verifier spoke of an uplink connection that it does not have");
    int *end = &passage->ends[number];
    if (is_new) {
        passage->count++;
        *end = may_pass ? dialer_call(passage->dialer, (int)get_number(message, "host")) : -1;
    } else if (*end < 0) {
        return 0;
    } else if (!pass_on(passage, *end, message)) {
        close_fd(end);
    }
    return *end < 0 ? tell(link, number, NULL, err) : 0;
}

int passage_tend(struct passage *passage, struct link *link, struct error *err)
{
    for (size_t number = 0; number < passage->count && is_open(passage); number++) {
        char block[128 * KIB];
        int *end = &passage->ends[number];
        ssize_t got = *end < 0 ? -1 : recv(*end, block, sizeof block, MSG_DONTWAIT);
        if (*end < 0 || (got < 0 && errno == EAGAIN))
            continue;
        if (got <= 0)
            close_fd(end);
        else
            passage->carried += (size_t)got;
        if (tell(link, number, got > 0 ? make_bytes(block, (size_t)got) : NULL, err) < 0)
            return -1;
    }
    return 0;
}
