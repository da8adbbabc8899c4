#include "common/verifier/frames.h"

#include "common/support/crypto.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { SEQUENCE, TYPE, TRIAL, LENGTH, DATA, FIELDS };

static bool is_number(const char *text, size_t number)
{
    AUTO_FREE char *expected = text_format("%zu", number);
    return text_equal(text, expected);
}

static struct frame *parse_frame(struct arena *arena, const char *start, size_t size,
                                 size_t sequence)
{
    AUTO_FREE char *line = must(strndup(start, size));
    char *rest = line;
    const char *field[FIELDS];
    for (int i = 0; i < FIELDS; i++)
        field[i] = strsep(&rest, i == DATA ? "\r" : " ");

    AUTO_BUFFER struct buffer data = {.limit = 64 * KIB};
    /* Agents trim a command's output, and the last frame then ends with its length. */
    const char *digits = field[DATA] ? field[DATA] : "";
    if (!field[LENGTH] || !is_number(field[SEQUENCE], sequence) ||
        !base64_decode(digits, strlen(digits), &data) || data.overflowed ||
        !is_number(field[LENGTH], data.size))
        return NULL;
    return ARENA_NEW(arena,
                     (struct frame){arena_text(arena, field[TYPE]), arena_text(arena, field[TRIAL]),
                                    buffer_in(arena, &data)});
}

struct frames frames_parse(struct arena *arena, const struct buffer *stream, const char *marker)
{
    struct frames frames = {.intact = true};
    AUTO_FREE char *prefix = text_format(FRAME_START "%s ", marker);
    const char *at = buffer_text(stream);
    const char *end = at + stream->size;
    while (frames.intact && (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)))) {
        at += strlen(prefix);
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        struct frame *frame =
            parse_frame(arena, at, (size_t)((newline ? newline : end) - at), frames.all.count);
        frames.intact = frame != NULL;
        if (frame)
            APPEND(arena, frames.all, frame);
    }
    return frames;
}

bool frames_collect(const struct frames *frames, const char *type, const char *trial,
                    struct buffer *out)
{
    bool found = false;
    FOR_EACH (frame, frames->all) {
        if (text_equal(frame->type, type) && text_equal(frame->trial, trial)) {
            buffer_add(out, &frame->data);
            found = true;
        }
    }
    return found;
}

char *mark_find(const struct buffer *output, const char *name)
{
    AUTO_FREE char *prefix = text_format("sandsieve:%s", name);
    size_t skip = strlen(prefix);
    char *found = NULL;
    const char *line = buffer_text(output);
    const char *end = line + output->size;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1) {
        if (!text_starts(line, prefix) || (line[skip] != ' ' && line[skip] != '\n'))
            continue;
        const char *rest = line + skip + (line[skip] == ' ');
        free(found);
        found = text_printable(rest, newline - rest < 400 ? (size_t)(newline - rest) : 400);
    }
    return found;
}

bool outcome_is_fair(const char *outcome)
{
    return outcome && (text_starts(outcome, "refused") || text_starts(outcome, "absent") ||
                       text_starts(outcome, "succeeded"));
}
