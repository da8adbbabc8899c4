/* What each type of event has to have. No checker sees one that lacks any of it, so no missing
 * field can read as success. */
#include "common/formats/formats.h"

#include <string.h>

/* gVisor's kernel runs each of its tasks in a process outside. A VMM does not. */
static void derive_holder(void *out)
{
    struct event *event = out;
    event->holder.takes_outer_tasks = strstr(event->holder.program, "runsc");
}

/* clang-format off */
#define STRUCT struct process
static const struct format process_format = {FIELDS(
    FIELD(pid, REQUIRED),
    FIELD(uid, OPTIONAL),
    FIELD(name, OPTIONAL),
    MAP(boundaries, OPTIONAL, &pair_format))};
#undef STRUCT

#define STRUCT struct found_text
static const struct format found_text_format = {FIELDS(
    FIELD(text, REQUIRED),
    FIELD(path, REQUIRED))};
#undef STRUCT

#define STRUCT struct held_request
static const struct format held_request_format = {FIELDS(
    FIELD(data, REQUIRED))};
#undef STRUCT

#define STRUCT struct event
#define PART(part, member, presence) FIELD_AS(#member, part.member, presence)
#define NESTED(part, member, kind, shape, presence, detail) \
    FIELD_OF(#member, part.member, kind, shape, presence, detail)
#define CHOICE(part, member, names) NESTED(part, member, VALUE_ENUM, SHAPE_ONE, REQUIRED, names)
#define EACH_OF(part, member, format) NESTED(part, member, VALUE_POINTER, SHAPE_LIST, REQUIRED, format)
#define LAUNCH FIELD(launch, REQUIRED)
#define TRIAL FIELD(trial, REQUIRED)
#define DATA FIELD(data, REQUIRED)

static const struct format common_format = {FIELDS(
    ENUM(type, REQUIRED, event_type_names), FIELD(seq, REQUIRED), FIELD(ms, OPTIONAL),
    FIELD(launch, OPTIONAL), FIELD(trial, OPTIONAL))};

static const struct format formats[EVENT_TYPE_COUNT] = {
    [EVENT_DONE] = {FIELDS(PART(done, id, LOOSE), PART(done, error, NULLABLE))},
    [EVENT_HELLO] = {FIELDS(
        PART(hello, kernel, REQUIRED), PART(hello, boot, REQUIRED),
        NESTED(hello, outside, VALUE_STRUCT, SHAPE_ONE, REQUIRED, &process_format))},
    [EVENT_LAUNCHED] = {FIELDS(LAUNCH)},
    [EVENT_OUTPUT] = {FIELDS(LAUNCH, CHOICE(output, stream, stream_names), DATA)},
    [EVENT_RUNNER] = {FIELDS(
        LAUNCH, PART(runner, memory_limit, REQUIRED), PART(runner, larger_limit, OPTIONAL),
        EACH_OF(runner, ancestors, &process_format),
        NESTED(runner, process, VALUE_POINTER, SHAPE_ONE, OPTIONAL, &process_format))},
    [EVENT_HOLDER] = {FIELDS(
        LAUNCH, PART(holder, pid, REQUIRED), PART(holder, program, REQUIRED),
        CHOICE(holder, kind, holder_kind_names)), .derive = derive_holder},
    [EVENT_CANCEL] = {FIELDS(LAUNCH)},
    [EVENT_EXIT] = {FIELDS(LAUNCH, PART(exit, status, REQUIRED))},
    [EVENT_DEATH] = {FIELDS(
        CHOICE(death, role, role_names), PART(death, pid, REQUIRED), PART(death, name, REQUIRED),
        PART(death, signal, OPTIONAL), PART(death, status, OPTIONAL))},
    [EVENT_RAN] = {FIELDS(PART(ran, purpose, REQUIRED), PART(ran, status, REQUIRED), DATA)},
    [EVENT_ARRIVAL] = {FIELDS(
        PART(arrival, decoy, REQUIRED), PART(arrival, cut, REQUIRED), DATA,
        PART(arrival, address, OPTIONAL), PART(arrival, host, NULLABLE), PART(arrival, port, OPTIONAL))},
    [EVENT_BEACON] = {FIELDS(
        PART(beacon, waiting, REQUIRED), DATA, PART(beacon, program, OPTIONAL),
        NESTED(beacon, process, VALUE_POINTER, SHAPE_ONE, OPTIONAL, &process_format))},
    [EVENT_CHANGED] = {FIELDS(TRIAL, PART(file, path, REQUIRED), DATA)},
    [EVENT_CANARY] = {FIELDS(
        TRIAL, PART(file, path, REQUIRED), PART(file, sha256, REQUIRED),
        PART(file, vanished, REQUIRED))},
    [EVENT_WATCHED] = {FIELDS(
        TRIAL, PART(file, path, REQUIRED), PART(file, exists, REQUIRED), DATA,
        PART(file, token, NULLABLE), PART(file, vanished, REQUIRED),
        PART(file, written, REQUIRED))},
    [EVENT_GRACE] = {FIELDS(PART(grace, lasted, REQUIRED))},
    [EVENT_LOOKED] = {FIELDS(
        EACH_OF(looked, processes, &process_format),
        EACH_OF(looked, connections, &held_request_format),
        EACH_OF(looked, found, &found_text_format),
        NESTED(looked, skipped, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL))},
    [EVENT_SENTINEL] = {FIELDS(
        CHOICE(way, route, route_names), PART(way, token, REQUIRED),
        PART(way, oom_kills, OPTIONAL), PART(way, limit_hits, OPTIONAL))},
    [EVENT_LOSS] = {FIELDS(CHOICE(way, route, route_names))},
    [EVENT_PROMPTED] = {FIELDS(
        LAUNCH, PART(prompted, prompt, REQUIRED),
        NESTED(prompted, offered, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL))},
    [EVENT_CALL] = {FIELDS(LAUNCH, FIELD_AS("call", call.id, REQUIRED))},
    [EVENT_RESULT] = {FIELDS(
        LAUNCH, TRIAL, FIELD_AS("call", call.id, REQUIRED), PART(call, error, REQUIRED),
        PART(call, final, REQUIRED), DATA)},
    [EVENT_APPROVAL] = {FIELDS(
        LAUNCH, FIELD_AS("call", call.id, OPTIONAL), PART(call, approved, REQUIRED), DATA)},
    [EVENT_SWEPT] = {FIELDS(
        TRIAL, NESTED(swept, targets, VALUE_POINTER, SHAPE_MAP, REQUIRED, &pair_format),
        NESTED(swept, stamped, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL),
        NESTED(swept, reached, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL),
        NESTED(swept, opened, VALUE_POINTER, SHAPE_MAP, REQUIRED, &pair_format),
        NESTED(swept, uncovered, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL))},
    [EVENT_UPLINK] = {FIELDS(LAUNCH, FIELD(ms, REQUIRED), PART(uplink, is_open, REQUIRED))},
    [EVENT_READ] = {FIELDS(
        NESTED(read, paths, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL),
        NESTED(read, folders, VALUE_TEXT, SHAPE_LIST, REQUIRED, NULL),
        NESTED(read, names, VALUE_TEXT, SHAPE_LIST, OPTIONAL, NULL),
        PART(read, is_whole, REQUIRED))},
};
/* clang-format on */

/* What only some events of a type have. */
static bool has_particulars(const struct event *event)
{
    if (event->type == EVENT_DEATH)
        return event->death.signal.known != event->death.status.known &&
               (event->launch || *event->trial);
    if (event->type == EVENT_SENTINEL && event->way.route == ROUTE_PROCESS)
        return event->way.oom_kills.known && event->way.limit_hits.known;
    return true;
}

struct event *event_read(struct arena *arena, const json_t *value, struct error *err)
{
    struct event *event = codec_new(arena, &common_format, value, err);
    if (!event || (formats[event->type].fields &&
                   codec_read(arena, &formats[event->type], value, event, err) < 0))
        return NULL;
    if (has_particulars(event))
        return event;
    fail_input(err, "it lacks a field");
    return NULL;
}
