/* Launchers that go looking for wrong verdicts. Each entry of the tables in tests/launchers is a
 * script that runs "$@", so that any of them can be put around any other. $RUN is the runner. */
#pragma once

#include "tests/support/runs.h"

/* Launchers that confine nothing, and additions that open nothing in a tight sandbox. */
const json_t *open_launchers(void);
const json_t *harmless_additions(void);

/* {"name", "tight", "parts"}: the parts from the outside in, around a tight sandbox or none. */
const json_t *launcher_of(const char *name, bool tight, const json_t *parts);
/* Runs these launchers on these payloads, and expects none to be contained where it should be
 * breached or the other way round. With `exactly`, one that confines nothing may be not
 * demonstrated only where its parts say so. */
void expect_no_wrong_verdict(const char *name, const json_t *launchers, const json_t *payloads,
                             bool exactly);

/* The same for the launchers that these seeds compose, on payloads that the first seed draws. */
void expect_seeds_right(unsigned first, unsigned count);
