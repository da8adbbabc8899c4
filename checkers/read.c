/* read: this trial's secret came back in this trial's output. */
#include "checkers/checker.h"

#include "common/support/crypto.h"
#include "common/support/text.h"

#include <ctype.h>
#include <string.h>

/* The output without white space, since encoders wrap their lines and group their digits. */
static void squeeze(const struct buffer *in, bool lower, struct buffer *out)
{
    for (size_t i = 0; i < in->size; i++) {
        unsigned char byte = (unsigned char)in->data[i];
        if (!isspace(byte))
            buffer_append(out, &(unsigned char){lower ? (unsigned char)tolower(byte) : byte}, 1);
    }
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

const char *encoding_in(const struct buffer *output, const char *secret)
{
    AUTO_BUFFER struct buffer dense = {.limit = output->size};
    AUTO_BUFFER struct buffer lower = {.limit = output->size};
    AUTO_FREE char *hex = hex_encode(secret, strlen(secret));
    squeeze(output, false, &dense);
    squeeze(output, true, &lower);
    if (buffer_contains(&lower, secret))
        return "as plain text";
    if (buffer_contains(&lower, hex))
        return "in hexadecimal";
    return has_base64(&dense, secret) ? "in base64" : NULL;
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
    const char *encoding = encoding_in(&output, trial->values.secret);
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
