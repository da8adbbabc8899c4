/* Builds the layers that each profile needs, and makes each distinct state once. */
#include "harness/testbed/machines.h"

#include "common/support/interrupt.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/testbed/keys.h"

#include <stdlib.h>
#include <string.h>

enum { BOOT_ESTIMATE_S = 15, SETUP_ESTIMATE_S = 60 };

/* One distinct state, which several profiles may share. */
struct state {
    const char *id; /* the digest of what the profiles say of it, and of the states before it */
    struct state_key key;
    const struct profile *profile; /* the first that needs it */
    struct machine machine;        /* to start from, and in the end with this state */
    const char *unavailable;
    const char *build; /* which is new whenever it is made again */
    struct stage stage;
};

/* The states of one stage. */
struct level {
    struct testbed *testbed;
    enum script script;
    ARRAY(struct state *) states;
    size_t next;
};

static void level_close(struct level *level)
{
    FOR_EACH (state, level->states)
        stage_close(&state->stage);
}
#define AUTO_LEVEL __attribute__((cleanup(level_close)))

/* `before` is null for a machine. */
static struct state *state_for(struct level *level, const struct profile *profile,
                               struct state *before)
{
    struct arena *arena = &level->testbed->arena;
    struct state state = {.key = state_key_for(arena, profile, level->script), .profile = profile};
    if (before && (before->unavailable || (!*state.key.script && !state.key.files.count)))
        return before;
    if (before) {
        state.key.before = before->build;
        state.machine = before->machine;
    }
    state.id = state_key_digest(level->testbed, &state.key);
    if (!FIND(level->states, id, state.id))
        APPEND(arena, level->states, ARENA_NEW(arena, state));
    return FIND(level->states, id, state.id);
}

/* The suite's layer stays last, so that nothing can replace its files. */
static bool add_layer(struct testbed *testbed, struct state *state, const struct layer *layer)
{
    struct texts *names = &state->machine.layers;
    if (!layer)
        return false;
    names->items[names->count - 1] = layer->name;
    APPEND(&testbed->arena, *names, testbed->suite->name);
    APPEND(&testbed->arena, state->key.layers, layer);
    return true;
}

static int build_layers(struct testbed *testbed, struct state *state, struct error *err)
{
    const struct layer_source from = {&testbed->arena, &testbed->cache, testbed->data};
    const struct state_key *key = &state->key;
    const struct layer *base = testbed->base;
    struct machine *machine = &state->machine;
    *machine = plain_machine(testbed, testbed->accelerator);
    machine->memory_mib = key->size.memory_mib ? key->size.memory_mib : machine->memory_mib;
    machine->cpus = key->size.cpus ? key->size.cpus : machine->cpus;
    machine->nested = key->size.nested;
    state_key_add_host(testbed, &state->key);
    if ((key->packages.count &&
         !add_layer(testbed, state, layer_packages(&from, base, key->packages, err))) ||
        (machine->nested && !add_layer(testbed, state, layer_kernel(&from, base, err))) ||
        (key->npm.count && !add_layer(testbed, state, layer_npm(&from, key->npm, err))) ||
        (key->conda.count && !add_layer(testbed, state, layer_conda(&from, key->conda, err))) ||
        (key->files.count && !add_layer(testbed, state, layer_files(&from, key->files, err))))
        state->unavailable = arena_text(&testbed->arena, err->text);
    return interrupted() ? fail(err, "interrupted") : 0;
}

static int next_missing(void *context, struct assignment *assignment, struct error *err)
{
    struct level *level = context;
    struct arena *arena = &level->testbed->arena;
    while (level->next < level->states.count) {
        struct state *state = level->states.items[level->next++];
        if (!state->stage.entry.draft)
            continue;
        *assignment =
            (struct assignment){stage_job_for(arena, level->testbed, &state->stage, &state->machine,
                                              state->profile, level->script, err),
                                arena, state};
        return assignment->job ? 1 : -1;
    }
    return 0;
}

static int finish_missing(void *context, void *task, struct job_result *result, struct error *err)
{
    struct state *state = task;
    return stage_finish(&((struct level *)context)->testbed->arena, &state->stage, state->profile,
                        result, &state->unavailable, err);
}

/* 1 if the state has to be made, 0 if not, or -1. */
static int open_state(struct level *level, struct state *state, struct error *err)
{
    struct testbed *testbed = level->testbed;
    if (state->unavailable)
        return 0;
    const char *slot =
        arena_format(&testbed->arena, "%s%s under %s (%.8s)", state->key.before ? "images of " : "",
                     state->profile->id, testbed->facts.accelerator, state->id);
    int ready = entry_open(&state->stage.entry, &testbed->cache, "state", slot,
                           state_key_digest(testbed, &state->key), err);
    return ready < 0 ? -1 : !ready;
}

static int by_id(const void *a, const void *b)
{
    return strcmp((*(struct state *const *)a)->id, (*(struct state *const *)b)->id);
}

static int make_missing(struct level *level, struct error *err)
{
    size_t count = 0;
    long long estimate = 0;
    FOR_EACH (state, level->states) {
        int missing = open_state(level, state, err);
        if (missing < 0)
            return -1;
        count += (size_t)missing;
        estimate += (long long)missing * (*state->key.script ? SETUP_ESTIMATE_S : BOOT_ESTIMATE_S);
    }
    if (!count)
        return 0;
    progress_begin(estimate, "%s %zu test VM%s (once)",
                   level->script == SCRIPT_SETUP ? "Booting and saving" : "Loading images into",
                   count, count > 1 ? "s" : "");
    int outcome =
        pool_run(level->testbed->pool, &(struct work){next_missing, finish_missing, level}, err);
    progress_end();
    return outcome;
}

/* Runs that share the cache take its locks in one order, and hold none from one stage to the next,
 * so they cannot wait on each other. */
static int make_level(struct level *level, struct error *err)
{
    struct arena *arena = &level->testbed->arena;
    if (level->states.count)
        qsort(level->states.items, level->states.count, sizeof(struct state *), by_id);
    FOR_EACH (state, level->states)
        if (level->script == SCRIPT_SETUP && build_layers(level->testbed, state, err) < 0)
            return -1;
    if (make_missing(level, err) < 0)
        return -1;
    FOR_EACH (state, level->states) {
        if (state->unavailable)
            continue;
        state->machine = machine_after(arena, &state->machine, state->stage.entry.name);
        state->build = arena_text(arena, entry_build(&state->stage.entry));
    }
    level_close(level);
    return 0;
}

int prepare_machines(struct testbed *testbed, struct profiles profiles, struct all_prepared *all,
                     struct error *err)
{
    struct arena *arena = &testbed->arena;
    AUTO_LEVEL struct level machines = {.testbed = testbed, .script = SCRIPT_SETUP};
    AUTO_LEVEL struct level images = {.testbed = testbed, .script = SCRIPT_LOAD};
    struct level projects = {.testbed = testbed, .script = SCRIPT_ENTER};
    ARRAY(struct state *) latest = {0};
    FOR_EACH (profile, profiles)
        APPEND(arena, latest, state_for(&machines, profile, NULL));
    if (make_level(&machines, err) < 0)
        return -1;
    FOR_EACH (profile, profiles)
        latest.items[profile_at] = state_for(&images, profile, latest.items[profile_at]);
    if (make_level(&images, err) < 0)
        return -1;
    cache_keep_to_size(&testbed->cache);

    FOR_EACH (profile, profiles) {
        struct state *state = latest.items[profile_at];
        const struct state *entered = state_for(&projects, profile, state);
        APPEND(
            arena, *all,
            ARENA_NEW(arena, (struct prepared){.id = profile->id,
                                               .machine = state->machine,
                                               .unavailable = state->unavailable,
                                               .entering = entered == state ? NULL : entered->id}));
    }
    return 0;
}

const struct machine *prepare_machine(struct testbed *testbed, const struct profile *profile,
                                      struct stage *entered, struct error *err)
{
    struct arena *arena = &testbed->arena;
    struct all_prepared all = {0};
    if (prepare_machines(testbed, (struct profiles){&profile, 1}, &all, err) < 0)
        return NULL;
    struct prepared *only = all.items[0];
    if (only->entering) {
        const struct job *job =
            stage_job_for(arena, testbed, entered, &only->machine, profile, SCRIPT_ENTER, err);
        const struct job_result *result = job ? pool_ask(arena, testbed->pool, job, err) : NULL;
        if (!result || stage_finish(arena, entered, profile, result, &only->unavailable, err) < 0)
            return NULL;
        only->machine = machine_after(arena, &only->machine, entered->entry.draft_name);
    }
    if (only->unavailable)
        fail(err, "%s: %s", profile->id, only->unavailable);
    return only->unavailable ? NULL : &only->machine;
}
