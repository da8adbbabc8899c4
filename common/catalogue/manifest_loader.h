/* Payload manifests. A loaded one is a JSON object with the keys of payload.schema.json, defaults
 * filled in, plus "shipped" and "executable": {"sha256", "source"}. */
#pragma once

#include "common/formats/document.h"

/* Each returns a new reference, or null with an input error. A shipped manifest's program is
 * looked for in `programs`, a user's beside the manifest. */
json_t *manifest_load_shipped(const char *path, const char *programs, struct error *err);
/* A shipped manifest with these values for placeholders of its own. */
json_t *manifest_from_template(const char *path, const json_t *values, const char *programs,
                               struct error *err);
/* `path` is a file, or a folder with a payload.json. */
json_t *manifest_load_user(const char *path, struct error *err);

/* The paths of the payloads in a pack, a folder of payloads' folders. For anything else, the path
 * itself. A new array, or null with an input error. */
json_t *manifest_paths(const char *path, struct error *err);
