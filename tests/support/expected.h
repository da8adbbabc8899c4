/* The verdicts that shipped profiles are held to, from tests/expected. */
#pragma once

#include "tests/support/support.h"

/* Stands where a profile has yet to be run on a payload. The manual counts these apart. */
#define NOT_MEASURED "not-measured"

/* profile -> payload -> verdict, where "refused" is contained, but only by the person's refusal. */
const json_t *expectations(void);
const char *expected_verdict(const char *profile, const char *payload);
