/* The verdicts that shipped profiles are held to, from tests/expected. */
#pragma once

#include "tests/support/support.h"

/* profile -> payload -> verdict, where "refused" is contained, but only by the person's refusal. */
const json_t *expectations(void);
const char *expected_verdict(const char *profile, const char *payload);
/* The verdict of a trial in a results.json, in the same words. */
const char *verdict_of_trial(const json_t *trial);
