#include "results/folder/folder.h"

#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "results/folder/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int check_free(const char *folder, struct error *err)
{
    struct stat info;
    json_auto_t *names = folder_names(folder);
    if (!*folder)
        return fail_input(err, "--out is empty; name a new folder");
    if (lstat(folder, &info) == 0 && !is_folder(folder))
        return fail_input(err, "--out: %s is not a folder; name a new one", folder);
    if (json_array_size(names))
        return fail_input(err, "--out: %s already holds %s; name a new or empty folder", folder,
                          text_of(json_array_get(names, 0)));
    return 0;
}

static int store(const char *folder, const char *name, const json_t *value, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    /* At jansson's own precision, a score of 33.3 would be written as 33.299999999999997. */
    AUTO_FREE char *text = must(json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(15)));
    text_append(&text, "\n");
    return file_write(path, text, strlen(text), 0644, err);
}

int folder_store(const char *folder, const char *name, const struct format *format,
                 const void *value, struct error *err)
{
    json_auto_t *written = codec_write(format, value);
    return store(folder, name, written, err);
}

json_t *without_sources(const struct verbatim *stored)
{
    json_t *copy = json_deep_copy(verbatim_value(stored));
    json_object_del(get_member(copy, "executable"), "source");
    EACH_MEMBER (target, file, get_member(copy, "files"))
        json_object_del(file, "source");
    return copy;
}

int folder_claim(const char *folder, struct error *err)
{
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (check_free(folder, err) < 0 || folder_make(folder, 0777, err) < 0)
        return blame_input(err);
    /* Of two runs that were given the same folder, only one gets past this. */
    if (mkdir(evidence, 0777) == 0)
        return 0;
    fail_errno(err, "--out: cannot create %s", evidence);
    return blame_input(err);
}

static json_t *portable_plan(const struct plan *plan)
{
    json_t *portable = codec_write(&plan_format, plan);
    FOR_EACH (manifest, plan->payloads)
        set_member(get_member(portable, "payloads"), manifest->id,
                   without_sources(manifest->stored));
    FOR_EACH (profile, plan->profiles)
        set_member(get_member(portable, "profiles"), profile->id, without_sources(profile->stored));
    return portable;
}

int folder_create(const char *folder, const struct plan *plan, struct error *err)
{
    json_auto_t *portable = portable_plan(plan);
    if (folder_claim(folder, err) < 0)
        return -1;
    if (store(folder, PLAN_FILE, portable, err) == 0 && inputs_keep(folder, plan, err) == 0)
        return 0;
    folder_abandon(folder);
    return -1;
}

static const char *first_difference(const json_t *one, const json_t *other,
                                    const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((get_member(one, parts[i]) || get_member(other, parts[i])) &&
            !json_equal(get_member(one, parts[i]), get_member(other, parts[i])))
            return parts[i];
    return NULL;
}

const char *plan_difference(const struct plan *one, const struct plan *other)
{
    static const char *const parts[] = {
        "suite",    "catalogue_version", "options",  "shard",  "setups",
        "profiles", "payloads",          "controls", "trials", "batches"};
    json_auto_t *first = portable_plan(one);
    json_auto_t *second = portable_plan(other);
    return first_difference(first, second, parts, COUNT(parts));
}

static json_t *without_project(const struct plan *plan)
{
    struct plan timeless = *plan;
    timeless.created = "";
    timeless.source = NULL;
    timeless.reused = NULL;
    json_t *portable = portable_plan(&timeless);
    EACH_MEMBER (id, profile, get_member(portable, "profiles"))
        json_object_del(get_member(get_member(profile, "files"), WORLD_PROJECT_ARCHIVE), "sha256");
    return portable;
}

/* The parts that bring others along come first. */
const char *plan_difference_but_project(const struct plan *one, const struct plan *other)
{
    static const char *const parts[] = {"options", "scan",     "only_proofs", "shard",
                                        "setups",  "payloads", "profiles"};
    json_auto_t *first = without_project(one);
    json_auto_t *second = without_project(other);
    return text_or(first_difference(first, second, parts, COUNT(parts)),
                   json_equal(first, second) ? NULL : "trials");
}

/* Removes what file_write leaves of a run's own files if it is killed half-way. */
static void remove_drafts(const char *folder, const char *subfolder)
{
    AUTO_FREE char *parent = text_format("%s/%s", folder, subfolder);
    json_auto_t *names = folder_names(parent);
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", parent, text_of(name));
        if (pattern_matches("^((plan|inputs|basis|policy|results|attestation|[0-9.]+)[.]json|"
                            "[0-9a-f]{64})[.][A-Za-z0-9]{6}$",
                            text_of(name)))
            unlink(path);
    }
}

/* A link in its place would have the harness read or write outside its folder. */
static int check_subfolder(const char *folder, const char *name, struct error *err)
{
    struct stat info;
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    return lstat(path, &info) == 0 && !S_ISDIR(info.st_mode)
               ? fail_input(err, "%s is not a folder of its own", path)
               : 0;
}

bool folder_is_signed(const char *folder)
{
    struct stat info;
    AUTO_FREE char *envelope = text_format("%s/" ENVELOPE_FILE, folder);
    return lstat(envelope, &info) == 0;
}

void folder_unsign(const char *folder)
{
    AUTO_FREE char *envelope = text_format("%s/" ENVELOPE_FILE, folder);
    unlink(envelope);
}

/* A run that was killed before it had stored its plan simply starts again. */
static int reopen(const char *folder, const struct plan *plan, struct error *err)
{
    AUTO_FREE char *stored_plan = text_format("%s/" PLAN_FILE, folder);
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (!is_file(stored_plan)) {
        if (rmdir(evidence) == 0)
            remove_drafts(folder, ".");
        return folder_create(folder, plan, err);
    }
    AUTO_ARENA struct arena arena = {0};
    const struct plan *stored = folder_plan(&arena, folder, err);
    const char *part = stored ? plan_difference(stored, plan) : NULL;
    if (part)
        return fail_input(
            err,
            "--resume: the run in %s has other %s; give the options that it had, or a new --out",
            folder, part);
    if (!stored)
        return -1;
    if (folder_is_signed(folder))
        return 0;
    remove_drafts(folder, ".");
    remove_drafts(folder, "evidence");
    remove_drafts(folder, INPUTS_FOLDER);
    return inputs_keep(folder, plan, err);
}

int folder_begin(const char *folder, const struct plan *plan, bool resume, struct error *err)
{
    if ((!resume || !is_folder(folder)) &&
        (check_free(folder, err) < 0 || folder_make(folder, 0777, err) < 0))
        return blame_input(err);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A file system without locks only loses this guard. */
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        fail_input(err, "--out: another sandsieve is running in %s", folder);
    else if (lock < 0)
        fail_errno(err, "--out: cannot open %s", folder);
    else if ((resume ? reopen : folder_create)(folder, plan, err) == 0)
        return lock;
    close_fd(&lock);
    return -1;
}

bool folder_abandon(const char *folder)
{
    static const char *const written[] = {PLAN_FILE, POLICY_FILE, INPUTS_FILE, INPUTS_FOLDER};
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (rmdir(evidence) < 0)
        return false;
    for (size_t i = 0; i < COUNT(written); i++) {
        AUTO_FREE char *path = text_format("%s/%s", folder, written[i]);
        tree_remove(path);
    }
    return true;
}

int folder_store_evidence(const char *folder, const struct evidence *staged, const json_t *answer,
                          struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", staged->batch);
    struct evidence dated = *staged;
    dated.finished = time(NULL);
    json_auto_t *whole = codec_write(&staging_format, &dated);
    json_object_update_missing(whole, (json_t *)answer);
    return store(folder, name, whole, err);
}

static json_t *load(const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *path = file_inside(folder, name, err);
    json_auto_t *value = path ? json_read(path, STORED_FILE_LIMIT, err) : NULL;
    if (has_number(value, "format", FORMAT_VERSION))
        return json_incref(value);
    if (value)
        fail(err, "%s/%s is not in format 1, the one that this release reads", folder, name);
    blame_input(err);
    return NULL;
}

void *folder_load(struct arena *arena, const char *folder, const char *name,
                  const struct format *format, struct error *err)
{
    json_auto_t *value = load(folder, name, err);
    void *read = value ? codec_new(arena, format, value, err) : NULL;
    if (value && !read)
        fail_within(err, "%s", name);
    return read;
}

struct plan *folder_plan(struct arena *arena, const char *folder, struct error *err)
{
    struct plan *plan = folder_load(arena, folder, PLAN_FILE, &plan_format, err);
    if (!plan || check_subfolder(folder, "evidence", err) < 0 ||
        check_subfolder(folder, INPUTS_FOLDER, err) < 0) {
        fail_within(err, "%s is not the folder of a run", folder);
        return NULL;
    }
    plan_link(arena, plan);
    return plan;
}

struct evidence *folder_evidence(struct arena *arena, const char *folder, const char *batch,
                                 struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", batch);
    json_auto_t *stored = load(folder, name, err);
    struct evidence *evidence = stored ? evidence_read(arena, stored, err) : NULL;
    if (evidence && text_equal(evidence->batch, batch))
        return evidence;
    if (evidence)
        fail_input(err, "%s/%s holds the evidence of another batch", folder, name);
    else if (stored)
        fail_within(err, "%s/%s", folder, name);
    return NULL;
}

static int in_running_order(const void *a, const void *b)
{
    const char *one = *(const char *const *)a;
    const char *other = *(const char *const *)b;
    int retries = !!strchr(one, '.') - !!strchr(other, '.');
    int lengths = (int)strlen(one) - (int)strlen(other);
    return retries ? retries : lengths ? lengths : strcmp(one, other);
}

struct texts folder_batches(struct arena *arena, const char *folder)
{
    AUTO_FREE char *path = text_format("%s/evidence", folder);
    json_auto_t *names = folder_names(path);
    struct texts batches = {0};
    EACH (name, names) {
        int length = (int)json_string_length(name) - (int)strlen(".json");
        if (length > 0 && text_ends(text_of(name), ".json") &&
            (int)strspn(text_of(name), "0123456789.") > length)
            APPEND(arena, batches, arena_format(arena, "%.*s", length, text_of(name)));
    }
    if (batches.count)
        qsort(batches.items, batches.count, sizeof *batches.items, in_running_order);
    return batches;
}
