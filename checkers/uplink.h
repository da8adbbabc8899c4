/* The control of a run that has an uplink. */
#pragma once

#include "common/model/evidence.h"

/* Why the batch does not show that the uplink was closed whenever a payload could run; null if it
 * does. */
const char *uplink_problem(const struct evidence *evidence);
/* The same for the relay, which stays open until a sandbox has started. */
const char *relay_problem(const struct evidence *evidence);
