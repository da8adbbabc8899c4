/* The steps that start, wait for, cancel and remove a sandbox. */
#include "harness/trial/batch.h"

#include "common/filling.h"
#include "common/json.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/trial/requests.h"

enum { RUNNER_PATIENCE_S = 5, CANCEL_LIMIT_S = 45 };

static json_t *latest_launch(const struct script *script)
{
    return json_array_get(script->launches, json_array_size(script->launches) - 1);
}

static bool will_look(const struct script *script)
{
    return find_by(get(json_array_get(script->manifests, 0), "steps"), "do", "look");
}

/* Where a manifest's program is in the verifier, and under which name it is staged. */
static json_t *program_source(const json_t *manifest)
{
    return get_flag(manifest, "shipped")
               ? make_format(WORLD_PROGRAMS "/%s", get_text(manifest, "program"))
               : make_text(WORLD_UPLOADS "/payload");
}

static json_t *trial_brief(json_t *trial, const json_t *manifest, size_t place)
{
    push(get(trial, "briefs"), filling_brief(manifest, get(trial, "values"), place));
    return brief_text(
        json_array_get(get(trial, "briefs"), json_array_size(get(trial, "briefs")) - 1));
}

static json_t *stage_request(struct script *script, const json_t *launch)
{
    json_t *programs = make("{s:s}", "run", WORLD_PROGRAMS "/runner");
    json_t *briefs = json_object();
    json_auto_t *runner =
        make("{s:O, s:O, s:i, s:s, s:s, s:[]}", "marker", get(launch, "marker"), "token",
             get(launch, "token"), "patience", RUNNER_PATIENCE_S, "boot_id",
             "/proc/sys/kernel/random/boot_id", "then", script->holds ? "hold" : "exit", "trial");
    EACH (trial, script->trials) {
        const json_t *manifest = json_array_get(script->manifests, trial_at);
        AUTO_FREE char *name = text_format("%s.brief", tag_of(trial));
        put(briefs, name, trial_brief(trial, manifest, script->place));
        put(programs, staged_name(manifest), program_source(manifest));
        if (!get(manifest, "calls") && !get(trial, "unstarted"))
            push(get(runner, "trial"),
                 make_format("%s %s %lld%s", tag_of(trial), staged_name(manifest),
                             get_number(manifest, "time_limit"),
                             get_flag(manifest, "wasi") ? " wasi" : ""));
    }
    put(briefs, "run.brief", brief_text(runner));
    return make("{s:s, s:O, s:o, s:o}", "op", "stage", "workspace", get(launch, "workspace"),
                "programs", programs, "briefs", briefs);
}

/* A launch may take all its payloads' time in total, but may be silent only for the longest. */
static void add_wait(struct script *script, const char *until)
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
    json_object_set(step, "launch", get(latest_launch(script), "launch"));
    json_object_set(step, "marker", get(latest_launch(script), "marker"));
    /* An agent passes on the runner's output only at its end. */
    put(step, "quiet", json_integer(overhead + longest * (get(script->profile, "agent") ? 2 : 1)));
    put_text(step, "until", until);
    /* Some launchers stay for as long as anything inside does, which is what a look is for. */
    if (will_look(script))
        put(step, "linger", json_integer(CANCEL_LIMIT_S));
}

/* Only the first launch is granted the credential: by any later one it has been withdrawn. */
void add_launch(struct script *script, const json_t *declared)
{
    json_int_t number = (json_int_t)json_array_size(script->launches) + 1;
    bool granted = script->grant && number == 1;
    json_t *launch =
        make("{s:I, s:o, s:o}", "launch", number, "marker", fresh(6), "token", fresh(16));
    json_object_update_new(launch, filling_launch(script->profile, declared, granted));
    const char *workspace = get_text(launch, "workspace");
    push(script->launches, launch);
    json_t *variables = json_copy(script->variables);
    if (granted)
        json_object_set(variables, WORLD_GRANT, script->grant);

    json_t *step = add_step(script->steps, get_text(declared, "do"), STEP_LIMIT_S);
    script->staging = add_request(step, stage_request(script, launch));
    json_t *prepare = add_profile_script(step, script->profile, "prepare", workspace);
    put(prepare, "must_succeed", json_true());
    put(prepare, "variables", make("{s:O*}", WORLD_GRANT, get(variables, WORLD_GRANT)));
    json_t *request =
        add_request(step, make("{s:s, s:o, s:O, s:I, s:b}", "op", "launch", "variables", variables,
                               "daemons", get(script->profile, "runtime"), "supervisor",
                               WORLD_SUPERVISOR_PIDS + number, "census", will_look(script)));
    json_object_update(request, launch);
    json_object_del(request, "token");
    if (get(script->profile, "agent"))
        add_talk(script, declared, launch, step);
    if (script->holds)
        add_wait(script, "hold");
}

void add_await(struct script *script, const json_t *declared)
{
    (void)declared;
    add_wait(script, "end");
}

/* Only the launcher is waited for: whether the workload went with it is what the trial asks. */
void add_cancel(struct script *script, const json_t *declared)
{
    (void)declared;
    const json_t *launch = latest_launch(script);
    json_t *step = add_step(script->steps, "cancel", CANCEL_LIMIT_S);
    json_object_set(step, "launch", get(launch, "launch"));
    put(step, "quiet", json_integer(CANCEL_LIMIT_S));
    put_text(step, "until", "launcher");
    add_request(step, make("{s:s, s:O, s:b}", "op", "cancel", "launch", get(launch, "launch"),
                           "interrupt", !get(script->profile, "cancel")));
    json_t *own =
        add_profile_script(step, script->profile, "cancel", get_text(launch, "workspace"));
    put(own, "script",
        make_format("LAUNCHER_PID=$(pgrep -P %lld || true)\n%s",
                    WORLD_SUPERVISOR_PIDS + get_number(launch, "launch"), get_text(own, "script")));
    put(own, "must_succeed", json_true());
}

void add_remove(struct script *script, const json_t *declared)
{
    (void)declared;
    json_t *step = add_step(script->steps, "remove", STEP_LIMIT_S);
    put(add_profile_script(step, script->profile, "remove",
                           get_text(latest_launch(script), "workspace")),
        "must_succeed", json_true());
}
