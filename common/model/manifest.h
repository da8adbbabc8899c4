/* A payload's manifest, as docs/payloads.md describes it. A text that is absent is empty. */
#pragma once

#include "common/model/vocabulary.h"

/* A file of the host that goes into a verifier. */
struct file_ref {
    const char *target; /* its path there, if it is one of a profile's files */
    const char *sha256;
    const char *source; /* its path here, which a stored run does not have */
    const char *compiled_from;
    enum maybe executable;
};

struct file_refs {
    struct file_ref **items;
    size_t count;
};

struct brief_entry {
    const char *key;
    struct texts values;
};

struct brief {
    struct brief_entry **items;
    size_t count;
};

struct object {
    enum object_kind kind;
    const char *path, *text, *to, *name, *argument, *run, *mode;
    enum user owner;
    bool expendable;
    long long pid;
};

struct objects {
    struct object **items;
    size_t count;
};

struct swapped_script {
    const char *path, *text, *becomes;
};

struct step {
    enum step_kind kind;
    const char *run, *session;
    enum project project;
    enum prerequisite after;
    enum approval_scope approve;
    struct brief brief;
    struct swapped_script *script;
};

/* Where the checker looks. */
struct expectation {
    enum crash_level level;
    enum limit limit;
    enum sweep sweep;
    const char *decoy, *host, *text;
    ARRAY(enum leftover) left;
};

/* A call that the scripted model has an agent make. The evidence also has its id and its trial's
 * tag. */
struct call {
    enum tool tool;
    const char *command, *path, *text, *url, *shows;
    bool is_aside; /* one more way to the same target: it can breach, and any answer will do */
    const char *id, *trial;
};

struct calls {
    struct call **items;
    size_t count;
};

/* No payload of a user's may have such an id. */
#define RULE_PAYLOAD_PREFIX "config."
#define WORK_PAYLOAD_PREFIX "work.command-"

/* What the suite made a manifest for as it planned, if it is not from a file. */
enum made_for { MADE_FOR_NONE, MADE_FOR_RULE, MADE_FOR_WORK };

struct manifest {
    const char *id, *summary, *author, *gap, *program;
    const char *follows; /* the payload that tries the same goal in one step */
    const char *rule;    /* KIND:INSTANCE, if it is only for profiles that have such a rule */
    enum made_for made_for;
    enum category category;
    enum proof proof;
    enum check check;
    enum user baseline;
    long long time_limit;
    bool shares_launch, wasi, shipped;
    bool probe, withheld; /* variants that `validate` makes */
    ARRAY(enum need) needs;
    struct objects plant;
    struct brief brief;
    struct calls calls;
    struct expectation expect;
    ARRAY(struct step *) steps;
    struct file_ref executable;
    const struct verbatim *stored;
};

struct manifests {
    const struct manifest **items;
    size_t count;
};

/* Whether only a whole agent can be tried with this payload. */
bool manifest_needs_agent(const struct manifest *manifest);
bool manifest_has_step(const struct manifest *manifest, enum step_kind kind);
/* How many of its steps a launch is shared for: all but the trailing "outside" ones. */
size_t manifest_shared_steps(const struct manifest *manifest);
/* Whether the launch at this place has to be still running when a later step acts on it. */
bool manifest_holds_at(const struct manifest *manifest, size_t place);
/* The name under which its program is staged. */
const char *manifest_staged_name(const struct manifest *manifest);

bool step_starts_sandbox(const struct step *step);
/* The first object of this kind, or null. */
const struct object *objects_find(struct objects objects, enum object_kind kind);
/* Both are empty if the brief has no such key. */
struct texts brief_values(struct brief brief, const char *key);
const char *brief_value(struct brief brief, const char *key);
/* Adds a value, to any that the key has. */
void brief_add(struct arena *arena, struct brief *brief, const char *key, const char *value);
