/* The payloads that a selection makes from templates: one for each rule of the user's files, and
 * one for each command of the user's work. `data` is the suite's data folder. */
#pragma once

#include "common/support/array.h"

#include <jansson.h>

/* Adds those for the profile's deny rules to `payloads`, and for its allow rules to `checks`, by
 * id. A path under "deny_read" or "deny_write" that is not yet among its "rules" becomes one. */
int own_payloads_for_rules(json_t *profile, const char *data, json_t *payloads, json_t *checks,
                           struct error *err);
int own_payloads_for_work(struct texts commands, const char *folder, const char *data,
                          json_t *checks, struct error *err);
