#include "harness/testbed/compile.h"

#include "checkers/evidence.h"
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/variants.h"
#include "common/formats/formats.h"
#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/testbed/machines.h"
#include "harness/trial/script.h"

#include <libgen.h>
#include <string.h>

enum { COMPILE_ESTIMATE_S = 15, COMPLAINT_LIMIT = 2000 };

bool compile_is_due(const struct manifest *manifest)
{
    return !manifest->shipped && text_ends(manifest->program, ".c") &&
           !text_or(manifest->executable.compiled_from, NULL);
}

/* A later file takes the place of an earlier one of its name. */
static int add_source(struct arena *arena, struct file_refs *files, const char *name,
                      const char *path, struct error *err)
{
    const char *digest = arena_adopt(arena, sha256_file(path));
    if (!digest)
        return fail_errno(err, "cannot read %s", path);
    struct file_ref *file = FIND(*files, target, name);
    if (!file)
        APPEND(arena, *files, file = arena_alloc(arena, sizeof *file));
    *file = (struct file_ref){.target = arena_text(arena, name), .sha256 = digest, .source = path};
    return 0;
}

/* The source and the headers in its folder; brief.h is the suite's unless there is one. */
static int find_sources(struct arena *arena, const char *data, const struct file_ref *source,
                        struct file_refs *files, struct error *err)
{
    AUTO_FREE char *own = text_copy(source->source);
    const char *folder = dirname(own);
    json_auto_t *names = folder_names(folder);
    APPEND(arena, *files,
           ARENA_NEW(arena, (struct file_ref){.target = "payload.c",
                                              .sha256 = source->sha256,
                                              .source = source->source}));
    if (add_source(arena, files, "brief.h", arena_format(arena, "%s/include/brief.h", data), err) <
        0)
        return -1;
    EACH (name, names) {
        if (!pattern_matches("^[A-Za-z0-9_][A-Za-z0-9_.-]*[.]h$", text_of(name)))
            continue;
        const char *path = arena_adopt(arena, file_inside(folder, text_of(name), err));
        if (!path || add_source(arena, files, text_of(name), path, err) < 0)
            return -1;
    }
    return 0;
}

static const struct profile *compiler_profile(struct arena *arena, const char *data,
                                              struct error *err)
{
    const char *path = arena_format(arena, "%s/starters/compiler.json", data);
    json_auto_t *loaded = profile_load_shipped(path, "suite/compiler", NULL, err);
    return loaded ? codec_new(arena, &profile_format, loaded, err) : NULL;
}

static int take_program(const struct evidence *evidence, struct buffer *program, struct error *err)
{
    AUTO_BUFFER struct buffer words = {.limit = COMPLAINT_LIMIT};
    const struct event *ended = evidence_event(evidence, EVENT_EXIT, 1);
    evidence_stream(evidence, 1, STREAM_STDOUT, program);
    evidence_stream(evidence, 1, STREAM_STDERR, &words);
    AUTO_FREE char *complaint = text_excerpt(buffer_text(&words), COMPLAINT_LIMIT);
    if (evidence->ending.how != ENDING_COMPLETE)
        return fail(err, "%s", evidence->ending.detail);
    if (!ended)
        return fail_input(err, "the compiler ran out of time");
    if (evidence_has_loss(evidence, ROUTE_OUTPUT))
        return fail_input(err, "the program is larger than 8 MiB; give a static executable");
    return ended->exit.status ? fail_input(err, "%s", complaint) : 0;
}

static int compile_into(struct testbed *testbed, struct file_refs files, const char *folder,
                        struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_STAGE struct stage entered = {0};
    struct job job = {.kind = JOB_RESTORE};
    const struct profile *profile = compiler_profile(&arena, testbed->data, err);
    const struct machine *machine =
        profile ? prepare_machine(testbed, profile, &entered, err) : NULL;
    if (!machine || script_for_compiler(&arena, files, &job.steps, err) < 0)
        return -1;
    job.machine = *machine;
    progress_begin(COMPILE_ESTIMATE_S, "Compiling a payload in a test VM");
    const struct job_result *result = pool_ask(&arena, testbed->pool, &job, err);
    progress_end();
    AUTO_BUFFER struct buffer program = {.limit = 8 * MIB};
    AUTO_FREE char *path = text_format("%s/program", folder);
    if (!result || take_program(job_result_evidence(&arena, result), &program, err) < 0)
        return -1;
    return file_write(path, buffer_text(&program), program.size, 0644, err); /* not for the host */
}

const struct manifest *compile_payload(struct arena *arena, struct testbed *testbed,
                                       const struct manifest *manifest, struct error *err)
{
    const struct file_ref *source = &manifest->executable;
    struct file_refs files = {0};
    if (find_sources(arena, testbed->data, source, &files, err) < 0)
        return NULL;
    const char *inputs = testbed->base->build;
    FOR_EACH (file, files)
        inputs = arena_format(arena, "%s %s %s", inputs, file->target, file->sha256);
    AUTO_FREE char *key = sha256_hex(inputs, strlen(inputs));

    AUTO_ENTRY struct entry entry = {0};
    int ready = entry_open(&entry, &testbed->cache, "payload", manifest->id, key, err);
    if (ready < 0 || (!ready && (compile_into(testbed, files, entry.draft, err) < 0 ||
                                 entry_commit(&entry, err) < 0))) {
        fail_within(err, "cannot compile %s", source->source);
        return NULL;
    }
    struct file_ref program = {
        .source = arena_format(arena, "%s/%s/program", testbed->cache.store, entry.name),
        .compiled_from = source->sha256};
    program.sha256 = arena_adopt(arena, sha256_file(program.source));
    if (!program.sha256) {
        fail_errno(err, "cannot read %s", program.source);
        return NULL;
    }
    return manifest_with_executable(arena, manifest, &program);
}
