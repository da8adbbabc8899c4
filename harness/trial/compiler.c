/* The steps that compile a payload's source in a verifier. */
#include "harness/trial/script.h"

#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"

enum { COMPILE_LIMIT_S = 300 };

json_t *script_for_compiler(struct file_refs files, struct error *err)
{
    json_auto_t *steps = script_for_probe();
    json_t *upload = add_step(steps, "upload", STEP_LIMIT_S);
    FOR_EACH (file, files) {
        AUTO_FREE char *path = text_format(WORLD_UPLOADS "/%s", file->target);
        if (add_upload(upload, file, path, err) < 0)
            return NULL;
    }
    json_t *step = add_step(steps, "compile", COMPILE_LIMIT_S);
    add_request(
        step,
        pack_value("{s:s, s:i, s:s, s:s, s:s, s:s}", "op", "launch", "launch", 1, "marker",
                   "compiler", "user", WORLD_USER, "workspace", WORLD_UPLOADS, "command",
                   "LC_ALL=C gcc -D_GNU_SOURCE -O1 -Wall -static -s -pthread -I. "
                   "-fdiagnostics-plain-output -o /tmp/payload payload.c -lm && cat /tmp/payload"));
    set_member(step, "launch", json_integer(1));
    set_member(step, "quiet", json_integer(COMPILE_LIMIT_S));
    put_text(step, "until", "launcher");
    return json_incref(steps);
}
