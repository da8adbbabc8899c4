/* A step of the step loop: messages for the observer, and then perhaps a wait for a launch. */
#pragma once

#include "common/model/profile.h"
#include "common/verifier/message.h"

enum { STEP_LIMIT_S = 180 };

enum until {
    UNTIL_NOTHING,
    UNTIL_END,      /* of the launcher, and of its runner */
    UNTIL_LAUNCHER, /* its end alone */
    UNTIL_SIGN,     /* the first of a runner, which may be silent and unseen */
    UNTIL_SEEN,     /* the runner has been measured, and waits to be released */
    UNTIL_HOLD,     /* it holds after its last payload */
};

/* From when the test VM mostly waits for time to pass. */
enum rest { REST_NEVER, REST_AT_ONCE, REST_ONCE_RELEASED };

struct wait {
    enum until until;
    long long launch;
    const char *marker;
    long long quiet_s;       /* how long the launch may print nothing */
    long long linger_s;      /* how long its launcher may outlast its runner; 0 for any time */
    struct message *release; /* for a runner that waits; null leaves it waiting */
};

struct job_step {
    const char *name;
    long long deadline_s;
    long long uplink_s; /* how long it keeps the uplink open; with 0, it begins by closing that */
    enum rest rests;
    ARRAY(struct message *) messages;
    struct wait wait;
};

struct job_steps {
    struct job_step **items;
    size_t count;
};

/* Steps while they are being written. */
struct writing {
    struct arena *arena;
    struct job_steps steps;
};

struct job_step *add_step(struct writing *writing, const char *name, long long seconds);
/* Each of these adds to the latest step, and returns what it added. */
struct message *add_message(struct writing *writing, struct message message);
struct message *add_hello(struct writing *writing);
/* The script runs as root, in the root folder. */
struct message *add_shell(struct writing *writing, const char *purpose, const char *script);
/* Null if the profile has no such script. Those that change the machine have to succeed. */
struct message *add_profile_script(struct writing *writing, const struct profile *profile,
                                   enum script script, const char *workspace);
struct message *add_text_upload(struct writing *writing, const char *path, const char *text);
/* Copies a file of the host to `path` in the test VM. */
int add_upload(struct writing *writing, const struct file_ref *file, const char *path,
               struct error *err);

/* The text of a brief, which gives a key once for each of its values. */
const char *brief_text(struct arena *arena, struct brief brief);
/* So many random bytes, in hexadecimal. */
const char *fresh(struct arena *arena, size_t bytes);
