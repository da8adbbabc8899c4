#include "results/folder.h"

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "results/inputs.h"

#include <stdlib.h>
#include <string.h>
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

int folder_create(const char *folder, const json_t *plan, struct error *err)
{
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    if (check_free(folder, err) < 0 || folder_make(folder, 0777, err) < 0)
        return blame_input(err);
    /* Of two runs that were given the same folder, only one gets past this. */
    if (mkdir(evidence, 0777) < 0) {
        fail_errno(err, "--out: cannot create %s", evidence);
        return blame_input(err);
    }
    json_auto_t *portable = json_deep_copy(plan);
    EACH_MEMBER (id, manifest, get(plan, "payloads"))
        put(get(portable, "payloads"), id, without_sources(manifest));
    EACH_MEMBER (id, profile, get(plan, "profiles"))
        put(get(portable, "profiles"), id, without_sources(profile));
    if (folder_store(folder, "plan.json", portable, err) == 0 &&
        inputs_keep(folder, plan, err) == 0)
        return 0;
    folder_abandon(folder);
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

json_t *folder_plan(const char *folder, struct error *err)
{
    json_t *plan = folder_load(folder, "plan.json", err);
    if (!plan)
        fail_within(err, "%s is not the folder of a run", folder);
    return plan;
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
    json_t *batches = json_array();
    json_auto_t *retries = json_array();
    EACH (name, names) {
        AUTO_FREE char *id = text_copy(text_of(name));
        if (!text_ends(id, ".json"))
            continue;
        id[strlen(id) - strlen(".json")] = '\0';
        if (*id && strspn(id, "0123456789.") == strlen(id))
            push(strchr(id, '.') ? retries : batches, make_text(id));
    }
    json_array_extend(batches, retries);
    return batches;
}
