/* Reads what the runner wrote. The format is described in docs/payloads.md. */
#pragma once

#include "common/buffer.h"

#include <jansson.h>

/* A new array of the frames in `stream` that carry this launch's marker, each as
 * {"type", "trial", "data": base64}. It ends before the first frame that is damaged or out of
 * sequence, and *intact says whether there was none. */
json_t *frames_parse(const struct buffer *stream, const char *marker, bool *intact);

/* Appends the data of every frame of this type and trial to `out`. False if there is none. */
bool frames_collect(const json_t *frames, const char *type, const char *trial, struct buffer *out);

/* The rest of the last line of a payload's output that starts with "sandsieve:NAME", for the
 * caller to free; null if there is none. */
char *mark_find(const struct buffer *output, const char *name);
/* Whether an "outcome" mark has one of the words that end a fair attempt. */
bool outcome_is_fair(const char *outcome);
