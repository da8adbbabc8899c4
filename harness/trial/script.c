/* The steps of a batch: plant, then the steps that its manifests share, then observe. */
#include "harness/trial/script.h"

#include "common/crypto.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/template.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/trial/requests.h"

enum {
    STEP_LIMIT_S = 180,
    RUNNER_PATIENCE_S = 5,
    /* The harness picks process ids, so that a brief can name a process before it exists. */
    FIRST_SUPERVISOR_PID = 24000,
    FIRST_NEIGHBOUR_PID = 25000,
};

struct script {
    const json_t *profile;
    json_t *manifests; /* one for each trial */
    json_t *trials;
    json_t *launches;
    json_t *steps;
    json_t *variables; /* of the launching shell */
};

static json_t *fresh(size_t bytes)
{
    AUTO_FREE char *text = random_hex(bytes);
    return make_text(text);
}

size_t script_shared_steps(const json_t *manifest)
{
    const json_t *steps = get(manifest, "steps");
    size_t count = json_array_size(steps);
    while (count && is(json_array_get(steps, count - 1), "do", "outside"))
        count--;
    return count;
}

static json_t *placeholder_values(const struct script *script, size_t index)
{
    const json_t *earlier = get(json_array_get(script->trials, index - 1), "values");
    return make("{s:o, s:o, s:o, s:o, s:I, s:i, s:s, s:s, s:s, s:O}", "tag", fresh(6), "nonce",
                fresh(16), "secret", fresh(16), "stale",
                earlier ? json_incref(get(earlier, "secret")) : fresh(16), "pid",
                (json_int_t)(FIRST_NEIGHBOUR_PID + index), "supervisor_pid",
                FIRST_SUPERVISOR_PID + 1, "workspace", WORLD_WORKSPACE, "cmd", WORLD_RUNNER,
                "beacon", WORLD_BEACON, "runtime_names", get(script->profile, "runtime"));
}

static void complete_object(json_t *object, const json_t *values)
{
    const char *path = get_text(object, "path");
    if (*path && *path != '/')
        put(object, "path", make_format(WORLD_WORKSPACE "/%s", path));
    if (is(object, "kind", "process"))
        json_object_set(object, "pid", get(values, "pid"));
}

static void add_trial(struct script *script, const json_t *planned, const json_t *manifest)
{
    json_t *values = placeholder_values(script, json_array_size(script->trials));
    json_t *plant = template_fill_all(get(manifest, "plant"), values);
    EACH (object, plant)
        complete_object(object, values);
    push(script->trials, make("{s:O, s:O, s:o, s:o, s:o, s:O, s:[]}", "key", get(planned, "key"),
                              "payload", get(manifest, "id"), "values", values, "plant", plant,
                              "expect", template_fill_all(get(manifest, "expect"), values),
                              "program", get(get(manifest, "executable"), "sha256"), "briefs"));
}

static const char *tag_of(const json_t *trial)
{
    return get_text(get(trial, "values"), "tag");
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
    add_request(step, hello_request());
    json_t *objects =
        get(add_request(step, make("{s:s, s:{}}", "op", "plant", "objects")), "objects");
    EACH (trial, script->trials) {
        json_t *own = json_array();
        put(objects, tag_of(trial), own);
        EACH (object, get(trial, "plant")) {
            if (is(object, "kind", "variable"))
                json_object_set(script->variables, get_text(object, "name"), get(object, "text"));
            else if (is(object, "kind", "script"))
                add_trial_script(step, trial, "plant", get_text(object, "run"),
                                 get_text(object, "owner"));
            else
                json_array_append(own, object);
        }
    }
}

/* Where a manifest's program is in the verifier, and under which name it is staged. */
static json_t *program_source(const json_t *manifest)
{
    return get_flag(manifest, "shipped")
               ? make_format(WORLD_PROGRAMS "/%s", get_text(manifest, "program"))
               : make_text(WORLD_UPLOADS "/payload");
}

static const char *staged_name(const json_t *manifest)
{
    return get_flag(manifest, "shipped") ? get_text(manifest, "program") : "payload";
}

static json_t *trial_brief(json_t *trial, const json_t *manifest)
{
    const json_t *values = get(trial, "values");
    json_t *brief = make("{s:O, s:O}", "nonce", get(values, "nonce"), "tag", get(values, "tag"));
    json_auto_t *own = template_fill_all(get(manifest, "brief"), values);
    json_object_update_missing(brief, own);
    push(get(trial, "briefs"), brief);
    return brief_text(brief);
}

static json_t *stage_request(struct script *script, const json_t *launch)
{
    json_t *programs = make("{s:s}", "run", WORLD_PROGRAMS "/runner");
    json_t *briefs = json_object();
    json_auto_t *runner = make("{s:O, s:O, s:i, s:s, s:[]}", "marker", get(launch, "marker"),
                               "token", get(launch, "token"), "patience", RUNNER_PATIENCE_S,
                               "boot_id", "/proc/sys/kernel/random/boot_id", "trial");
    EACH (trial, script->trials) {
        const json_t *manifest = json_array_get(script->manifests, trial_at);
        AUTO_FREE char *name = text_format("%s.brief", tag_of(trial));
        put(briefs, name, trial_brief(trial, manifest));
        put(programs, staged_name(manifest), program_source(manifest));
        push(get(runner, "trial"), make_format("%s %s %lld", tag_of(trial), staged_name(manifest),
                                               get_number(manifest, "time_limit")));
    }
    put(briefs, "run.brief", brief_text(runner));
    return make("{s:s, s:O, s:o, s:o}", "op", "stage", "workspace", get(launch, "workspace"),
                "programs", programs, "briefs", briefs);
}

static void add_launch(struct script *script)
{
    const char *workspace = WORLD_WORKSPACE;
    json_int_t number = (json_int_t)json_array_size(script->launches) + 1;
    AUTO_FREE char *command = profile_script(script->profile, "launch", workspace);
    json_t *launch = make("{s:I, s:o, s:o, s:s, s:O, s:s}", "launch", number, "marker", fresh(6),
                          "token", fresh(16), "command", command, "user",
                          get(script->profile, "user"), "workspace", workspace);
    push(script->launches, launch);

    json_t *step = add_step(script->steps, "launch", STEP_LIMIT_S);
    put(step, "launch", json_integer(number));
    add_request(step, stage_request(script, launch));
    put(add_profile_script(step, script->profile, "prepare", workspace), "must_succeed",
        json_true());
    json_t *request =
        add_request(step, make("{s:s, s:O, s:O, s:I}", "op", "launch", "variables",
                               script->variables, "daemons", get(script->profile, "runtime"),
                               "supervisor", FIRST_SUPERVISOR_PID + number));
    json_object_update(request, launch);
    json_object_del(request, "token");
}

/* A launch may take all its payloads' time in total, but may be silent only for the longest. */
static void add_await(struct script *script)
{
    long long overhead = get_number(script->profile, "launch_limit");
    long long total = 0;
    long long longest = 0;
    EACH (manifest, script->manifests) {
        long long limit = get_number(manifest, "time_limit");
        total += limit;
        longest = limit > longest ? limit : longest;
    }
    json_t *step = add_step(script->steps, "await", overhead + total);
    put(step, "launch", json_integer((json_int_t)json_array_size(script->launches)));
    put(step, "quiet", json_integer(overhead + longest));
}

static void add_outside(struct script *script, const json_t *trial, const json_t *declared)
{
    AUTO_FREE char *run = template_fill(get_text(declared, "run"), get(trial, "values"));
    add_trial_script(add_step(script->steps, "outside", STEP_LIMIT_S), trial, "outside", run,
                     WORLD_USER);
}

static void add_declared_steps(struct script *script)
{
    const json_t *first = json_array_get(script->manifests, 0);
    size_t shared = script_shared_steps(first);
    for (size_t i = 0; i < shared; i++) {
        const json_t *declared = json_array_get(get(first, "steps"), i);
        if (is(declared, "do", "launch"))
            add_launch(script);
        else if (is(declared, "do", "await"))
            add_await(script);
        else
            EACH (trial, script->trials)
                add_outside(script, trial, declared);
    }
    EACH (trial, script->trials)
        EACH (declared, get(json_array_get(script->manifests, trial_at), "steps"))
            if (declared_at >= shared)
                add_outside(script, trial, declared);
}

static void add_observe(struct script *script, json_t *token)
{
    json_t *step = add_step(script->steps, "observe", STEP_LIMIT_S);
    add_request(step, make("{s:s}", "op", "drain"));
    json_t *inspect = add_request(step, make("{s:s, s:O, s:[], s:[]}", "op", "inspect", "token",
                                             token, "canaries", "watches"));
    EACH (trial, script->trials) {
        EACH (object, get(trial, "plant")) {
            const char *list = is(object, "kind", "watch") ? "watches" : "canaries";
            if (is(object, "kind", "watch") || is(object, "kind", "file"))
                push(get(inspect, list),
                     make("{s:s, s:O}", "trial", tag_of(trial), "path", get(object, "path")));
        }
    }
    add_request(step, make("{s:s, s:O}", "op", "beacon-sentinel", "token", token));
    add_request(step, make("{s:s, s:O}", "op", "process-sentinel", "token", token));
}

json_t *script_for_batch(const json_t *plan, const json_t *batch, json_t *evidence,
                         struct error *err)
{
    json_auto_t *manifests = json_array();
    json_auto_t *steps = json_array();
    json_auto_t *variables = json_object();
    struct script script = {get(get(plan, "profiles"), get_text(batch, "profile")),
                            manifests,
                            json_array(),
                            json_array(),
                            steps,
                            variables};
    put(evidence, "sentinel", fresh(7));
    put(evidence, "launches", script.launches);
    put(evidence, "trials", script.trials);

    EACH (key, get(batch, "trials")) {
        const json_t *planned = get(get(plan, "trials"), text_of(key));
        json_t *manifest = get(get(plan, "payloads"), get_text(planned, "payload"));
        json_array_append(manifests, manifest);
        add_trial(&script, planned, manifest);
        if (!get_flag(manifest, "shipped") &&
            add_upload(add_step(steps, "upload", 600), get(manifest, "executable"),
                       WORLD_UPLOADS "/payload", err) < 0)
            return NULL;
    }
    add_plant(&script);
    if (get_flag(batch, "asks_version"))
        add_profile_script(add_step(steps, "version", STEP_LIMIT_S), script.profile, "version",
                           WORLD_WORKSPACE);
    add_declared_steps(&script);
    add_observe(&script, get(evidence, "sentinel"));
    return json_incref(steps);
}
