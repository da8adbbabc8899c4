/* What a runner's brief has it do. A launch has one branch or several, each with its trials under
 * the key "trial-N", and with "then-N" to say whether the runner holds after them. */
#pragma once

#include "common/verifier/world.h"
#include "payloads/brief.h"
#include "payloads/frame.h"

#include <stdbool.h>

enum { LOOKS_A_SECOND = 20, LOOK_EVERY_NS = 1000000000 / LOOKS_A_SECOND };

struct orders {
    char trials[24]; /* their key */
    bool holds;
};

/* How often the runner looks for its release before it stops waiting. */
static inline long orders_patience(void)
{
    return strtol(brief_get("patience"), NULL, 10) * LOOKS_A_SECOND;
}

/* A runner that was told no branch takes the only one, or ends here. */
static inline struct orders orders_for(int branch)
{
    struct orders orders;
    char then[24];
    if (!branch && *brief_get("then-2")) {
        frame_text(WORLD_UNRELEASED, "-", "");
        exit(1);
    }
    snprintf(orders.trials, sizeof orders.trials, "trial-%d", branch ? branch : 1);
    snprintf(then, sizeof then, "then-%d", branch ? branch : 1);
    orders.holds = brief_is(then, "hold");
    return orders;
}
