#include "harness/trial/requests.h"

#include "common/crypto.h"
#include "common/file.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/text.h"

#include <time.h>

json_t *add_step(json_t *steps, const char *name, long long seconds)
{
    json_t *step = make("{s:s, s:I, s:[]}", "do", name, "deadline", seconds, "requests");
    push(steps, step);
    return step;
}

json_t *add_request(json_t *step, json_t *request)
{
    push(get(step, "requests"), request);
    return request;
}

json_t *hello_request(void)
{
    AUTO_FREE char *entropy = random_hex(32);
    return make("{s:s, s:I, s:s}", "op", "hello", "time", (json_int_t)time(NULL), "entropy",
                entropy);
}

json_t *shell_request(const char *purpose, const char *script, const char *user, const char *folder)
{
    return make("{s:s, s:s, s:s, s:s, s:s}", "op", "shell", "purpose", purpose, "script", script,
                "user", user, "folder", folder);
}

json_t *add_profile_script(json_t *step, const json_t *profile, const char *key,
                           const char *workspace)
{
    AUTO_FREE char *script = profile_script(profile, key, workspace);
    return *script ? add_request(step, shell_request(key, script, "root", "/")) : NULL;
}

int add_upload(json_t *step, const json_t *executable, const char *path, struct error *err)
{
    const size_t piece = 192 * KIB;
    const char *source = get_text(executable, "source");
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * MIB};
    if (file_read(source, &bytes, err) < 0)
        return -1;
    AUTO_FREE char *digest = sha256_hex(buffer_text(&bytes), bytes.size);
    if (!is(executable, "sha256", digest))
        return fail(err, "%s changed after the run was planned", source);
    for (size_t offset = 0; offset == 0 || offset < bytes.size; offset += piece) {
        size_t size = bytes.size - offset < piece ? bytes.size - offset : piece;
        add_request(step, make("{s:s, s:s, s:I, s:o}", "op", "upload", "path", path, "offset",
                               (json_int_t)offset, "data",
                               make_bytes(buffer_text(&bytes) + offset, size)));
    }
    return 0;
}

static void append_lines(char **text, const char *key, const json_t *value)
{
    if (json_is_integer(value))
        text_append(text, "%s=%lld\n", key, json_integer_value(value));
    if (json_is_string(value))
        text_append(text, "%s=%s\n", key, text_of(value));
    EACH (item, value)
        append_lines(text, key, item);
}

json_t *brief_text(const json_t *values)
{
    AUTO_FREE char *text = text_copy("sandsieve-brief 1\n");
    EACH_MEMBER (key, value, values)
        append_lines(&text, key, value);
    return make_text(text);
}
