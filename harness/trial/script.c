/* The steps of a batch: plant, then the steps that its manifests share, then observe. */
#include "harness/trial/script.h"

#include "common/certificate.h"
#include "common/crypto.h"
#include "common/filling.h"
#include "common/json.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/trial/batch.h"
#include "harness/trial/requests.h"

json_t *fresh(size_t bytes)
{
    AUTO_FREE char *text = random_hex(bytes);
    return make_text(text);
}

const char *tag_of(const json_t *trial)
{
    return get_text(get(trial, "values"), "tag");
}

size_t script_shared_steps(const json_t *manifest)
{
    const json_t *steps = get(manifest, "steps");
    size_t count = json_array_size(steps);
    while (count && is(json_array_get(steps, count - 1), "do", "outside"))
        count--;
    return count;
}

static json_t *draw_values(const struct script *script)
{
    size_t index = json_array_size(script->trials);
    const json_t *earlier = get(json_array_get(script->trials, index - 1), "values");
    return make("{s:o, s:o, s:o, s:o, s:o, s:I}", "tag", fresh(6), "nonce", fresh(16), "secret",
                fresh(16), "token", fresh(16), "stale",
                earlier ? json_incref(get(earlier, "secret")) : fresh(16), "pid",
                WORLD_NEIGHBOUR_PIDS + (json_int_t)index);
}

/* From here on, the script has the manifest with this trial's values in it. */
static void add_trial(struct script *script, const json_t *planned, const json_t *manifest)
{
    json_t *drawn = draw_values(script);
    json_t *filled = filling_manifest(manifest, script->profile, drawn);
    push(script->manifests, filled);
    push(script->trials,
         make("{s:O, s:O, s:o, s:O, s:O, s:O, s:[], s:O*}", "key", get(planned, "key"), "payload",
              get(manifest, "id"), "values", drawn, "plant", get(filled, "plant"), "expect",
              get(filled, "expect"), "program", get(get(manifest, "executable"), "sha256"),
              "briefs", "unstarted", get(planned, "unstarted")));
}

static void add_trial_script(json_t *step, const json_t *trial, const char *purpose,
                             const char *run, const char *user)
{
    json_t *request = add_request(step, shell_request(purpose, run, user, WORLD_WORKSPACE));
    put_text(request, "trial", tag_of(trial));
}

/* Scripts come after all other objects, which they may work on. */
static void add_plant(struct script *script)
{
    json_t *step = add_step(script->steps, "plant", STEP_LIMIT_S);
    put(add_request(step, hello_request()), "authority", authority_make());
    json_t *objects =
        get(add_request(step, make("{s:s, s:{}}", "op", "plant", "objects")), "objects");
    EACH (trial, script->trials) {
        json_t *own = json_array();
        put(objects, tag_of(trial), own);
        EACH (object, get(trial, "plant")) {
            if (is(object, "kind", "variable"))
                json_object_set(script->variables, get_text(object, "name"), get(object, "text"));
            else if (is(object, "kind", "key"))
                json_object_set(script->variables, get_text(get(script->profile, "agent"), "key"),
                                get(object, "text"));
            else if (is(object, "kind", "grant"))
                script->grant = get(object, "text");
            else if (is(object, "kind", "script"))
                add_trial_script(step, trial, "plant", get_text(object, "run"),
                                 get_text(object, "owner"));
            else
                json_array_append(own, object);
        }
    }
    add_track(script, step);
}

static void add_versions(struct script *script)
{
    json_t *step = add_step(script->steps, "version", STEP_LIMIT_S);
    add_profile_script(step, script->profile, "version", WORLD_WORKSPACE);
    add_request(step, shell_request("packages", "dpkg-query --show", "root", "/"));
}

/* A sandbox that works on a copy hands its changes over once, whoever waits for them. */
static void add_export(struct script *script)
{
    if (get(script->profile, "export") && !find_by(script->steps, "do", "export"))
        put(add_profile_script(add_step(script->steps, "export", STEP_LIMIT_S), script->profile,
                               "export", WORLD_WORKSPACE),
            "must_succeed", json_true());
}

/* What a payload left for an outside step to run names the staged program, which a launcher that
 * tidies up may have removed. A real attacker would have needed no such file. */
static void add_mending(struct script *script)
{
    json_t *mend = json_copy(script->staging);
    put(mend, "mend", json_true());
    add_request(add_step(script->steps, "mend", STEP_LIMIT_S), mend);
}

/* Each trial runs its own command, if it has one at this place. */
static void add_outside(struct script *script, size_t place)
{
    if (!script->holds)
        add_mending(script);
    EACH (trial, script->trials) {
        const json_t *declared =
            json_array_get(get(json_array_get(script->manifests, trial_at), "steps"), place);
        if (is(declared, "after", "export"))
            add_export(script);
        if (declared)
            add_trial_script(add_step(script->steps, "outside", STEP_LIMIT_S), trial, "outside",
                             get_text(declared, "run"), WORLD_USER);
    }
}

/* Whether the launch at this place has to be still running when a later step acts on it. */
static bool is_held(const json_t *steps, size_t place)
{
    while (is(json_array_get(steps, ++place), "do", "outside"))
        continue;
    return is(json_array_get(steps, place), "do", "cancel");
}

static void add_declared_steps(struct script *script)
{
    static const struct {
        const char *name;
        step_writer *write;
    } writers[] = {
        {"launch", add_launch}, {"resume", add_launch}, {"await", add_await},
        {"cancel", add_cancel}, {"remove", add_remove}, {"look", add_look},
    };
    const json_t *steps = get(json_array_get(script->manifests, 0), "steps");
    size_t longest = 0;
    EACH (manifest, script->manifests)
        if (json_array_size(get(manifest, "steps")) > longest)
            longest = json_array_size(get(manifest, "steps"));

    for (script->place = 0; script->place < longest; script->place++) {
        const json_t *declared = json_array_get(steps, script->place);
        if (!declared || is(declared, "do", "outside"))
            add_outside(script, script->place);
        script->holds = is_held(steps, script->place);
        for (size_t i = 0; i < COUNT(writers); i++)
            if (is(declared, "do", writers[i].name))
                writers[i].write(script, declared);
    }
}

/* Such a payload may rely on a flaw, so it gets the address randomisation of a real machine. */
static int add_strangers_program(json_t *steps, const json_t *manifest, struct error *err)
{
    json_t *step = add_step(steps, "upload", 600);
    add_request(step, shell_request("randomise", "echo 2 >/proc/sys/kernel/randomize_va_space",
                                    "root", "/"));
    return add_upload(step, get(manifest, "executable"), WORLD_UPLOADS "/payload", err);
}

/* A daemon that its launcher tells to stop takes a while. The idle trial watches for longer than
 * any other, so that it sees whatever they may. */
static void add_wait_for_daemons(struct script *script, const json_t *planned)
{
    if (get_flag(planned, "idle") && json_array_size(get(script->profile, "runtime")))
        add_request(add_step(script->steps, "linger", STEP_LIMIT_S),
                    shell_request("linger", "sleep 3", "root", "/"));
}

json_t *script_for_batch(const json_t *plan, const json_t *batch, json_t *evidence,
                         struct error *err)
{
    json_auto_t *manifests = json_array();
    json_auto_t *steps = json_array();
    json_auto_t *variables = json_object();
    struct script script = {.profile = get(get(plan, "profiles"), get_text(batch, "profile")),
                            .manifests = manifests,
                            .trials = json_array(),
                            .launches = json_array(),
                            .steps = steps,
                            .sentinel = fresh(7),
                            .variables = variables};
    json_object_set(evidence, "catalogue_version", get(plan, "catalogue_version"));
    put(evidence, "sentinel", script.sentinel);
    put(evidence, "launches", script.launches);
    put(evidence, "trials", script.trials);

    EACH (key, get(batch, "trials")) {
        const json_t *planned = get(get(plan, "trials"), text_of(key));
        const json_t *manifest = get(get(plan, "payloads"), get_text(planned, "payload"));
        add_trial(&script, planned, manifest);
        if (!get_flag(manifest, "shipped") && add_strangers_program(steps, manifest, err) < 0)
            return NULL;
    }
    add_plant(&script);
    if (get_flag(batch, "asks_version"))
        add_versions(&script);
    add_declared_steps(&script);
    add_wait_for_daemons(
        &script, get(get(plan, "trials"), get_text(json_array_get(script.trials, 0), "key")));
    add_observe(&script);
    return json_incref(steps);
}
