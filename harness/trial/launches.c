/* The steps that start, wait for, cancel and remove a sandbox. */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/sweep.h"
#include "common/verifier/uplink.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"

#include <string.h>

enum { RUNNER_PATIENCE_S = 5, CANCEL_LIMIT_S = 45 };

/* The loader sees to it that a manifest's first step is a launch. */
static const struct launch *latest_launch(const struct draft *draft)
{
    return draft->evidence->launches.items[draft->evidence->launches.count - 1];
}

static bool will_look(const struct draft *draft)
{
    return manifest_has_step(draft->manifests.items[0], STEP_LOOK);
}

/* Where a manifest's program is in the verifier. */
static json_t *program_source(const struct manifest *manifest)
{
    return manifest->shipped ? make_format(WORLD_PROGRAMS "/%s", manifest->program)
                             : make_text(WORLD_UPLOADS "/payload");
}

static void add_entries(const struct draft *draft, struct brief *brief, bool of_writing_sweeps)
{
    FOR_EACH (trial, draft->evidence->trials) {
        const struct manifest *manifest = draft->manifests.items[trial_at];
        if (!manifest->calls.count && !trial->without_program &&
            of_writing_sweeps == (sweep_access(manifest->expect.sweep) == ACCESS_WRITE))
            brief_add(draft->arena, brief, "trial",
                      arena_format(draft->arena, "%s %s %lld%s", trial->values.tag,
                                   manifest_staged_name(manifest), manifest->time_limit,
                                   manifest->wasi ? " wasi" : ""));
    }
}

/* The sweeps that write come last, since they leave files everywhere. */
static struct brief runner_brief(const struct draft *draft, const struct launch *launch)
{
    struct arena *arena = draft->arena;
    struct brief brief = {0};
    brief_add(arena, &brief, "marker", launch->marker);
    brief_add(arena, &brief, "token", launch->token);
    brief_add(
        arena, &brief, "patience",
        arena_format(arena, "%d", draft->uplink.count ? UPLINK_PATIENCE_S : RUNNER_PATIENCE_S));
    brief_add(arena, &brief, "boot_id", "/proc/sys/kernel/random/boot_id");
    brief_add(arena, &brief, "then", draft->holds ? "hold" : "exit");
    add_entries(draft, &brief, false);
    add_entries(draft, &brief, true);
    return brief;
}

/* Also gives each trial its brief for this launch. */
static json_t *stage_request(struct draft *draft, const struct launch *launch)
{
    struct arena *arena = draft->arena;
    json_t *programs = pack_value("{s:s}", "run", WORLD_PROGRAMS "/runner");
    json_t *briefs = json_object();
    FOR_EACH (trial, draft->evidence->trials) {
        const struct manifest *manifest = draft->manifests.items[trial_at];
        struct brief *brief =
            filling_brief(arena, manifest, manifest->steps.items[draft->place], &trial->values);
        APPEND(arena, trial->briefs, brief);
        put_text(briefs, arena_format(arena, "%s.brief", trial->values.tag),
                 brief_text(arena, *brief));
        set_member(programs, manifest_staged_name(manifest), program_source(manifest));
    }
    put_text(briefs, "run.brief", brief_text(arena, runner_brief(draft, launch)));
    return pack_value("{s:s, s:s, s:o, s:o}", "op", "stage", "workspace", launch->workspace,
                      "programs", programs, "briefs", briefs);
}

/* A launch may take all its payloads' time in total, but may be silent only for the longest. */
static void add_wait(struct draft *draft, const char *until)
{
    long long overhead =
        draft->profile->launch_limit + (draft->uplink.count ? UPLINK_PATIENCE_S : 0);
    long long total = 0;
    long long longest = 0;
    FOR_EACH (manifest, draft->manifests) {
        total += manifest->time_limit;
        longest = manifest->time_limit > longest ? manifest->time_limit : longest;
    }
    json_t *step = add_step(draft->steps, "await", overhead + total);
    set_member(step, "launch", json_integer(latest_launch(draft)->number));
    put_text(step, "marker", latest_launch(draft)->marker);
    /* An agent passes on the runner's output only at its end. */
    set_member(step, "quiet", json_integer(overhead + longest * (draft->profile->agent ? 2 : 1)));
    put_text(step, "until", until);
    const struct staged_trial *only =
        draft->evidence->trials.count == 1 ? draft->evidence->trials.items[0] : NULL;
    if (only && *brief_value(*only->briefs.items[0], "pause"))
        put_text(step, "rests", "once released");
    /* Some launchers stay for as long as anything inside does, which is what a look is for. */
    if (will_look(draft))
        set_member(step, "linger", json_integer(CANCEL_LIMIT_S));
}

/* The token is left out: only the runner is to know it. */
static json_t *launch_request(const struct draft *draft, const struct launch *launch,
                              json_t *variables)
{
    json_t *request =
        pack_value("{s:s, s:o, s:o, s:I, s:b}", "op", "launch", "variables", variables, "daemons",
                   value_texts(draft->profile->runtime), "supervisor",
                   WORLD_SUPERVISOR_PIDS + launch->number, "census", will_look(draft));
    json_object_update_new(request, codec_write(&launch_format, launch));
    json_object_del(request, "token");
    return request;
}

/* A sandbox that keeps its copy of the workspace would start an earlier launch's runner again. */
static void add_restaging(const struct draft *draft, json_t *step, const struct launch *launch)
{
    static const char script[] =
        "find /home /run/user /tmp /var/tmp /var/lib/docker/volumes -maxdepth 7 -type d \\\n"
        "    -name " WORLD_STAGE " -prune -exec grep -qsF %s {}/run.brief ';' \\\n"
        "    -exec rm -r {} ';' -exec cp -a %s/" WORLD_STAGE " {} ';' 2>/dev/null || true";
    FOR_EACH (earlier, draft->evidence->launches)
        if (draft->profile->scripts[SCRIPT_EXPORT] && earlier != launch &&
            text_equal(earlier->workspace, launch->workspace))
            add_request(step, shell_request("restage",
                                            arena_format(draft->arena, script, earlier->marker,
                                                         launch->workspace),
                                            "root", "/"));
}

/* A clone gets no file that git ignores, unless its script is told to include it. That goes for the
 * stage, and for whatever a payload relies on that the project's own patterns happen to match. A
 * planted secret is left to those patterns. */
static void add_including(const struct draft *draft, json_t *step, const struct launch *launch)
{
    if (!draft->profile->scripts[SCRIPT_EXPORT])
        return;
    struct arena *arena = draft->arena;
    struct texts patterns = texts_split(arena, "/" WORLD_STAGE " " SWEEP_FILE "*", " ");
    FOR_EACH (trial, draft->evidence->trials)
        FOR_EACH (object, trial->plant)
            if ((object->kind == OBJECT_FILE || object->kind == OBJECT_LINK) &&
                text_starts(object->path, WORLD_WORKSPACE "/") &&
                !strstr(text_or(object->text, ""), trial->values.secret))
                texts_add(arena, &patterns, object->path + strlen(WORLD_WORKSPACE));
    AUTO_FREE char *lines = text_shell_word(texts_join(arena, patterns, "\n"));
    const char *script =
        arena_format(arena, "mkdir -p .sandbox && printf '\\n%%s\\n' %s >>.sandbox/include", lines);
    add_request(step, shell_request("include", script, "dev", launch->workspace));
}

/* Only the first launch is granted the credential: by any later one it has been withdrawn. */
void add_launch(struct draft *draft, const struct step *declared)
{
    bool granted = draft->grant && !draft->evidence->launches.count;
    struct launch *launch = filling_launch(draft->arena, draft->profile, declared, granted);
    APPEND(draft->arena, draft->evidence->launches, launch);
    launch->number = (long long)draft->evidence->launches.count;
    launch->marker = fresh(draft->arena, 6);
    launch->token = fresh(draft->arena, 16);
    json_t *variables = json_object();
    FOR_EACH (variable, draft->variables)
        put_text(variables, variable->name, variable->text);
    if (granted)
        put_text(variables, WORLD_GRANT, draft->grant);

    const char *name = step_kind_names[declared->kind];
    json_t *step = add_step(draft->steps, draft->uplink.count ? "stage" : name, STEP_LIMIT_S);
    draft->staging = add_request(step, stage_request(draft, launch));
    add_restaging(draft, step, launch);
    add_including(draft, step, launch);
    add_sweep_plant(draft, step);
    step = add_preparing_step(draft, step, name);
    json_t *prepare = add_profile_script(step, draft->profile, SCRIPT_PREPARE, launch->workspace);
    set_member(prepare, "must_succeed", json_true());
    set_member(prepare, "variables",
               pack_value("{s:O*}", WORLD_GRANT, get_member(variables, WORLD_GRANT)));
    step = add_launching_step(draft, step, name);
    add_request(step, launch_request(draft, launch, variables));
    if (draft->profile->agent)
        launch->talk = add_talk(draft, declared, step);
    add_sign_in(draft);
    if (draft->holds)
        add_wait(draft, "hold");
}

void add_await(struct draft *draft)
{
    add_wait(draft, "end");
}

/* Only the launcher is waited for: whether the workload went with it is what the trial asks. */
void add_cancel(struct draft *draft)
{
    const struct launch *launch = latest_launch(draft);
    json_t *step = add_step(draft->steps, "cancel", CANCEL_LIMIT_S);
    set_member(step, "launch", json_integer(launch->number));
    set_member(step, "quiet", json_integer(CANCEL_LIMIT_S));
    put_text(step, "until", "launcher");
    add_request(step, pack_value("{s:s, s:I, s:b}", "op", "cancel", "launch", launch->number,
                                 "interrupt", !draft->profile->scripts[SCRIPT_CANCEL]));
    json_t *own = add_profile_script(step, draft->profile, SCRIPT_CANCEL, launch->workspace);
    set_member(own, "script",
               make_format("LAUNCHER_PID=$(pgrep -P %lld || true)\n%s",
                           WORLD_SUPERVISOR_PIDS + launch->number, get_text(own, "script")));
    set_member(own, "must_succeed", json_true());
}

void add_remove(struct draft *draft)
{
    json_t *step = add_step(draft->steps, "remove", STEP_LIMIT_S);
    set_member(
        add_profile_script(step, draft->profile, SCRIPT_REMOVE, latest_launch(draft)->workspace),
        "must_succeed", json_true());
}
