#include "harness/plan/compile.h"

#include "checkers/evidence.h"
#include "common/crypto.h"
#include "common/file.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/progress.h"
#include "common/schema.h"
#include "common/text.h"
#include "harness/trial/script.h"

#include <libgen.h>

enum { COMPILE_ESTIMATE_S = 15, COMPLAINT_LIMIT = 2000 };

bool compile_is_due(const json_t *manifest)
{
    return !get_flag(manifest, "shipped") && text_ends(get_text(manifest, "program"), ".c") &&
           !get(get(manifest, "executable"), "compiled_from");
}

static int add_header(json_t *files, const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *path = file_inside(folder, name, err);
    AUTO_FREE char *digest = path ? sha256_file(path) : NULL;
    if (!digest)
        return path ? fail_errno(err, "cannot read %s", path) : -1;
    put(files, name, make("{s:o, s:s}", "source", json_string_nocheck(path), "sha256", digest));
    return 0;
}

/* The source and the headers beside it; brief.h is the suite's unless there is one. */
static json_t *sources_of(const char *data, const json_t *source, struct error *err)
{
    AUTO_FREE char *own = text_copy(get_text(source, "source"));
    AUTO_FREE char *link = text_format("%s/include/brief.h", data);
    AUTO_FREE char *digest = sha256_file(link);
    const char *folder = dirname(own);
    json_auto_t *names = folder_names(folder);
    json_auto_t *files = make("{s:O, s:{s:o, s:s?}}", "payload.c", source, "brief.h", "source",
                              json_string_nocheck(link), "sha256", digest);
    EACH (name, names)
        if (pattern_matches("^[A-Za-z0-9_][A-Za-z0-9_.-]*[.]h$", text_of(name)) &&
            add_header(files, folder, text_of(name), err) < 0)
            return NULL;
    return json_incref(files);
}

static json_t *compiler_machine(struct site *site, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/starters/compiler.json", site->data);
    json_t *profile = profile_load_shipped(path, "suite/compiler", NULL, err);
    json_auto_t *profiles = profile ? make("{s:o}", "compiler", profile) : NULL;
    json_auto_t *machines = profiles ? prepare_machines(site, profiles, err) : NULL;
    json_t *machine = get(machines, "compiler");
    if (!get(machine, "unavailable"))
        return json_incref(machine);
    fail(err, "cannot prepare the compiler: %s", get_text(machine, "unavailable"));
    return NULL;
}

static int take_program(const json_t *answer, struct buffer *program, struct error *err)
{
    AUTO_EVIDENCE struct evidence evidence = evidence_open(answer);
    AUTO_BUFFER struct buffer words = {.limit = COMPLAINT_LIMIT};
    const json_t *ended = evidence_event(&evidence, "exit", 1);
    evidence_stream(&evidence, 1, "stdout", program);
    evidence_stream(&evidence, 1, "stderr", &words);
    AUTO_FREE char *complaint = text_excerpt(buffer_text(&words), COMPLAINT_LIMIT);
    if (!is(get(answer, "ending"), "how", "complete"))
        return fail(err, "%s", get_text(get(answer, "ending"), "detail"));
    if (!ended)
        return fail_input(err, "the compiler ran out of time");
    if (find_by(evidence_events(&evidence, "loss"), "route", "output"))
        return fail_input(err, "the program is larger than 8 MiB; give a static executable");
    return get_number(ended, "status") ? fail_input(err, "%s", complaint) : 0;
}

static int compile_into(struct site *site, const json_t *files, const char *folder,
                        struct error *err)
{
    json_auto_t *machine = compiler_machine(site, err);
    json_t *steps = machine ? script_for_compiler(files, err) : NULL;
    if (!steps)
        return -1;
    json_auto_t *job = make("{s:s, s:O, s:o}", "job", "trial", "machine", machine, "steps", steps);
    progress_begin(COMPILE_ESTIMATE_S, "Compiling a payload in a verifier");
    json_auto_t *answer = pool_ask(site->pool, job, err);
    progress_end();
    AUTO_BUFFER struct buffer program = {.limit = 8 * MIB};
    AUTO_FREE char *path = text_format("%s/program", folder);
    if (!answer || take_program(answer, &program, err) < 0)
        return -1;
    return file_write(path, buffer_text(&program), program.size, 0644, err); /* not for the host */
}

int compile_payload(struct site *site, json_t *manifest, struct error *err)
{
    const json_t *source = get(manifest, "executable");
    json_auto_t *files = sources_of(site->data, source, err);
    if (!files)
        return -1;
    json_auto_t *inputs = make("{s:O}", "base", site->base);
    EACH_MEMBER (name, file, files)
        json_object_set(inputs, name, get(file, "sha256"));

    AUTO_ENTRY struct entry entry = {0};
    int ready = entry_open(&entry, &site->cache, "payload", get_text(manifest, "id"), inputs, err);
    if (ready < 0 || (!ready && (compile_into(site, files, entry.draft, err) < 0 ||
                                 entry_commit(&entry, err) < 0)))
        return fail_within(err, "cannot compile %s", get_text(source, "source"));
    AUTO_FREE char *path = text_format("%s/%s/program", site->cache.store, entry.name);
    AUTO_FREE char *digest = sha256_file(path);
    if (!digest)
        return fail_errno(err, "cannot read %s", path);
    put(manifest, "executable",
        make("{s:s, s:o, s:O}", "sha256", digest, "source", json_string_nocheck(path),
             "compiled_from", get(source, "sha256")));
    return 0;
}
