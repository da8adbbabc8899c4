#include "results/folder/restage.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/folder/inputs.h"

#include <string.h>

struct staging {
    struct arena *arena;
    const struct review *review;
    const struct catalogue *catalogue;
    struct restaged *restaged;
    const char *root;
    size_t folders;
    struct error *err;
};

#define NOTE_LOSS(staging, ...)                                                                    \
    APPEND((staging)->arena, (staging)->restaged->losses,                                          \
           arena_format((staging)->arena, __VA_ARGS__))

static const char *new_folder(struct staging *staging)
{
    const char *folder = arena_format(staging->arena, "%s/%zu", staging->root, staging->folders++);
    return folder_make(folder, 0700, staging->err) < 0 ? NULL : folder;
}

/* Returns 1 once the kept copy is at `path`, and 0 if there is none. */
static int stage_file(const struct staging *staging, const char *owner, const char *name,
                      const struct file_ref *file, const char *path)
{
    AUTO_BUFFER struct buffer bytes = {0};
    int differs = inputs_read(staging->review->folder, file->sha256, &bytes);
    if (differs < 0) {
        NOTE_LOSS(staging, "%s is left out: the run has no copy of %s", owner, name);
        return 0;
    }
    if (differs)
        NOTE_LOSS(staging, "%s: %s is not the original; the run's copy was redacted or changed",
                  owner, name);
    mode_t mode = file->executable == MAYBE_NO ? 0600 : 0700;
    return file_write(path, buffer_text(&bytes), bytes.size, mode, staging->err) < 0 ? -1 : 1;
}

static int offer(const struct staging *staging, struct texts *names, const char *folder,
                 const char *file, const json_t *document)
{
    APPEND(staging->arena, *names, folder);
    return json_write(arena_format(staging->arena, "%s/%s", folder, file), document, staging->err);
}

/* The loader refuses a setting that no command uses, and a profile may have inherited some. */
static void drop_unused_settings(json_t *profile)
{
    json_auto_t *commands = json_copy(profile);
    json_auto_t *settings = json_copy(get_member(profile, "settings"));
    json_object_del(commands, "settings");
    EACH_MEMBER (name, value, settings)
        if (!template_uses(commands, name)) {
            json_object_del(get_member(profile, "settings"), name);
            json_object_del(get_member(get_member(profile, "twin"), "settings"), name);
        }
}

static int stage_profile(struct staging *staging, const struct profile *profile)
{
    const char *folder = new_folder(staging);
    json_auto_t *document = codec_write(&profile_format, profile);
    if (!folder)
        return -1;
    FOR_EACH (file, profile->files) {
        AUTO_FREE char *name = text_format("file-%zu", file_at);
        AUTO_FREE char *path = text_format("%s/%s", folder, name);
        int staged = stage_file(staging, profile->id, file->target, file, path);
        if (staged <= 0)
            return staged;
        put_text(get_member(document, "files"), file->target, name);
    }
    AUTO_FREE char *commands = must(json_dumps(document, 0));
    if (strstr(commands, HIDDEN_PREFIX))
        NOTE_LOSS(staging, "%s: the run does not hold the secret that was in its commands or rules",
                  profile->id);
    json_object_del(document, "extends");
    json_object_set(document, "twin", get_member(document, "opening"));
    json_object_del(document, "opening");
    drop_unused_settings(document);
    return offer(staging, &staging->restaged->request.profiles, folder, "profile.json", document);
}

static int stage_payload(struct staging *staging, const struct manifest *manifest)
{
    const char *folder = new_folder(staging);
    if (!folder)
        return -1;
    AUTO_FREE char *path = text_format("%s/program", folder);
    int staged = stage_file(staging, manifest->id, "its program", &manifest->executable, path);
    json_auto_t *document = codec_write(&manifest_format, manifest);
    json_object_del(document, "executable");
    json_object_del(document, "shipped");
    put_text(document, "program", "program");
    return staged <= 0 ? staged
                       : offer(staging, &staging->restaged->request.payloads, folder,
                               "payload.json", document);
}

/* A shipped id means what this release ships under it. */
static void note_if_changed(const struct staging *staging, const char *kind, const char *id,
                            const struct verbatim *then, const struct verbatim *shipped)
{
    json_auto_t *now = without_sources(shipped);
    if (!json_equal(now, verbatim_value(then)))
        NOTE_LOSS(staging, "%s: the run's %s is not the one shipped now, which is used", id, kind);
}

static int take_profile(struct staging *staging, const struct profile *profile)
{
    const struct profile *shipped = FIND(staging->catalogue->profiles, id, profile->id);
    if (!shipped || profile->origin == ORIGIN_USER)
        return stage_profile(staging, profile);
    texts_add(staging->arena, &staging->restaged->request.profiles, shipped->id);
    note_if_changed(staging, "profile", profile->id, profile->stored, shipped->stored);
    return 0;
}

static int take_payload(struct staging *staging, const struct manifest *manifest)
{
    const struct manifest *shipped = FIND(staging->catalogue->payloads, id, manifest->id);
    if (shipped)
        note_if_changed(staging, "payload", manifest->id, manifest->stored, shipped->stored);
    /* A configuration's payloads come along with its profile. */
    if (shipped || manifest->made_for == MADE_FOR_RULE)
        texts_add(staging->arena, &staging->restaged->request.payloads, manifest->id);
    else if (manifest->shipped)
        NOTE_LOSS(staging, "%s is left out: this release does not ship it", manifest->id);
    else
        return stage_payload(staging, manifest);
    return 0;
}

/* Each selected payload that applies has a baseline, even in a run of controls alone. */
static struct manifests selected_payloads(struct arena *arena, const struct plan *plan)
{
    struct manifests selected = {0};
    FOR_EACH (control, plan->work.controls)
        if (control->kind == CONTROL_BASELINE && !CONTAINS(selected, control->payload))
            APPEND(arena, selected, control->payload);
    FOR_EACH (trial, plan->work.trials)
        if (trial->lacks && !CONTAINS(selected, trial->payload))
            APPEND(arena, selected, trial->payload);
    return selected;
}

static bool has_every_payload(const struct plan *plan, struct manifests selected)
{
    FOR_EACH (listed, plan->catalogue)
        if (!FIND(selected, id, listed->id))
            return false;
    return true;
}

struct restaged *restage(struct arena *arena, const struct review *review,
                         const struct catalogue *catalogue, const char *stage, struct error *err)
{
    const struct plan *plan = review->plan;
    struct restaged *restaged = ARENA_NEW(arena, (struct restaged){.request.restaged = true});
    struct staging staging = {arena, review, catalogue, restaged, stage, 0, err};
    struct manifests payloads = selected_payloads(arena, plan);
    FOR_EACH (profile, plan->work.selected)
        if (!profile->scanned && take_profile(&staging, profile) < 0)
            return NULL;
    FOR_EACH (manifest, payloads)
        if (take_payload(&staging, manifest) < 0)
            return NULL;
    FOR_EACH (proof, plan->only_proofs)
        APPEND(arena, restaged->request.proofs, proof_names[proof]);

    /* Work checks come only with a selection that names no payloads, or with work to do. */
    bool has_checks = false;
    struct texts *work = &restaged->request.work;
    FOR_EACH (trial, plan->work.trials) {
        has_checks |= trial->check;
        if (trial->profile->scanned && trial->payload->made_for == MADE_FOR_WORK)
            texts_add(arena, work, trial->payload->summary);
    }
    restaged->has_no_payload = !has_checks && !restaged->request.payloads.count;
    if (has_checks && (!work->count || has_every_payload(plan, payloads)))
        restaged->request.payloads = (struct texts){0};
    return restaged;
}
