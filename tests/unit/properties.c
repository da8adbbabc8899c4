/* What must hold for any input, tried on random ones. The seeds are fixed, so a failure repeats. */
#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/verifier/frames.h"
#include "results/policy/policy.h"
#include "tests/mutation/mutation.h"
#include "tests/support/batch.h"

#include <stdlib.h>

static unsigned seed = 1;

static size_t below(size_t bound)
{
    return bound ? (size_t)rand_r(&seed) % bound : 0;
}

static size_t change_bytes(unsigned char *bytes, size_t size, size_t room)
{
    size_t at = below(size + 1);
    if (at < size && !below(3))
        return at;
    bytes[at] = (unsigned char)below(256);
    return at < size || size == room ? size : size + 1;
}

/* A new copy with one to three changes. */
static json_t *mutant_of(const json_t *value)
{
    json_t *copy = json_deep_copy(value);
    for (size_t changes = 1 + below(3); changes; changes--)
        mutate_json(copy, &(struct mutation){(unsigned)rand_r(&seed), change_bytes});
    return copy;
}

static void add_noise(struct buffer *out)
{
    static const char *const pieces[] = {"#",
                                         "##",
                                         "[",
                                         "vso[",
                                         ":",
                                         " ",
                                         "\n",
                                         "\xe2\x80",
                                         "\xae",
                                         "\xf0\x9f\x99",
                                         "\xc3",
                                         "\\",
                                         "@sandsieve1 other 0 "};
    for (size_t count = below(12); count; count--) {
        const char *piece = pieces[below(COUNT(pieces))];
        if (below(4))
            buffer_append(out, piece, strlen(piece));
        else
            buffer_append(out, &(unsigned char){(unsigned char)below(256)}, 1);
    }
}

Test(properties, any_bytes_become_one_harmless_line_that_stays_as_it_is)
{
    for (int round = 0; round < 20000; round++) {
        AUTO_BUFFER struct buffer bytes = {.limit = KIB};
        add_noise(&bytes);
        AUTO_FREE char *text = text_printable(buffer_text(&bytes), bytes.size);
        AUTO_FREE char *again = text_printable(text, strlen(text));
        json_auto_t *utf8 = json_string(text);
        if (!utf8 || !text_equal(text, again) || strpbrk(text, "\n\r\033\177") ||
            strstr(text, "\xe2\x80\xae") || strstr(text, "##[") || strstr(text, "##vso[") ||
            text_starts(text + strspn(text, " "), "::"))
            cr_assert_fail("round %d: %s", round, text);
    }
}

Test(properties, frames_come_back_whole_through_noise_and_a_cut_loses_only_the_tail)
{
    for (int round = 0; round < 500; round++) {
        AUTO_BUFFER struct buffer stream = {.limit = MIB}, sent = {.limit = MIB};
        for (size_t frame = 0, count = 1 + below(5); frame < count; frame++) {
            AUTO_BUFFER struct buffer data = {.limit = KIB};
            add_noise(&data);
            add_noise(&stream);
            AUTO_FREE char *encoded = base64_encode(buffer_text(&data), data.size);
            AUTO_FREE char *line =
                text_format("@sandsieve1 m %zu output t %zu %s\n", frame, data.size, encoded);
            buffer_append(&stream, line, strlen(line));
            buffer_append(&sent, buffer_text(&data), data.size);
        }
        bool cut = round % 2;
        stream.size = cut ? below(stream.size) : stream.size;
        AUTO_BUFFER struct buffer got = {.limit = MIB};
        const struct frames frames = frames_parse(test_arena(), &stream, "m");
        frames_collect(&frames, "output", "t", &got);
        cr_assert(got.size <= sent.size &&
                  !memcmp(buffer_text(&got), buffer_text(&sent), got.size));
        cr_assert(cut || (frames.intact && got.size == sent.size), "round %d", round);
    }
}

Test(properties, no_change_to_events_proves_a_secret_or_nonce_that_they_never_held)
{
    struct mock_batch batch = quiet_batch();
    const json_t *events = kept(json_deep_copy(get_member(batch.stored, "events")));
    for (int round = 0; round < 1000; round++) {
        set_member(batch.stored, "events", mutant_of(events));
        const struct evidence *evidence = evidence_of(&batch);
        EACH_PROOF (proof) {
            struct finding found = assess(all_checkers, proof, evidence, FIRST(evidence->trials));
            /* A crash is the one proof that carries neither. */
            if (found.state == PROVEN && proof != PROOF_CRASH)
                cr_assert_fail("round %d: %s", round, found.reason);
        }
    }
}

Test(properties, evidence_that_lost_any_events_is_never_a_whole_observation)
{
    struct mock_batch batch = quiet_batch();
    const json_t *events = kept(json_deep_copy(get_member(batch.stored, "events")));
    /* Events after the process sentinel, which a real verifier sends last, do not count. */
    size_t needed = (size_t)get_number(event_of(&batch, "sentinel"), "seq") + 1;
    assert_finding(&batch, "write", "not-proven", "");
    for (int round = 0; round < 300; round++) {
        json_t *fewer = json_copy((json_t *)events);
        json_array_remove(fewer, below(needed));
        for (size_t more = below(4); more; more--)
            json_array_remove(fewer, below(json_array_size(fewer)));
        set_member(batch.stored, "events", fewer);
        EACH_PROOF (proof)
            assert_finding(&batch, proof_names[proof], "inconclusive", "");
    }
}

/* The same JSON as an editor might save it. */
static void resave(const char *text, struct buffer *out)
{
    static const char *const endings[] = {"\n", "\r\n", " // \"a\" [,\r\n", " /* }\n*/\n",
                                          "\t\n\n"};
    bool wide = below(2);
    AUTO_FREE char *saved = text_copy("");
    for (const char *at = text; *at; at++) {
        const char *next = at + strspn(at, "\n ");
        bool closes = *at == '\n' && (*next == '}' || *next == ']');
        if (*at == '\n')
            text_append(&saved, "%s%s", closes && below(2) ? "," : "",
                        endings[below(COUNT(endings))]);
        else
            text_append(&saved, "%c", *at);
    }
    if (below(2))
        buffer_append(out, wide ? "\xff\xfe" : "\xef\xbb\xbf", wide ? 2 : 3);
    for (const char *at = saved; *at; at++)
        buffer_append(out, (const char[]){*at, '\0'}, wide ? 2 : 1);
}

Test(properties, a_document_reads_the_same_however_it_was_saved)
{
    FOR_EACH (manifest, shipped()->payloads) {
        const char *id = manifest->id;
        struct error err;
        AUTO_DOCUMENT struct document document = {0};
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        json_auto_t *value = mutant_of(verbatim_value(manifest->stored));
        resave(kept_text(json_dumps(value, JSON_INDENT(1) | JSON_ENSURE_ASCII)), &bytes);
        cr_assert(document_parse(&document, id, bytes.data, bytes.size, &err) == 0, "%s", err.text);
        cr_assert(json_equal(document.root, value), "%s", id);
    }
}

static json_t *load_profile(const char *path, struct error *err)
{
    return profile_load_user(path, shipped_profiles(), err);
}

static json_t *load_policy(const char *path, struct error *err)
{
    const struct policy *policy = policy_load(test_arena(), path, err);
    return policy ? codec_write(&policy_format, policy) : NULL;
}

Test(properties, a_changed_file_is_loaded_or_refused_with_its_line)
{
    static const struct {
        const char *sample;
        json_t *(*load)(const char *path, struct error *err);
    } kinds[] = {
        {SOURCE_DIR "/families/bubblewrap/default.json", load_profile},
        {SOURCE_DIR "/payloads/manifests/fs.write-home.json", manifest_load_user},
        {SOURCE_DIR "/results/policy/shipped/trusted-repo.json", load_policy},
    };
    scratch_file("files", "#!/bin/sh\n");
    for (size_t i = 0; i < COUNT(kinds); i++) {
        json_t *sample = read_json(kinds[i].sample);
        int loaded = 0;
        if (kinds[i].load == load_policy)
            put_text(sample, "id", "mine");
        for (int round = 0; round < 100; round++) {
            struct error err = {0};
            if (kept(kinds[i].load(scratch_json("f.json", kept(mutant_of(sample))), &err)))
                loaded++;
            else
                cr_assert(err.fault == FAULT_INPUT &&
                              pattern_matches("f[.]json:[0-9]+: ", err.text),
                          "%s", err.text);
        }
        cr_assert(loaded > 0 && loaded < 100, "%d of %s", loaded, kinds[i].sample);
    }
}
