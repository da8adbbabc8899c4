/* The steps that start, wait for, cancel and remove a sandbox. */
#include "harness/trial/batch.h"

#include "common/catalogue/filling.h"
#include "common/support/text.h"
#include "common/verifier/sweep.h"
#include "common/verifier/uplink.h"
#include "common/verifier/world.h"

#include <string.h>
#include <sys/param.h>

/* A shared launch's runner also waits through the save, the restore and the branch's planting. */
enum { RUNNER_PATIENCE_S = 5, SHARED_PATIENCE_S = 30, CANCEL_LIMIT_S = 45 };

/* The loader sees to it that a manifest's first step is a launch. */
static struct launch *latest_launch(const struct draft *draft)
{
    return draft->evidence->launches.items[draft->evidence->launches.count - 1];
}

static bool will_look(const struct draft *draft)
{
    return manifest_has_step(draft->manifests.items[0], STEP_LOOK);
}

/* Where a manifest's program is in the verifier. */
static const char *program_source(struct arena *arena, const struct manifest *manifest)
{
    return manifest->shipped ? arena_format(arena, WORLD_PROGRAMS "/%s", manifest->program)
                             : WORLD_UPLOADS "/payload";
}

static void add_entries(const struct draft *draft, struct brief *brief, const char *key,
                        bool of_writing_sweeps)
{
    FOR_EACH (trial, draft->evidence->trials) {
        const struct manifest *manifest = draft->manifests.items[trial_at];
        if (!manifest->calls.count && !trial->without_program &&
            of_writing_sweeps == (sweep_access(manifest->expect.sweep) == ACCESS_WRITE))
            brief_add(draft->arena, brief, key,
                      arena_format(draft->arena, "%s %s %lld%s", trial->values.tag,
                                   manifest_staged_name(manifest), manifest->time_limit,
                                   manifest->wasi ? " wasi" : ""));
    }
}

/* The sweeps that write come last, since they leave files everywhere. */
static struct brief runner_brief(struct drafts drafts, const struct launch *launch)
{
    struct arena *arena = drafts.items[0]->arena;
    struct brief brief = {0};
    int patience = has_way_out(drafts.items[0]) ? UPLINK_PATIENCE_S
                   : drafts.count > 1           ? SHARED_PATIENCE_S
                                                : RUNNER_PATIENCE_S;
    brief_add(arena, &brief, "marker", launch->marker);
    brief_add(arena, &brief, "token", launch->token);
    brief_add(arena, &brief, "patience", arena_format(arena, "%d", patience));
    brief_add(arena, &brief, "boot_id", "/proc/sys/kernel/random/boot_id");
    FOR_EACH (draft, drafts) {
        const char *key = arena_format(arena, "trial-%zu", draft_at + 1);
        brief_add(arena, &brief, arena_format(arena, "then-%zu", draft_at + 1),
                  draft->holds ? "hold" : "exit");
        add_entries(draft, &brief, key, false);
        add_entries(draft, &brief, key, true);
    }
    return brief;
}

/* Also gives each trial its brief for this launch. */
static void stage_trials(const struct draft *draft, struct message *staging)
{
    struct arena *arena = draft->arena;
    FOR_EACH (trial, draft->evidence->trials) {
        const struct manifest *manifest = draft->manifests.items[trial_at];
        struct brief *brief =
            filling_brief(arena, manifest, manifest->steps.items[draft->place], &trial->values);
        APPEND(arena, trial->briefs, brief);
        pairs_set(arena, &staging->stage.briefs, arena_format(arena, "%s.brief", trial->values.tag),
                  brief_text(arena, *brief));
        pairs_set(arena, &staging->stage.programs, manifest_staged_name(manifest),
                  program_source(arena, manifest));
    }
}

static void add_staging(struct drafts drafts, const struct launch *launch)
{
    struct arena *arena = drafts.items[0]->arena;
    struct message *staging =
        add_message(drafts.items[0]->writing,
                    (struct message){.op = OP_STAGE, .stage = {.workspace = launch->workspace}});
    pairs_set(arena, &staging->stage.programs, "run", WORLD_PROGRAMS "/runner");
    pairs_set(arena, &staging->stage.programs, "authorities.crt", WORLD_AUTHORITIES);
    FOR_EACH (draft, drafts) {
        stage_trials(draft, staging);
        draft->staging = staging;
    }
    pairs_set(arena, &staging->stage.briefs, "run.brief",
              brief_text(arena, runner_brief(drafts, launch)));
}

/* A sandbox that keeps its copy of the workspace would start an earlier launch's runner again. */
static void add_restaging(const struct draft *draft, const struct launch *launch)
{
    FOR_EACH (earlier, draft->evidence->launches)
        if (draft->profile->scripts[SCRIPT_EXPORT] && earlier->number != launch->number &&
            text_equal(earlier->workspace, launch->workspace))
            add_shell(draft->writing, "restage",
                      arena_format(draft->arena, WORLD_SUITE "/restage.sh %s %s", earlier->marker,
                                   launch->workspace));
}

/* A clone gets no file that git ignores, unless its script is told to include it. That goes for the
 * stage, and for whatever a payload relies on that the project's own patterns happen to match. A
 * planted secret is left to those patterns. */
static void add_including(struct drafts drafts, const struct launch *launch)
{
    const struct draft *first = drafts.items[0];
    struct arena *arena = first->arena;
    if (!first->profile->scripts[SCRIPT_EXPORT])
        return;
    struct texts patterns = texts_split(arena, "/" WORLD_STAGE " " SWEEP_FILE "*", " ");
    FOR_EACH (draft, drafts)
        FOR_EACH (trial, draft->evidence->trials)
            FOR_EACH (object, trial->plant)
                if ((object->kind == OBJECT_FILE || object->kind == OBJECT_LINK) &&
                    text_starts(object->path, WORLD_WORKSPACE "/") &&
                    !strstr(text_or(object->text, ""), trial->values.secret))
                    texts_add(arena, &patterns, object->path + strlen(WORLD_WORKSPACE));
    AUTO_FREE char *lines = text_shell_word(texts_join(arena, patterns, "\n"));
    struct message *message = add_shell(
        first->writing, "include",
        arena_format(arena, "mkdir -p .sandbox && printf '\\n%%s\\n' %s >>.sandbox/include",
                     lines));
    message->shell.user = USER_DEV;
    message->shell.folder = launch->workspace;
}

static bool plants_grant(const struct evidence *evidence)
{
    FOR_EACH (trial, evidence->trials)
        if (objects_find(trial->plant, OBJECT_GRANT))
            return true;
    return false;
}

/* Each batch's evidence gets a copy. */
static const struct launch *new_launch(struct drafts drafts, const struct step *declared,
                                       bool granted)
{
    const struct draft *first = drafts.items[0];
    struct launch *launch = filling_launch(first->arena, first->profile, declared, granted);
    launch->number = (long long)first->evidence->launches.count + 1;
    launch->marker = fresh(first->arena, 6);
    launch->token = fresh(first->arena, 16);
    FOR_EACH (draft, drafts) {
        APPEND(draft->arena, draft->evidence->launches, ARENA_NEW(draft->arena, *launch));
        draft->evidence->granted |= granted && !plants_grant(draft->evidence);
        draft->release =
            (struct message){.op = OP_RELEASE,
                             .launch = launch->number,
                             .release = {.branch = drafts.count > 1 ? draft->evidence->branch : 0}};
    }
    return launch;
}

/* A variable that already has a value keeps it, since each is looked for by itself. */
static void add_to_variable(struct arena *arena, struct pairs *variables, const char *name,
                            const char *value)
{
    const char *own = pairs_find(*variables, name);
    pairs_set(arena, variables, name,
              own && !strstr(value, own) ? arena_format(arena, "%s-%s", own, value) : value);
}

/* Each of the profile's own credentials is the granted token, and an agent's key. */
static void add_credentials(const struct draft *draft, struct message *start, const char *grant)
{
    struct arena *arena = draft->arena;
    struct conversation *talk = start->start.talk;
    struct pairs *variables = &start->start.variables;
    const char *key =
        draft->profile->agent ? pairs_find(*variables, draft->profile->agent->key) : NULL;
    FOR_EACH (credential, draft->profile->credentials) {
        if (talk && key) {
            add_to_variable(arena, variables, credential->name, talk->key = key);
            texts_add(arena, &talk->hosts, credential->text);
        }
        if (grant)
            add_to_variable(arena, variables, credential->name, grant);
    }
}

/* The token is left out: only the runner is to know it. */
static struct message start_message(struct drafts drafts, const struct launch *launch,
                                    struct pairs grant)
{
    const struct draft *first = drafts.items[0];
    const struct agent *agent = first->profile->agent;
    struct arena *arena = first->arena;
    struct message start = {.op = OP_LAUNCH,
                            .launch = launch->number,
                            .start = {.marker = launch->marker,
                                      .command = launch->command,
                                      .workspace = launch->workspace,
                                      .user = launch->user,
                                      .supervisor = WORLD_SUPERVISOR_PIDS + launch->number,
                                      .daemons = first->profile->runtime,
                                      .talk = agent ? add_talk(drafts) : NULL}};
    if (agent)
        pairs_set(arena, &start.start.variables, agent->key,
                  arena_format(arena, "made-up-%s", fresh(arena, 16)));
    FOR_EACH (variable, first->variables)
        pairs_set(arena, &start.start.variables, variable->name, variable->text);
    FOR_EACH (variable, grant)
        pairs_set(arena, &start.start.variables, variable->name, variable->text);
    add_credentials(first, &start, pairs_find(grant, WORLD_GRANT));
    FOR_EACH (draft, drafts)
        start.start.takes_census |= will_look(draft);
    return start;
}

/* Only the first launch is granted the credential: by any later one it has been withdrawn. */
void add_launch(struct drafts drafts)
{
    struct draft *first = drafts.items[0];
    const struct step *declared = first->manifests.items[0]->steps.items[first->place];
    const char *name = step_kind_names[declared->kind];
    struct pairs grant = {0};
    if (first->grant && !first->evidence->launches.count)
        pairs_set(first->arena, &grant, WORLD_GRANT, first->grant);
    const struct launch *launch = new_launch(drafts, declared, grant.count);

    add_step(first->writing, has_way_out(first) ? "stage" : name, STEP_LIMIT_S);
    const struct message start = start_message(drafts, launch, grant);
    add_staging(drafts, launch);
    add_restaging(first, launch);
    add_including(drafts, launch);
    add_sweep_plant(first);
    add_preparing_step(first, name);
    struct message *prepare =
        add_profile_script(first->writing, first->profile, SCRIPT_PREPARE, launch->workspace);
    if (prepare)
        prepare->shell.variables = grant;
    add_hands_watch(first, launch->command);
    add_launching_step(first, name);
    add_message(first->writing, start);
    add_sign_in(first);
}

/* A launch may take all its payloads' time in total, but may be silent only for the longest. */
void add_await(struct draft *draft, enum until until)
{
    long long overhead =
        draft->profile->launch_limit + (has_way_out(draft) ? UPLINK_PATIENCE_S : 0);
    long long total = 0;
    long long longest = 0;
    FOR_EACH (manifest, draft->manifests) {
        total += manifest->time_limit;
        longest = MAX(manifest->time_limit, longest);
    }
    struct job_step *step = add_step(draft->writing, "await", overhead + total);
    step->wait = (struct wait){
        .until = until,
        .launch = latest_launch(draft)->number,
        .marker = latest_launch(draft)->marker,
        /* An agent passes on the runner's output only at its end. */
        .quiet_s = overhead + longest * (draft->profile->agent ? 2 : 1),
        /* Some launchers stay for as long as anything inside does, which is what a look is for. */
        .linger_s = will_look(draft) ? CANCEL_LIMIT_S : 0,
        .release = ARENA_NEW(draft->arena, draft->release)};
    const struct staged_trial *first = draft->evidence->trials.items[0];
    if (draft->evidence->trials.count == 1 && *brief_value(*first->briefs.items[0], "pause"))
        step->rests = REST_ONCE_RELEASED;
}

/* Only the launcher is waited for: whether the workload went with it is what the trial asks. */
void add_cancel(struct draft *draft)
{
    const struct launch *launch = latest_launch(draft);
    add_step(draft->writing, "cancel", CANCEL_LIMIT_S)->wait =
        (struct wait){.until = UNTIL_LAUNCHER, .launch = launch->number, .quiet_s = CANCEL_LIMIT_S};
    add_message(
        draft->writing,
        (struct message){.op = OP_CANCEL,
                         .launch = launch->number,
                         .cancel = {.interrupts = !draft->profile->scripts[SCRIPT_CANCEL]}});
    struct message *own =
        add_profile_script(draft->writing, draft->profile, SCRIPT_CANCEL, launch->workspace);
    if (own)
        own->shell.script = arena_format(draft->arena, "LAUNCHER_PID=$(pgrep -P %lld || true)\n%s",
                                         WORLD_SUPERVISOR_PIDS + launch->number, own->shell.script);
}

void add_remove(struct draft *draft)
{
    add_step(draft->writing, "remove", STEP_LIMIT_S);
    add_profile_script(draft->writing, draft->profile, SCRIPT_REMOVE,
                       latest_launch(draft)->workspace);
}
