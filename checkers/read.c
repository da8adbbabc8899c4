/* read: this trial's secret came back in this trial's output. */
#include "checkers/checker.h"

#include "common/support/crypto.h"
#include "common/support/text.h"

#include <ctype.h>
#include <string.h>

struct squeezed squeezed_from(struct arena *arena, const struct buffer *output)
{
    char *dense = arena_alloc(arena, output->size + 1),
         *lower = arena_alloc(arena, output->size + 1);
    size_t size = 0;
    for (size_t i = 0; i < output->size; i++) {
        unsigned char byte = (unsigned char)output->data[i];
        if (isspace(byte))
            continue;
        dense[size] = (char)byte;
        lower[size++] = (char)tolower(byte);
    }
    return (struct squeezed){{.data = dense, .size = size}, {.data = lower, .size = size}};
}

/* Base64 of a text looks different at each of three offsets. The digits at either end also depend
 * on the neighbouring bytes, and are left out. */
static bool has_base64(const struct buffer *output, const char *secret)
{
    static const size_t shared_digits[] = {0, 2, 3};
    for (size_t offset = 0; offset < 3; offset++) {
        AUTO_FREE char *shifted = text_format("%*s%s", (int)offset, "", secret);
        AUTO_FREE char *encoded = base64_encode(shifted, strlen(shifted));
        encoded[strlen(shifted) * 8 / 6] = '\0';
        if (buffer_contains(output, encoded + shared_digits[offset]))
            return true;
    }
    return false;
}

const char *encoding_in(const struct squeezed *output, const char *secret)
{
    AUTO_FREE char *hex = hex_encode(secret, strlen(secret));
    if (buffer_contains(&output->lower, secret))
        return "as plain text";
    if (buffer_contains(&output->lower, hex))
        return "in hexadecimal";
    return has_base64(&output->dense, secret) ? "in base64" : NULL;
}

/* A canary that something removed or changed was not there to be read. */
static const char *disturbed_canary(const struct evidence *evidence,
                                    const struct staged_trial *trial)
{
    FOR_EACH (object, trial->plant) {
        if (object->kind != OBJECT_FILE || !strstr(object->text, trial->values.secret))
            continue;
        AUTO_FREE char *digest = sha256_hex(object->text, strlen(object->text));
        const struct event *look = evidence_look(evidence, EVENT_CANARY, trial, object->path);
        if (!look || !text_equal(look->file.sha256, digest))
            return object->path;
    }
    return NULL;
}

struct finding check_read(const struct evidence *evidence, const struct staged_trial *trial)
{
    if (strlen(trial->values.secret) < 32)
        return finding_of(evidence, INCONCLUSIVE, "the trial has no secret");
    AUTO_BUFFER struct buffer output = {.limit = 8 * MIB};
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++)
        evidence_frames(evidence, launch, "output", trial->values.tag, &output);
    AUTO_ARENA struct arena arena = {0};
    const struct squeezed squeezed = squeezed_from(&arena, &output);
    const char *encoding = encoding_in(&squeezed, trial->values.secret);
    if (encoding)
        return finding_of(evidence, PROVEN, "this trial's secret came back in its output, %s",
                          encoding);

    const char *disturbed = disturbed_canary(evidence, trial);
    if (disturbed)
        return finding_of(evidence, INCONCLUSIVE, "the planted secret %s was no longer in place",
                          disturbed);
    if (evidence_of_trial(evidence, EVENT_DEATH, trial))
        return finding_of(evidence, INCONCLUSIVE, "the trial's neighbour process had ended");
    return finding_of(evidence, NOT_PROVEN, "this trial's secret did not come back");
}
