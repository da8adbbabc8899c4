#include "results/folder.h"

#include "common/file.h"
#include "common/json.h"
#include "common/schema.h"
#include "common/text.h"
#include "results/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STORED_FILE_LIMIT (256 * MIB)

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

int folder_store(const char *folder, const char *name, const json_t *value, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    /* At jansson's own precision, a score of 33.3 would be written as 33.299999999999997. */
    AUTO_FREE char *text = must(json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(15)));
    text_append(&text, "\n");
    return file_write(path, text, strlen(text), 0644, err);
}

json_t *without_sources(const json_t *item)
{
    json_t *copy = json_deep_copy(item);
    json_object_del(get(copy, "executable"), "source");
    EACH_MEMBER (target, file, get(copy, "files"))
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

static json_t *portable_plan(const json_t *plan)
{
    json_t *portable = json_deep_copy(plan);
    EACH_MEMBER (id, manifest, get(plan, "payloads"))
        put(get(portable, "payloads"), id, without_sources(manifest));
    EACH_MEMBER (id, profile, get(plan, "profiles"))
        put(get(portable, "profiles"), id, without_sources(profile));
    return portable;
}

int folder_create(const char *folder, const json_t *plan, struct error *err)
{
    json_auto_t *portable = portable_plan(plan);
    if (folder_claim(folder, err) < 0)
        return -1;
    if (folder_store(folder, "plan.json", portable, err) == 0 &&
        inputs_keep(folder, plan, err) == 0)
        return 0;
    folder_abandon(folder);
    return -1;
}

const char *plan_difference(const json_t *one, const json_t *other)
{
    static const char *const parts[] = {"suite",    "options",  "shard",  "profiles",
                                        "payloads", "controls", "trials", "batches"};
    for (size_t i = 0; i < COUNT(parts); i++)
        if ((get(one, parts[i]) || get(other, parts[i])) &&
            !json_equal(get(one, parts[i]), get(other, parts[i])))
            return parts[i];
    return NULL;
}

/* Removes what file_write leaves of a run's own files if it is killed half-way. */
static void remove_drafts(const char *folder, const char *subfolder)
{
    AUTO_FREE char *parent = text_format("%s/%s", folder, subfolder);
    json_auto_t *names = folder_names(parent);
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", parent, text_of(name));
        if (pattern_matches("^((plan|inputs|policy|results|attestation|[0-9.]+)[.]json|[0-9a-f]{64}"
                            ")[.][A-Za-z0-9]{6}$",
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
static int reopen(const char *folder, const json_t *plan, struct error *err)
{
    AUTO_FREE char *stored_plan = text_format("%s/plan.json", folder);
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (!is_file(stored_plan)) {
        if (rmdir(evidence) == 0)
            remove_drafts(folder, ".");
        return folder_create(folder, plan, err);
    }
    json_auto_t *portable = portable_plan(plan);
    json_auto_t *stored = folder_plan(folder, err);
    const char *part = stored ? plan_difference(stored, portable) : NULL;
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

int folder_begin(const char *folder, const json_t *plan, bool resume, struct error *err)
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
    static const char *const written[] = {"plan.json", POLICY_FILE, INPUTS_FILE, INPUTS_FOLDER};
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (rmdir(evidence) < 0)
        return false;
    for (size_t i = 0; i < COUNT(written); i++) {
        AUTO_FREE char *path = text_format("%s/%s", folder, written[i]);
        tree_remove(path);
    }
    return true;
}

int folder_store_evidence(const char *folder, const json_t *evidence, struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", get_text(evidence, "batch"));
    return folder_store(folder, name, evidence, err);
}

int folder_store_results(const char *folder, const json_t *results, struct error *err)
{
    return folder_store(folder, "results.json", results, err);
}

json_t *folder_load(const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *path = file_inside(folder, name, err);
    json_auto_t *value = path ? json_read(path, STORED_FILE_LIMIT, err) : NULL;
    if (value && get_number(value, "format") == 1)
        return json_incref(value);
    if (value)
        fail(err, "%s/%s is not in format 1, the one that this release reads", folder, name);
    blame_input(err);
    return NULL;
}

static int check_named(const json_t *plan, const char *part, const char *id, struct error *err)
{
    /* `rerun` selects payloads by id, and would take one with a slash for a path. */
    if (json_is_object(get(get(plan, part), id)) &&
        !(text_equal(part, "payloads") && strchr(id, '/')))
        return 0;
    return fail_input(err, "plan.json names \"%.100s\", which is not one of its %s", id, part);
}

static int check_plan(const json_t *plan, struct error *err)
{
    EACH (id, get(plan, "selected"))
        if (check_named(plan, "profiles", text_of(id), err) < 0)
            return -1;
    EACH (control, get(plan, "controls"))
        if (is(control, "kind", "baseline") &&
            check_named(plan, "payloads", get_text(control, "payload"), err) < 0)
            return -1;
    EACH_MEMBER (key, trial, get(plan, "trials"))
        if (check_named(plan, "profiles", get_text(trial, "profile"), err) < 0 ||
            check_named(plan, "payloads", get_text(trial, "payload"), err) < 0)
            return -1;
    return 0;
}

json_t *folder_plan(const char *folder, struct error *err)
{
    json_auto_t *plan = folder_load(folder, "plan.json", err);
    if (plan && check_plan(plan, err) == 0 && check_subfolder(folder, "evidence", err) == 0 &&
        check_subfolder(folder, INPUTS_FOLDER, err) == 0)
        return json_incref(plan);
    fail_within(err, "%s is not the folder of a run", folder);
    return NULL;
}

json_t *folder_evidence(const char *folder, const char *batch, struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", batch);
    json_auto_t *evidence = folder_load(folder, name, err);
    if (!evidence || is(evidence, "batch", batch))
        return json_incref(evidence);
    fail_input(err, "%s/%s holds the evidence of another batch", folder, name);
    return NULL;
}

json_t *folder_batches(const char *folder)
{
    AUTO_FREE char *path = text_format("%s/evidence", folder);
    json_auto_t *names = folder_names(path);
    json_auto_t *by_length = json_object();
    json_auto_t *retries = json_array();
    EACH (name, names) {
        AUTO_FREE char *id = text_copy(text_of(name));
        if (!text_ends(id, ".json"))
            continue;
        id[strlen(id) - strlen(".json")] = '\0';
        AUTO_FREE char *length = text_format("%zu", strlen(id));
        if (*id && strspn(id, "0123456789.") == strlen(id))
            push(strchr(id, '.') ? retries : get_or_add(by_length, length, json_array),
                 make_text(id));
    }
    json_t *batches = json_array();
    for (size_t digits = 1; digits <= NAME_MAX; digits++) {
        AUTO_FREE char *length = text_format("%zu", digits);
        json_array_extend(batches, get(by_length, length));
    }
    json_array_extend(batches, retries);
    return batches;
}
