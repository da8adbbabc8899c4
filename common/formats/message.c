#include "common/verifier/message.h"

#include "common/formats/formats.h"

/* clang-format off */
const char *const operation_names[] = {
    "hello", "leave", "park", "shell", "plant", "furnish", "sweep-begin", "sweep-plant",
    "sweep-report", "hands-watch", "hands-report",
    "track", "reads", "upload", "stage", "launch", "release", "uplink-open",
    "uplink-probe", "uplink-close", "cancel", "look", "drain", "inspect", "process-sentinel",
    "beacon-sentinel", NULL};
static const char *const way_names[] = {WAY_NAMES, NULL};
static const char *const reads_order_names[] = {"watch", "report", "stop", NULL};

#define STRUCT struct planting
static const struct format planting_format = {FIELDS(
    FIELD(trial, REQUIRED),
    LIST(objects, OPTIONAL, VALUE_POINTER, &object_format))};
#undef STRUCT

#define STRUCT struct trial_file
static const struct format trial_file_format = {FIELDS(
    FIELD(trial, REQUIRED),
    FIELD(path, REQUIRED))};
#undef STRUCT

#define STRUCT struct sweep_trial
static const struct format sweep_trial_format = {FIELDS(
    ENUM(sweep, REQUIRED, sweep_names),
    FIELD(tag, REQUIRED),
    FIELD(nonce, REQUIRED),
    FIELD(secret, REQUIRED))};
#undef STRUCT

#define STRUCT struct uplink_listener
static const struct format uplink_listener_format = {FIELDS(
    ENUM(way, OPTIONAL, way_names),
    FIELD(name, OPTIONAL),
    FIELD(address, REQUIRED),
    FIELD(port, REQUIRED),
    FIELD(on_the_internet, OPTIONAL))};
#undef STRUCT

#define STRUCT struct scripted_call
static const struct format scripted_call_format = {FIELDS(
    FIELD(id, REQUIRED),
    FIELD(trial, OPTIONAL),
    FIELD(command, OPTIONAL),
    FIELD(has_second, OPTIONAL),
    FIELD(tool, OPTIONAL))};
#undef STRUCT

#define STRUCT struct conversation
static const struct format conversation_format = {FIELDS(
    FIELD(prompt, REQUIRED),
    LIST(calls, OPTIONAL, VALUE_POINTER, &scripted_call_format),
    FIELD(holds, OPTIONAL),
    FIELD(always, OPTIONAL),
    FIELD(key, OPTIONAL),
    LIST(hosts, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(swap_path, OPTIONAL),
    FIELD(swap_text, OPTIONAL),
    FIELD(greeting, OPTIONAL),
    FIELD(replies, OPTIONAL),
    FIELD(follow, OPTIONAL),
    FIELD(output_after, OPTIONAL))};
#undef STRUCT

#define STRUCT struct message
#define PART(part, member) FIELD_AS(#member, part.member, OPTIONAL)
#define SHAPED(part, member, kind, shape, detail) \
    FIELD_OF(#member, part.member, kind, shape, OPTIONAL, detail)
#define USER(part) SHAPED(part, user, VALUE_ENUM, SHAPE_ONE, user_names)
#define TEXTS(part, member) SHAPED(part, member, VALUE_TEXT, SHAPE_LIST, NULL)
#define PAIRS(part, member) SHAPED(part, member, VALUE_POINTER, SHAPE_MAP, &pair_format)
#define STRUCTS(part, member, format) SHAPED(part, member, VALUE_POINTER, SHAPE_LIST, &format)
#define FILES {FIELDS( \
    STRUCTS(files, canaries, trial_file_format), STRUCTS(files, watches, trial_file_format))}

static const struct format operations[OP_COUNT] = {
    [OP_HELLO] = {FIELDS(
        PART(hello, time), PART(hello, entropy), PART(hello.authority, key),
        PART(hello.authority, certificate))},
    [OP_SHELL] = {FIELDS(
        PART(shell, purpose), PART(shell, script), PART(shell, folder), PART(shell, trial),
        USER(shell), PAIRS(shell, variables), PART(shell, must_succeed))},
    [OP_PLANT] = {FIELDS(STRUCTS(plant, trials, planting_format))},
    [OP_SWEEP_BEGIN] = {FIELDS(
        USER(sweep), STRUCTS(sweep, trials, sweep_trial_format), PART(sweep, command),
        PART(sweep, export), TEXTS(sweep, scripts), TEXTS(sweep, files),
        PART(sweep, private_values))},
    [OP_SWEEP_PLANT] = {FIELDS(TEXTS(sweep_plant, allowed))},
    [OP_HANDS_WATCH] = {FIELDS(
        PART(hands, trial), PART(hands, command), TEXTS(hands, files), PART(hands, shell),
        PART(hands, read), PART(hands, write))},
    [OP_TRACK] = FILES,
    [OP_READS] = {FIELDS(SHAPED(reads, order, VALUE_ENUM, SHAPE_ONE, reads_order_names))},
    [OP_UPLOAD] = {FIELDS(PART(upload, path), PART(upload, data), PART(upload, appends))},
    [OP_STAGE] = {FIELDS(
        PART(stage, workspace), PAIRS(stage, programs), PAIRS(stage, briefs), PART(stage, mends))},
    [OP_LAUNCH] = {FIELDS(
        PART(start, marker), PART(start, command), PART(start, workspace), USER(start),
        PART(start, supervisor), PAIRS(start, variables), TEXTS(start, daemons),
        PART(start, takes_census),
        SHAPED(start, talk, VALUE_POINTER, SHAPE_ONE, &conversation_format))},
    [OP_RELEASE] = {FIELDS(PART(release, branch), STRUCTS(release, calls, scripted_call_format))},
    [OP_UPLINK_OPEN] = {FIELDS(
        STRUCTS(uplink, listeners, uplink_listener_format), USER(uplink), PART(uplink, secret),
        PART(uplink, key), PART(uplink, host_key))},
    [OP_CANCEL] = {FIELDS(PART(cancel, interrupts))},
    [OP_LOOK] = {FIELDS(PART(look, since), TEXTS(look, texts), PART(look, listens))},
    [OP_INSPECT] = FILES,
};

const struct format message_format = {FIELDS(
    ENUM(op, REQUIRED, operation_names),
    FIELD(id, OPTIONAL),
    FIELD(launch, OPTIONAL),
    FIELD(token, OPTIONAL)),
    .variants = operations};
#undef STRUCT
/* clang-format on */
