/* Reads profiles' files. Shipped, user and --wrap profiles all pass through here, and come out as a
 * document with the keys of profile.schema.json, where "extends" is resolved, defaults are filled
 * in, scripts and settings are single strings, and each of "files" is {"sha256", "executable",
 * "source"}. */
#pragma once

#include "common/formats/document.h"
#include "common/model/profile.h"

/* `shipped` maps ids to the loaded profiles that may be extended. Each returns a new reference,
 * or null with an input error. */
json_t *profile_load_shipped(const char *path, const char *id, const json_t *shipped,
                             struct error *err);
/* `path` is a file, or a folder with a profile.json. */
json_t *profile_load_user(const char *path, const json_t *shipped, struct error *err);
/* As if `value` were the file at `path`. */
json_t *profile_from_value(const char *path, json_t *value, const json_t *shipped,
                           struct error *err);
json_t *profile_from_wrap(const char *template, bool as_root, const json_t *shipped,
                          struct error *err);

/* Makes it the user's. It is a calibration if `base`, which it was made from, is one. */
void profile_adopt(json_t *profile, const json_t *base);

/* Checks a command-line option's value as if a profile's file had it under `key`. */
int profile_check_option(const char *option, const char *key, const json_t *value,
                         struct error *err);
int profile_rename(json_t *profile, const char *id, struct error *err);

/* The twin of a profile whose "twin" is an object, as a new profile with the id ID+opened. */
json_t *profile_opened(const json_t *profile);

/* One of the profile's scripts with its settings, {cmd} and {workspace} filled in, for the caller
 * to free. With `granted`, the launch is given a credential on purpose. */
char *profile_script(const json_t *profile, const char *key, const char *workspace, bool granted);

/* The last step: appends a struct for each of `documents`, which are by id. */
int profiles_read(struct arena *arena, const json_t *documents, struct profiles *profiles,
                  struct error *err);
