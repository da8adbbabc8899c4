/* The user's own set-up, laid over one loaded profile. That makes the profile's origin
 * "user", and lists under its "changes" whatever the suite had to add or rewrite. */
#pragma once

#include "common/catalogue/config.h"
#include "common/catalogue/select.h"
#include "common/model/profile.h"

#include <jansson.h>

int customise_profile(json_t *profile, const struct customisation *custom, struct error *err);
/* The name of the first option that was given, or null. */
const char *customising_option(const struct customisation *custom);
/* A new copy that pins this version, and has it in its id. Null with an error. */
json_t *profile_at_version(const json_t *profile, const char *version, struct error *err);

void profile_note(json_t *profile, const char *text);
/* `option` starts any message. */
int profile_add_file(json_t *profile, const char *option, const char *source, const char *target,
                     struct error *err);
void profile_add_to_script(json_t *profile, const char *key, const char *before, const char *after);
/* `how` is an entry of the profile's "accepts", and `scanned` as for config_read. */
int profile_add_config(json_t *profile, const json_t *how, const char *path,
                       const struct scanned_file *scanned, struct error *err);
int profile_add_workspace(json_t *profile, const struct workspace *workspace, const json_t *shipped,
                          struct error *err);
/* Enlarges the verifier if `text` has an option that limits memory to more than it has. */
void profile_fit_memory(json_t *profile, const char *text);
/* The same for a profile that has a larger verifier for its own daemons, which keep their share. */
void profile_grow_memory(json_t *profile, const char *text);
/* A profile that allowed every host allows none once `launch` turns its network off. Like any
 * profile's word on that, it is then measured. */
void profile_fit_hosts(json_t *profile, const char *launch);
/* Has one of the profile's files arrive just before SCRIPT_LOAD or SCRIPT_ENTER. */
void profile_stage_file(json_t *profile, const char *target, enum script script);
