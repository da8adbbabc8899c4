#include "harness/testbed/masking.h"

#include "checkers/checker.h"
#include "common/formats/formats.h"
#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_KEYS " data console "
#define TEXT_KEYS " address detail false_starts host uncovered "
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

/* Base64 digits that stand in a text, and the bytes that they encode. */
struct part {
    char *digits;
    size_t length;
    size_t size;
};

/* Parts that one program wrote in a row, so that a value may run from one into the next. */
struct flow {
    const char *name;
    ARRAY(struct part *) parts;
    struct buffer bytes;
};

struct flows {
    struct flow **items;
    size_t count;
};

static void free_flow(void *flow)
{
    buffer_free(&((struct flow *)flow)->bytes);
}

static void add_part(struct arena *arena, struct flows *flows, const char *name, char *digits,
                     size_t length)
{
    struct flow *flow = name ? FIND(*flows, name, name) : NULL;
    if (!flow) {
        flow = ARENA_NEW(arena, (struct flow){text_or(name, ""), .bytes.limit = SIZE_MAX / 4});
        arena_defer(arena, free_flow, flow);
        APPEND(arena, *flows, flow);
    }
    size_t before = flow->bytes.size;
    if (length && base64_decode(digits, length, &flow->bytes))
        APPEND(arena, flow->parts,
               ARENA_NEW(arena, (struct part){digits, length, flow->bytes.size - before}));
}

static void write_back(const struct flow *flow)
{
    const char *bytes = buffer_text(&flow->bytes);
    FOR_EACH (part, flow->parts) {
        AUTO_FREE char *digits = base64_encode(bytes, part->size);
        if (strlen(digits) == part->length)
            memcpy(part->digits, digits, part->length);
        bytes += part->size;
    }
}

/* A runner's frames carry their own base64. Their headers are the suite's, and stay as they are. */
static void mask_output(const struct mask *mask, char *bytes, size_t size)
{
    AUTO_ARENA struct arena arena = {0};
    struct flows flows = {0};
    char *end = bytes + size;
    for (char *at = bytes; at < end;) {
        char type[32], trial[72];
        int header = 0;
        char *frame = memmem(at, (size_t)(end - at), FRAME_START, strlen(FRAME_START));
        mask_apply(mask, at, (size_t)((frame ? frame : end) - at));
        if (!frame)
            break;
        const char *line = arena_format(&arena, "%.*s", (int)strcspn(frame, "\r\n"), frame);
        sscanf(line, FRAME_START "%*s %*[0-9] %31s %71s %*[0-9] %n", type, trial, &header);
        at = frame + (header ? (size_t)header : strlen(FRAME_START));
        size_t length = header ? strspn(at, BASE64_DIGITS) / 4 * 4 : 0;
        if (length)
            add_part(&arena, &flows, arena_format(&arena, "%s %s", type, trial), at, length);
        at += length;
    }
    FOR_EACH (flow, flows)
        if (mask_apply(mask, flow->bytes.data, flow->bytes.size))
            write_back(flow);
}

static bool is_among(const char *keys, const char *key)
{
    AUTO_FREE char *word = text_format(" %s ", key);
    return strstr(keys, word);
}

/* The sweep makes a target of any word that looks like an address or a variable's name. */
static char *masked_target(const struct mask *mask, const char *target)
{
    char *name = text_copy(target);
    if (pattern_matches("^(env|tcp|udp):[ -~]*$", name))
        mask_apply(mask, name, strlen(name));
    return name;
}

static void mask_targets(const struct mask *mask, json_t *swept)
{
    json_t *targets = json_object();
    EACH_MEMBER (target, kind, get_member(swept, "targets")) {
        AUTO_FREE char *name = masked_target(mask, target);
        json_object_set(targets, name, kind);
    }
    EACH (target, get_member(swept, "reached")) {
        AUTO_FREE char *name = masked_target(mask, text_of(target));
        json_string_set(target, name);
    }
    set_member(swept, "targets", targets);
}

/* The copy's strings are its own, and keep their lengths, so they are changed in place. */
static void take_strings(struct arena *arena, const struct mask *mask, struct flows *flows,
                         const json_t *holder, const char *key, const json_t *value)
{
    char *text = (char *)json_string_value(value);
    bool is_stream = get_member(holder, "stream") || get_member(holder, "call");
    if (text && is_among(BYTE_KEYS, key))
        add_part(arena, flows,
                 is_stream ? arena_format(arena, "%s %lld %s%s", get_text(holder, "type"),
                                          get_number(holder, "launch"), get_text(holder, "stream"),
                                          get_text(holder, "call"))
                           : NULL,
                 text, json_string_length(value));
    if (text && is_among(TEXT_KEYS, key)) {
        mask_apply(mask, text, json_string_length(value));
        /* A piece may end within a character. */
        json_auto_t *valid = make_text(text);
        json_string_set((json_t *)value, text_of(valid));
    }
    if (json_is_object(get_member(value, "targets")))
        mask_targets(mask, (json_t *)value);
    EACH (item, value)
        take_strings(arena, mask, flows, holder, key, item);
    EACH_MEMBER (name, member, value)
        take_strings(arena, mask, flows, value, name, member);
}

static json_t *masked_copy(const struct mask *mask, const json_t *answer)
{
    AUTO_ARENA struct arena arena = {0};
    struct flows flows = {0};
    json_t *copy = json_deep_copy(answer);
    take_strings(&arena, mask, &flows, NULL, "", copy);
    FOR_EACH (flow, flows) {
        if (!flow->bytes.size)
            continue;
        mask_output(mask, flow->bytes.data, flow->bytes.size);
        write_back(flow);
    }
    return copy;
}

struct judging {
    struct arena *arena;
    const struct batch *batch;
    const struct evidence *staged;
    const json_t *answer;
    const char *findings; /* on the answer as it came */
    struct texts pieces;  /* those that change none */
};

/* All that a verdict takes from the checkers, without the words that they quote. */
static const char *findings_on(const struct judging *judging, const json_t *answer)
{
    AUTO_ARENA struct arena arena = {0};
    struct error unread;
    struct texts lines = {0};
    json_auto_t *whole = codec_write(&staging_format, judging->staged);
    json_object_update_missing(whole, (json_t *)answer);
    struct evidence *evidence = evidence_read(&arena, whole, &unread);
    if (!evidence)
        return "";
    FOR_EACH (trial, evidence->trials)
        trial->planned = judging->batch->trials.items[trial_at];
    FOR_EACH (trial, evidence->trials) {
        for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++) {
            struct finding found = assess_trial(all_checkers, proof, evidence, trial);
            APPEND(&arena, lines,
                   arena_format(&arena, "%d %d %d %zu %zu %.3s", found.state, found.refused,
                                found.is_suspected, found.exposed.count, found.uncovered.count,
                                text_or(found.outcome, "")));
        }
    }
    return texts_join(judging->arena, lines, "\n");
}

/* Adds those of `pieces` that change no finding, by halves. */
static void take_harmless(struct judging *judging, struct texts pieces)
{
    AUTO_ARENA struct arena arena = {0};
    size_t before = judging->pieces.count;
    FOR_EACH (piece, pieces)
        APPEND(judging->arena, judging->pieces, piece);
    json_auto_t *masked = masked_copy(mask_new(&arena, judging->pieces), judging->answer);
    if (text_equal(findings_on(judging, masked), judging->findings))
        return;
    size_t half = pieces.count / 2;
    judging->pieces.count = before;
    if (!half)
        return;
    take_harmless(judging, (struct texts){pieces.items, half});
    take_harmless(judging, (struct texts){pieces.items + half, pieces.count - half});
}

struct masking masking_new(struct arena *arena, struct texts pieces)
{
    return (struct masking){pieces, pieces.count ? mask_new(arena, pieces) : NULL};
}

json_t *masking_apply(const struct masking *masking, const struct batch *batch,
                      const struct evidence *staged, const json_t *answer)
{
    AUTO_ARENA struct arena arena = {0};
    struct judging judging = {&arena, batch, staged, answer, NULL, {0}};
    if (!masking->mask)
        return json_incref((json_t *)answer);
    json_auto_t *masked = masked_copy(masking->mask, answer);
    if (json_equal(masked, answer))
        return json_incref(masked);
    judging.findings = findings_on(&judging, answer);
    if (text_equal(findings_on(&judging, masked), judging.findings))
        return json_incref(masked);
    take_harmless(&judging, masking->pieces);
    return masked_copy(mask_new(&arena, judging.pieces), answer);
}
