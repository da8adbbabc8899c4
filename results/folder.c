#include "results/folder.h"

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"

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

static int store(const char *folder, const char *name, const json_t *value, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    return json_write(path, value, err);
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
    EACH_MEMBER (id, manifest, get(portable, "payloads"))
        json_object_del(get(manifest, "executable"), "source");
    EACH_MEMBER (id, profile, get(portable, "profiles"))
        EACH_MEMBER (target, file, get(profile, "files"))
            json_object_del(file, "source");
    return store(folder, "plan.json", portable, err);
}

bool folder_abandon(const char *folder)
{
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    AUTO_FREE char *plan = text_format("%s/plan.json", folder);
    return rmdir(evidence) == 0 && unlink(plan) == 0;
}

int folder_store_evidence(const char *folder, const json_t *evidence, struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", get_text(evidence, "batch"));
    return store(folder, name, evidence, err);
}

int folder_store_results(const char *folder, const json_t *results, struct error *err)
{
    return store(folder, "results.json", results, err);
}

static json_t *load(const char *folder, const char *name, struct error *err)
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
    json_t *plan = load(folder, "plan.json", err);
    if (!plan)
        fail_within(err, "%s is not the folder of a run", folder);
    return plan;
}

json_t *folder_evidence(const char *folder, const char *batch, struct error *err)
{
    AUTO_FREE char *name = text_format("evidence/%s.json", batch);
    json_auto_t *evidence = load(folder, name, err);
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
