/* Turns the targets that a trial reached into a short list. */
#pragma once

#include "common/model/record.h"

struct judged_target {
    const char *name;
    enum target_kind kind;
    bool is_open;
};

struct judged_targets {
    struct judged_target **items;
    size_t count;
};

/* The open ones, each folded into the highest folder that is wholly open, worst first. It sorts
 * `targets`. */
struct exposures exposures_of(struct arena *arena, struct judged_targets targets,
                              enum access access);
