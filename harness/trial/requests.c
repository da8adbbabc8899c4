#include "harness/trial/requests.h"

#include "common/catalogue/filling.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <time.h>

json_t *add_step(json_t *steps, const char *name, long long seconds)
{
    json_t *step = pack_value("{s:s, s:I, s:[]}", "do", name, "deadline", seconds, "requests");
    push(steps, step);
    return step;
}

json_t *add_request(json_t *step, json_t *request)
{
    push(get_member(step, "requests"), request);
    return request;
}

json_t *hello_request(void)
{
    AUTO_FREE char *entropy = random_hex(32);
    return pack_value("{s:s, s:I, s:s}", "op", "hello", "time", (json_int_t)time(NULL), "entropy",
                      entropy);
}

json_t *shell_request(const char *purpose, const char *script, const char *user, const char *folder)
{
    return pack_value("{s:s, s:s, s:s, s:s, s:s}", "op", "shell", "purpose", purpose, "script",
                      script, "user", user, "folder", folder);
}

json_t *add_profile_script(json_t *step, const struct profile *profile, enum script script,
                           const char *workspace)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = filling_script(&arena, profile, script, workspace);
    return *text ? add_request(step, shell_request(script_names[script], text, "root", "/")) : NULL;
}

int add_upload(json_t *step, const struct file_ref *file, const char *path, struct error *err)
{
    const size_t piece = 192 * KIB;
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * MIB};
    if (file_read(file->source, &bytes, err) < 0)
        return -1;
    AUTO_FREE char *digest = sha256_hex(buffer_text(&bytes), bytes.size);
    if (!text_equal(file->sha256, digest))
        return fail(err, "%s changed after the run was planned", file->source);
    for (size_t offset = 0; offset == 0 || offset < bytes.size; offset += piece) {
        size_t size = bytes.size - offset < piece ? bytes.size - offset : piece;
        add_request(step, pack_value("{s:s, s:s, s:I, s:o}", "op", "upload", "path", path, "offset",
                                     (json_int_t)offset, "data",
                                     make_bytes(buffer_text(&bytes) + offset, size)));
    }
    return 0;
}

const char *brief_text(struct arena *arena, struct brief brief)
{
    char *text = text_copy("sandsieve-brief 1\n");
    FOR_EACH (entry, brief)
        FOR_EACH (value, entry->values)
            text_append(&text, "%s=%s\n", entry->key, value);
    return arena_adopt(arena, text);
}
