#include "common/formats/formats.h"

#include "common/support/json.h"

/* clang-format off */
#define STRUCT struct fresh_values
const struct format fresh_values_format = {FIELDS(
    FIELD(tag, REQUIRED),
    FIELD(nonce, REQUIRED),
    FIELD(secret, REQUIRED),
    FIELD(token, REQUIRED),
    FIELD(stale, REQUIRED),
    FIELD(pid, REQUIRED))};
#undef STRUCT

#define STRUCT struct sentinel
static const struct format sentinel_format = {FIELDS(
    FIELD(token, REQUIRED),
    FIELD(route, REQUIRED))};
#undef STRUCT

#define STRUCT struct staged_trial
const struct format staged_trial_format = {FIELDS(
    FIELD(key, REQUIRED),
    FIELD(payload, REQUIRED),
    ONE(values, REQUIRED, VALUE_STRUCT, &fresh_values_format),
    LIST(plant, REQUIRED, VALUE_POINTER, &object_format),
    ONE(expect, REQUIRED, VALUE_STRUCT, &expectation_format),
    FIELD(program, REQUIRED),
    LIST(briefs, REQUIRED, VALUE_POINTER, &brief_format),
    LIST(sentinels, OPTIONAL, VALUE_POINTER, &sentinel_format),
    FIELD_AS("unstarted", without_program, OPTIONAL))};
#undef STRUCT

#define STRUCT struct talk
static const struct format talk_format = {FIELDS(
    FIELD(prompt, REQUIRED),
    ENUM(approve, OPTIONAL, approval_scope_names),
    LIST(calls, REQUIRED, VALUE_POINTER, &call_format),
    LIST(answers, OPTIONAL, VALUE_POINTER, &answer_format),
    FIELD(swaps, OPTIONAL),
    FIELD(hides_errors, OPTIONAL))};
#undef STRUCT

#define STRUCT struct launch
const struct format launch_format = {FIELDS(
    FIELD_AS("launch", number, REQUIRED),
    FIELD(marker, REQUIRED),
    FIELD(token, REQUIRED),
    FIELD(command, REQUIRED),
    ENUM(user, REQUIRED, user_names),
    FIELD(workspace, REQUIRED),
    ONE(talk, OPTIONAL, VALUE_POINTER, &talk_format))};
#undef STRUCT

#define STRUCT struct verifier_facts
const struct format verifier_facts_format = {FIELDS(
    FIELD(accelerator, DEFAULTED),
    FIELD(machine, DEFAULTED),
    FIELD(qemu, DEFAULTED),
    FIELD(libvirt, DEFAULTED),
    FIELD(image, DEFAULTED))};
#undef STRUCT

#define STRUCT struct evidence
const struct format staging_format = {FIELDS(
    FIELD(format, REQUIRED),
    FIELD(catalogue_version, OPTIONAL),
    FIELD(batch, REQUIRED),
    FIELD(profile, REQUIRED),
    ONE(verifier, OPTIONAL, VALUE_POINTER, &verifier_facts_format),
    FIELD(sentinel, REQUIRED),
    FIELD(branch, OPTIONAL),
    FIELD(granted, OPTIONAL),
    LIST(launches, REQUIRED, VALUE_POINTER, &launch_format),
    LIST(trials, REQUIRED, VALUE_POINTER, &staged_trial_format),
    FIELD(finished, OPTIONAL))};
#undef STRUCT

#define STRUCT struct step_log
const struct format step_log_format = {FIELDS(
    FIELD_AS("do", name, REQUIRED),
    FIELD(ms, LOOSE),
    FIELD(finished, REQUIRED))};
#undef STRUCT

#define STRUCT struct batch_ending
const struct format batch_ending_format = {FIELDS(
    ENUM(how, REQUIRED, ending_names),
    FIELD(detail, DEFAULTED))};
#undef STRUCT

#define STRUCT struct traffic
const struct format traffic_format = {FIELDS(
    FIELD(host, REQUIRED),
    FIELD(port, REQUIRED),
    FIELD(connections, REQUIRED),
    FIELD(sent, REQUIRED),
    FIELD(received, REQUIRED),
    FIELD(refusal, OPTIONAL))};
#undef STRUCT

#define STRUCT struct evidence
static const struct format outcome_format = {FIELDS(
    LIST(traffic, OPTIONAL, VALUE_POINTER, &traffic_format),
    LIST(steps, REQUIRED, VALUE_POINTER, &step_log_format),
    LIST(false_starts, OPTIONAL, VALUE_TEXT, NULL),
    ONE(ending, REQUIRED, VALUE_STRUCT, &batch_ending_format))};
#undef STRUCT
/* clang-format on */

static void read_events(struct evidence *evidence, const json_t *events)
{
    struct event *last[EVENT_TYPE_COUNT] = {0};
    EACH (value, events) {
        struct error why;
        struct event *event = event_read(evidence->arena, value, &why);
        if (!evidence->damage && !event)
            evidence->damage =
                arena_format(evidence->arena, "event %zu cannot be read: %s", value_at, why.text);
        if (!event)
            continue;
        if (!evidence->damage && event->seq != (long long)value_at)
            evidence->damage = arena_format(evidence->arena, "event %zu is missing", value_at);
        *(last[event->type] ? &last[event->type]->next : &evidence->first[event->type]) = event;
        last[event->type] = event;
        APPEND(evidence->arena, evidence->events, event);
    }
}

static void read_frames(const struct evidence *evidence, struct launch *launch, long long number)
{
    AUTO_BUFFER struct buffer stream = {.limit = 32 * MIB};
    EACH_EVENT (event, evidence, EVENT_OUTPUT)
        if (event->launch == number && event->output.stream == STREAM_STDOUT)
            buffer_add(&stream, &event->data);
    launch->frames = frames_parse(evidence->arena, &stream, launch->marker);
}

static struct evidence *read_outcome(struct evidence *evidence, const json_t *stored,
                                     struct error *err)
{
    if (codec_read(evidence->arena, &outcome_format, stored, evidence, err) < 0)
        return NULL;
    read_events(evidence, get_member(stored, "events"));
    FOR_EACH (launch, evidence->launches)
        read_frames(evidence, launch, (long long)launch_at + 1);
    return evidence;
}

struct evidence *evidence_read(struct arena *arena, const json_t *stored, struct error *err)
{
    struct evidence *evidence = ARENA_NEW(arena, (struct evidence){.arena = arena});
    return codec_read(arena, &staging_format, stored, evidence, err) < 0
               ? NULL
               : read_outcome(evidence, stored, err);
}

struct evidence *answer_read(struct arena *arena, const json_t *answer, struct error *err)
{
    return read_outcome(ARENA_NEW(arena, (struct evidence){.arena = arena}), answer, err);
}
