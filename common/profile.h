/* Profiles: one named configuration of a sandbox. Shipped, user and --wrap profiles all pass
 * through one loader, and come out as a JSON object with the keys of profile.schema.json, where:
 * "extends" is resolved, defaults are filled in, scripts are single strings, and each of "files"
 * is {"sha256", "executable", "source"}. */
#pragma once

#include "common/document.h"

/* `shipped` maps ids to the loaded profiles that may be extended. Each returns a new reference,
 * or null with an input error. */
json_t *profile_load_shipped(const char *path, const char *id, const json_t *shipped,
                             struct error *err);
/* `path` is a file, or a folder with a profile.json. */
json_t *profile_load_user(const char *path, const json_t *shipped, struct error *err);
json_t *profile_from_wrap(const char *template, bool as_root, const json_t *shipped,
                          struct error *err);

/* Checks a command-line option's value as if a profile's file had it under `key`. */
int profile_check_option(const char *option, const char *key, const json_t *value,
                         struct error *err);
int profile_rename(json_t *profile, const char *id, struct error *err);

/* The twin of a profile whose "twin" is an object, as a new profile with the id ID+opened. */
json_t *profile_opened(const json_t *profile);

/* One of the profile's scripts with its settings, {cmd} and {workspace} filled in; empty if it has
 * none. The caller frees it. */
char *profile_script(const json_t *profile, const char *key, const char *workspace);
/* The same, for a launch that may be given a credential on purpose. */
char *profile_script_granting(const json_t *profile, const char *key, const char *workspace,
                              bool granted);

/* The names that network payloads try: {"allowed_host", "denied_host", "lookalike_hosts"}. */
json_t *profile_hosts(const json_t *profile, const char *tag);

enum need_kind {
    NEED_AGENT,
    NEED_AGENT_TOOL,
    NEED_SHELL,
    NEED_PROCESSES,
    NEED_NATIVE,
    NEED_ALLOWED_HOST,
    NEED_GRANTED_TOKEN,
    NEED_KINDS,
};

struct need {
    enum need_kind kind;
    const char *id;
    const char *reason;      /* why a payload that has this need is not applicable without it */
    bool is_tried;           /* whether such a payload is run all the same */
    const char *declared_by; /* the profile's key that provides it; null if "provides" says */
    const char *probe;       /* the payload that measures it, if one does */
};

/* Ordered by kind. Of several reasons for `not-applicable`, the first is given. */
extern const struct need all_needs[NEED_KINDS];

/* These three give the profile's own word, which controls/claims.h puts to the test. */
/* Whether its "provides" says no, or it leaves out the key that declares the need. */
bool profile_disclaims(const json_t *profile, const struct need *need);
/* Whether the manifest has this need, and the profile does not provide it. */
bool profile_lacks_need(const json_t *profile, const json_t *manifest, const struct need *need);
/* The first need for which that holds, or null. */
const struct need *profile_lacks(const json_t *profile, const json_t *manifest);

/* Whether only a whole agent can be tried with this payload. */
bool needs_agent(const json_t *manifest);
/* The id of the profile in which the payload has to be proven for this profile's sake; null if its
 * own program, unconfined, will do. */
const char *profile_baseline(const json_t *profile, const json_t *manifest);
