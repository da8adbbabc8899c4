/* Learns a sandbox's own rules from the configuration file that the user gave it. */
#pragma once

#include "common/catalogue/privacy.h"

#include <jansson.h>

/* A file that a scan found. */
struct scanned_file {
    const char *name; /* for results */
    struct privacy *privacy;
};

/* Reads the file as the profile's accepts.config says, and adds to the profile's "rules",
 * "allow_hosts", "deny_hosts", "deny_read" and "deny_write". If `scanned` is null, results call the
 * file by the last part of its path. */
int config_read(json_t *profile, const json_t *how, const char *path,
                const struct scanned_file *scanned, struct error *err);

/* Sorts an agent's --config files into the "layers" that it accepts, as a new {layer: path}. */
json_t *config_layers(const json_t *layers, const json_t *paths, struct error *err);
