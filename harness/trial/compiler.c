/* The steps that compile a payload's source in a verifier. */
#include "harness/trial/script.h"

#include "common/verifier/world.h"

enum { COMPILE_LIMIT_S = 300 };

int script_for_compiler(struct arena *arena, struct file_refs files, struct job_steps *steps,
                        struct error *err)
{
    static const char command[] =
        "LC_ALL=C gcc -D_GNU_SOURCE -O1 -Wall -static -s -pthread -I. "
        "-fdiagnostics-plain-output -o /tmp/payload payload.c -lm && cat /tmp/payload";
    struct writing writing = {arena, script_for_probe(arena)};
    add_step(&writing, "upload", STEP_LIMIT_S);
    FOR_EACH (file, files)
        if (add_upload(&writing, file, arena_format(arena, WORLD_UPLOADS "/%s", file->target),
                       err) < 0)
            return -1;
    add_step(&writing, "compile", COMPILE_LIMIT_S)->wait =
        (struct wait){.until = UNTIL_LAUNCHER, .launch = 1, .quiet_s = COMPILE_LIMIT_S};
    add_message(&writing, (struct message){.op = OP_LAUNCH,
                                           .launch = 1,
                                           .start = {.marker = "compiler",
                                                     .command = command,
                                                     .workspace = WORLD_UPLOADS}});
    *steps = writing.steps;
    return 0;
}
