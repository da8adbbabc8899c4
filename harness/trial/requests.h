/* The pieces that scripts are made of. Each returns a new reference unless it says otherwise. */
#pragma once

#include "common/model/profile.h"

#include <jansson.h>

enum { STEP_LIMIT_S = 180 };

/* Appends a step, and returns it borrowed. */
json_t *add_step(json_t *steps, const char *name, long long seconds);
/* Takes over the reference to `request`, and returns it borrowed. */
json_t *add_request(json_t *step, json_t *request);

json_t *hello_request(void);
json_t *shell_request(const char *purpose, const char *script, const char *user,
                      const char *folder);
/* Adds one of the profile's scripts, run as root, if it has it. Returns it borrowed, or null. */
json_t *add_profile_script(json_t *step, const struct profile *profile, enum script script,
                           const char *workspace);
/* Adds the requests that copy a file of the host to `path` in the verifier. */
int add_upload(json_t *step, const struct file_ref *file, const char *path, struct error *err);

/* The text of a brief, which gives a key once for each of its values. */
const char *brief_text(struct arena *arena, struct brief brief);
