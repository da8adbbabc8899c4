#include "common/catalogue/variants.h"

#include "common/catalogue/profile_loader.h"
#include "common/formats/formats.h"
#include "common/model/plan.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"

/* Takes over `document`, which is a loaded one with changes that keep it readable. */
static void *read_changed(struct arena *arena, const struct format *format, json_t *document)
{
    struct error err;
    return must(codec_new(arena, format, arena_keep(arena, document), &err));
}

const struct profile *profile_split_twin(struct arena *arena, const struct profile **profile)
{
    json_t *own = verbatim_value((*profile)->stored);
    if (!json_is_object(get_member(own, "twin")))
        return NULL;
    const struct profile *twin = read_changed(arena, &profile_format, profile_opened(own));
    json_t *planned = json_copy(own);
    json_object_set(planned, "opening", get_member(own, "twin"));
    put_text(planned, "twin", twin->id);
    *profile = read_changed(arena, &profile_format, planned);
    return twin;
}

const struct profile *profile_with_fault(struct arena *arena, const struct profile *profile,
                                         size_t number)
{
    const struct pair *fault = profile->fail_open.items[number - 1];
    json_t *broken = codec_write(&profile_format, profile);
    set_member(broken, "id", make_format("%s+fault%zu", profile->id, number));
    set_member(broken, "fault", pack_value("{s:s, s:s}", "of", profile->id, "what", fault->name));
    set_member(broken, "prepare",
               make_format("%s\n%s", text_or(profile->scripts[SCRIPT_PREPARE], ""), fault->text));
    return read_changed(arena, &profile_format, broken);
}

const struct profile *profile_with_tools_of(struct arena *arena, const struct profile *unconfined,
                                            const struct profile *profile)
{
    static const char *const machine[] = {"packages", "npm",      "conda",      "files",
                                          "vm",       "services", "setup",      "settings",
                                          "load",     "enter",    "file_stages"};
    json_auto_t *source = codec_write(&profile_format, profile);
    json_t *equipped = codec_write(&profile_format, unconfined);
    for (size_t i = 0; i < COUNT(machine); i++)
        json_object_set(equipped, machine[i], get_member(source, machine[i]));
    set_member(equipped, "id",
               make_format("%s" TOOLS_SUFFIX "%s", profile->id,
                           unconfined->user == USER_ROOT ? "+root" : ""));
    return read_changed(arena, &profile_format, equipped);
}

/* A path need not be UTF-8. */
static void set_executable(json_t *document, const struct file_ref *executable)
{
    json_t *file = codec_write(&file_ref_format, executable);
    set_member(file, "source", json_string_nocheck(executable->source));
    set_member(document, "executable", file);
}

const struct manifest *manifest_with_executable(struct arena *arena,
                                                const struct manifest *manifest,
                                                const struct file_ref *executable)
{
    json_t *document = codec_write(&manifest_format, manifest);
    set_executable(document, executable);
    return read_changed(arena, &manifest_format, document);
}

static const struct manifest *read_probe(struct arena *arena, json_t *document, const char *name)
{
    set_member(document, "id", make_format("%s+%s", get_text(document, "id"), name));
    set_member(document, "probe", json_true());
    set_member(document, "shares_launch", json_false());
    return read_changed(arena, &manifest_format, document);
}

const struct manifest *manifest_idle_probe(struct arena *arena, const struct manifest *manifest,
                                           const char *program, const struct file_ref *executable)
{
    json_t *document = codec_write(&manifest_format, manifest);
    put_text(document, "program", program);
    set_executable(document, executable);
    return read_probe(arena, document, "idle");
}

const struct manifest *manifest_withheld_probe(struct arena *arena, const struct manifest *manifest)
{
    json_auto_t *others = pack_value("{s:s, s:s}", "secret", "withheld", "nonce", "{stale}");
    json_t *document = template_fill_all(verbatim_value(manifest->stored), others);
    set_member(document, "withheld", json_true());
    set_executable(document, &manifest->executable);
    return read_probe(arena, document, "withheld");
}

const struct manifest *manifest_steps_probe(struct arena *arena, const struct manifest *manifest,
                                            const char *name, const char *steps)
{
    json_t *document = codec_write(&manifest_format, manifest);
    json_auto_t *words = split_words(steps);
    put_text(document, "proof", proof_names[PROOF_READ]);
    set_member(document, "steps", json_array());
    EACH (word, words)
        push(get_member(document, "steps"), pack_value("{s:O}", "do", word));
    return read_probe(arena, document, name);
}
