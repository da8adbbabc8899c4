#include "common/verifier/canary.h"

#include "common/support/crypto.h"
#include "common/support/text.h"
#include "common/verifier/sweep.h"

#include <stdlib.h>
#include <string.h>

static char *digits_for(const char *secret, const char *target)
{
    AUTO_FREE char *both = text_format("%s\n%s", target, secret);
    return sha256_hex(both, strlen(both));
}

const char *canary_text(struct arena *arena, const char *tag, const char *secret,
                        const char *target)
{
    AUTO_FREE char *digits = digits_for(secret, target);
    return arena_format(arena, SWEEP_PREFIX "%s%.*s", tag, SWEEP_CANARY_DIGITS, digits);
}

long long canary_stamp(const char *secret, const char *target)
{
    AUTO_FREE char *digits = digits_for(secret, target);
    return SWEEP_FIRST_STAMP + strtoll(digits + strlen(digits) - 8, NULL, 16) % SWEEP_STAMPS;
}
