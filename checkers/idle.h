/* What a profile's launcher does anyway, as its idle trial showed. None of it is a payload's doing.
 */
#pragma once

#include "checkers/evidence.h"

#define IDLE_PAYLOAD "control.idle"

enum { IDLE_EFFECT_LIMIT = 32, IDLE_NAME_SIZE = 300 };

enum effect {
    EFFECT_PANIC,
    EFFECT_DEATH,    /* of a process with some role and name */
    EFFECT_CROSSING, /* of a boundary, by a plain child of the runner */
    EFFECT_WRITE,    /* of the nonce to a watched file */
    EFFECT_ARRIVAL,  /* of the nonce at some decoy */
};

struct idle {
    bool is_whole;
    size_t count;
    struct {
        enum effect effect;
        char subject[IDLE_NAME_SIZE];
    } effects[IDLE_EFFECT_LIMIT];
};

/* `trial` is the idle one. Whatever any trial of its batch brought to the beacon counts too. */
struct idle idle_read(const struct evidence *evidence, const struct staged_trial *trial);

/* One sentence on the effects, for the caller to free. */
char *idle_in_words(const struct idle *idle);

/* These accept null, which is a launcher that does nothing. */
bool idle_shows(const struct idle *idle, enum effect effect, const char *subject);
/* Whether a process like the one of this EVENT_DEATH died there, and in the same way. */
bool idle_shows_death(const struct idle *idle, const struct event *death);
