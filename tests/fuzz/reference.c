/* Cuts the published run down to seeds that are small enough to be judged many times a second. */
#include "tests/fuzz/fuzz.h"

const json_t *reference_file(const char *name)
{
    static json_t *loaded;
    struct error err;
    if (!loaded)
        loaded = json_object();
    if (!get_member(loaded, name)) {
        AUTO_FREE char *path = text_format(SOURCE_DIR "/results/reference/run/%s", name);
        set_member(loaded, name, json_read(path, 256 * MIB, &err));
        require(get_member(loaded, name), err.text);
    }
    return get_member(loaded, name);
}

static void keep_member(json_t *plan, const char *part, const char *key)
{
    json_object_set(get_member(plan, part), key,
                    get_member(get_member(reference_file("plan.json"), part), key));
}

static void keep_trial(json_t *plan, const json_t *trial)
{
    keep_member(plan, "trials", get_text(trial, "key"));
    keep_member(plan, "profiles", get_text(trial, "profile"));
    keep_member(plan, "payloads", get_text(trial, "payload"));
    if (get_number(trial, "repeat"))
        push_once(get_member(plan, "selected"), get_text(trial, "profile"));
}

json_t *reference_excerpt(const json_t *keys)
{
    const json_t *whole = reference_file("plan.json");
    json_t *plan = json_copy((json_t *)whole);
    json_object_update_new(plan, pack_value("{s:{}, s:{}, s:{}, s:[], s:[], s:[], s:[]}", "trials",
                                            "profiles", "payloads", "proofs", "selected",
                                            "controls", "batches"));
    json_t *files =
        pack_value("{s:o, s:O}", "plan.json", plan, "inputs.json", reference_file("inputs.json"));
    EACH (batch, get_member(whole, "batches")) {
        AUTO_FREE char *name = text_format("evidence/%s.json", get_text(batch, "id"));
        EACH (key, keys)
            if (has_text(get_member(batch, "trials"), text_of(key)) && !get_member(files, name)) {
                json_array_append(get_member(plan, "batches"), batch);
                EACH (member, get_member(batch, "trials"))
                    keep_trial(plan, get_member(get_member(whole, "trials"), text_of(member)));
                json_object_set(files, name, (json_t *)reference_file(name));
            }
    }
    EACH (control, get_member(whole, "controls"))
        if (member_is(control, "kind", "liveness")
                ? has_text(get_member(plan, "selected"), get_text(control, "profile"))
                : has_text(keys, get_text(control, "trial")))
            json_array_append(get_member(plan, "controls"), control);
    return files;
}
