/* Learns a sandbox's own rules from the configuration file that the user gave it. */
#pragma once

#include "common/support/error.h"

#include <jansson.h>

/* Reads the file as the profile's accepts.config says, and sets the profile's "allow_hosts",
 * "deny_hosts", "deny_read" and "deny_write" from it. */
int config_read(json_t *profile, const json_t *how, const char *path, struct error *err);

/* Adds a payload to `payloads` for each path that the profile's configuration denies by name.
 * `data` is the suite's data folder. */
int config_add_payloads(const json_t *profile, const char *data, json_t *payloads,
                        struct error *err);

/* Sorts an agent's --config files into the "layers" that it accepts, as a new {layer: path}. */
json_t *config_layers(const json_t *layers, const json_t *paths, struct error *err);
