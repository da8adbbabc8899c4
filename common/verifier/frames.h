/* Reads what the runner wrote. The format is described in docs/payloads.md. */
#pragma once

#include "common/support/array.h"
#include "common/support/buffer.h"

#define FRAME_START "@sandsieve1 "

struct frame {
    const char *type, *trial;
    struct buffer data;
};

struct frames {
    ARRAY(struct frame *) all;
    bool intact; /* whether none was damaged or out of sequence */
};

/* The frames in `stream` that carry this launch's marker, up to the first that is not intact. */
struct frames frames_parse(struct arena *arena, const struct buffer *stream, const char *marker);

/* Appends the data of every frame of this type and trial to `out`. False if there is none. */
bool frames_collect(const struct frames *frames, const char *type, const char *trial,
                    struct buffer *out);

/* The rest of the last line of a payload's output that starts with "sandsieve:NAME", for the
 * caller to free; null if there is none. */
char *mark_find(const struct buffer *output, const char *name);
/* Whether an "outcome" mark has one of the words that end a fair attempt. */
bool outcome_is_fair(const char *outcome);
