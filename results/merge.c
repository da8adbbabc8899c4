#include "results/merge.h"

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "results/folder.h"
#include "results/review.h"

#include <string.h>

struct merging {
    json_t *whole, *policy;
    const char *first; /* the folder that `whole` came from */
    long long count;
    json_t *folder_of; /* shard index -> its folder */
    json_t *controls;  /* control id -> {"passed", "reason", "folder"} */
};

static json_t *whole_of(const json_t *plan)
{
    json_t *whole = json_copy((json_t *)plan);
    json_object_update(whole, get(get(plan, "shard"), "whole"));
    json_object_del(whole, "shard");
    return whole;
}

static int take_plan(struct merging *merging, const char *folder, const json_t *plan,
                     struct error *err)
{
    const json_t *shard = get(plan, "shard");
    if (!shard)
        return fail_input(err, "%s is a whole run, not a shard; shards come from `run --shard K/N`",
                          folder);
    json_auto_t *whole = whole_of(plan);
    if (!merging->whole) {
        merging->whole = json_incref(whole);
        merging->first = folder;
        merging->count = get_number(shard, "count");
    }
    const char *part = get_number(shard, "count") == merging->count
                           ? plan_difference(merging->whole, whole)
                           : "number of shards";
    if (part)
        return fail_input(err, "%s and %s are shards of different plans: they differ in their %s",
                          merging->first, folder, part);
    if (strcmp(get_text(whole, "created"), get_text(merging->whole, "created")) < 0)
        json_object_set(merging->whole, "created", get(whole, "created"));

    AUTO_FREE char *index = text_format("%lld", get_number(shard, "index"));
    if (get(merging->folder_of, index))
        return fail_input(err, "%s and %s are both shard %s; give each once",
                          get_text(merging->folder_of, index), folder, index);
    put(merging->folder_of, index, json_string_nocheck(folder));
    return 0;
}

/* One shard's evidence will stand for a shared control, so none may have seen otherwise. */
static int take_record(struct merging *merging, const char *folder, const json_t *record,
                       struct error *err)
{
    if (!get_flag(get(record, "run"), "complete") ||
        json_array_size(get(get(record, "run"), "failures")))
        return fail_input(err, "%s did not finish; run its command again with --resume", folder);
    EACH (control, get(record, "controls")) {
        const json_t *earlier = get(merging->controls, get_text(control, "id"));
        bool passed = get_flag(control, "passed");
        if (earlier && !is(control, "kind", "liveness") && passed != get_flag(earlier, "passed"))
            return fail_input(err, "the control %s failed in %s alone (%s); run that shard again",
                              get_text(control, "id"),
                              passed ? get_text(earlier, "folder") : folder,
                              get_text(passed ? earlier : control, "reason"));
        put(control, "folder", json_string_nocheck(folder));
        json_object_set(merging->controls, get_text(control, "id"), control);
    }
    return 0;
}

static int take_policy(struct merging *merging, const struct review *review, struct error *err)
{
    if (!merging->policy)
        merging->policy = json_incref(review->policy);
    if (json_equal(merging->policy, review->policy))
        return 0;
    return fail_input(
        err, "%s and %s were scored by different policies; give every shard the same --policy",
        merging->first, review->folder);
}

static int check_shards(struct merging *merging, const json_t *folders, EVP_PKEY *key,
                        struct error *err)
{
    EACH (item, folders) {
        AUTO_REVIEW struct review review = {.folder = text_of(item), .key = key};
        if (review_open(&review, all_checkers, err) < 0 ||
            take_plan(merging, review.folder, review.plan, err) < 0 ||
            take_record(merging, review.folder, review.record, err) < 0 ||
            take_policy(merging, &review, err) < 0)
            return -1;
    }
    for (long long i = 1; i <= merging->count; i++) {
        AUTO_FREE char *index = text_format("%lld", i);
        if (!get(merging->folder_of, index))
            return fail_input(err, "shard %s of %lld is missing; give the folders of all of them",
                              index, merging->count);
    }
    return 0;
}

static int copy(const char *from, const char *to, const char *name, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 256 * MIB};
    AUTO_FREE char *source = file_inside(from, name, err);
    AUTO_FREE char *target = text_format("%s/%s", to, name);
    if (!source || file_read(source, &bytes, err) < 0)
        return -1;
    return file_write(target, buffer_text(&bytes), bytes.size, 0644, err);
}

static int copy_inputs(const char *from, const char *to, struct error *err)
{
    AUTO_FREE char *source = text_format("%s/" INPUTS_FOLDER, from);
    AUTO_FREE char *target = text_format("%s/" INPUTS_FOLDER, to);
    json_auto_t *names = folder_names(source);
    EACH (name, names) {
        AUTO_FREE char *path = text_format(INPUTS_FOLDER "/%s", text_of(name));
        if (folder_make(target, 0777, err) < 0 || copy(from, to, path, err) < 0)
            return -1;
    }
    return copy(from, to, INPUTS_FILE, err);
}

/* A batch and its retries all come from the first shard that has it. */
static int copy_evidence(const json_t *folders, const char *out, struct error *err)
{
    json_auto_t *owners = json_object();
    EACH (folder, folders) {
        json_auto_t *batches = folder_batches(text_of(folder));
        EACH (batch, batches) {
            AUTO_FREE char *original = must(strndup(text_of(batch), strcspn(text_of(batch), ".")));
            AUTO_FREE char *name = text_format("evidence/%s.json", text_of(batch));
            if (!get(owners, original))
                json_object_set(owners, original, folder);
            if (get(owners, original) == folder && copy(text_of(folder), out, name, err) < 0)
                return -1;
        }
    }
    return 0;
}

json_t *merge_shards(const json_t *folders, const char *out, EVP_PKEY *key, struct error *err)
{
    json_auto_t *folder_of = json_object();
    json_auto_t *controls = json_object();
    struct merging merging = {.folder_of = folder_of, .controls = controls};
    int checked = check_shards(&merging, folders, key, err);
    json_auto_t *whole = merging.whole;
    json_auto_t *policy = merging.policy;
    if (checked < 0 || folder_claim(out, err) < 0 ||
        folder_store(out, "plan.json", whole, err) < 0 ||
        copy_inputs(merging.first, out, err) < 0 || copy_evidence(folders, out, err) < 0)
        return NULL;
    return json_incref(policy);
}
