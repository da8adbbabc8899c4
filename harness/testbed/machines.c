/* Builds the layers that each profile needs, boots each distinct machine once, and saves it. */
#include "harness/testbed/testbed.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/image/layers.h"
#include "harness/trial/script.h"
#include "harness/workers/worker.h"
#include "results/folder/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum { BOOT_LIMIT_S = 600, BOOT_ESTIMATE_S = 15, SETUP_ESTIMATE_S = 60 };

/* One distinct machine, which several profiles may share. */
struct state {
    char *key;
    const struct profile *profile; /* the first that needs it */
    json_t *machine;
    json_t *inputs;
    json_t *steps; /* between its boot and its save */
    struct entry entry;
};

struct states {
    struct state *all;
    size_t count;
    const struct privacy *privacy;
};

static void states_free(struct states *states)
{
    for (size_t i = 0; i < states->count; i++) {
        entry_close(&states->all[i].entry);
        json_decref(states->all[i].machine);
        json_decref(states->all[i].inputs);
        json_decref(states->all[i].steps);
        free(states->all[i].key);
    }
    free(states->all);
}

json_t *plain_machine(const struct testbed *testbed, const char *accelerator)
{
    return pack_value("{s:s, s:i, s:i, s:O, s:[O]}", "accelerator", accelerator, "memory_mib",
                      WORLD_MEMORY_MIB, "cpus", 1, "base", get_member(testbed->base, "name"),
                      "layers", get_member(testbed->suite, "name"));
}

/* The part of a profile that shapes its verifier. */
static json_t *needs_of(const struct profile *profile)
{
    AUTO_ARENA struct arena arena = {0};
    /* A scan stages its files in a new folder each time. */
    json_auto_t *stored = without_sources(profile->stored);
    return pack_value("[O*, O*, O, O, O, s, s, O*, O*]", get_member(stored, "load"),
                      get_member(stored, "enter"), get_member(stored, "packages"),
                      get_member(stored, "files"), get_member(stored, "vm"),
                      filling_script(&arena, profile, SCRIPT_SERVICES, WORLD_WORKSPACE),
                      filling_script(&arena, profile, SCRIPT_SETUP, WORLD_WORKSPACE),
                      get_member(stored, "npm"), get_member(stored, "conda"));
}

/* A state saved under KVM holds this processor's features. */
static json_t *processor(const struct testbed *testbed)
{
    AUTO_BUFFER struct buffer info = {.limit = 8 * KIB};
    AUTO_CLOSE int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (text_equal(testbed->facts.accelerator, "kvm"))
        fd_read_all(fd, &info);
    const char *flags = strstr(buffer_text(&info), "flags");
    return make_format("%.*s", flags ? (int)strcspn(flags, "\n") : 0, flags ? flags : "");
}

/* Takes over `layer`. The suite's layer stays last, so that nothing can replace its files. */
static int add_layer(struct state *state, json_t *layer)
{
    json_t *layers = get_member(state->machine, "layers");
    if (!layer)
        return -1;
    json_array_insert(layers, json_array_size(layers) - 1, get_member(layer, "name"));
    push(state->inputs, layer);
    return 0;
}

static json_t *sized_machine(const struct testbed *testbed, const struct machine_size *size)
{
    json_t *machine = plain_machine(testbed, testbed->facts.accelerator);
    if (size->memory_mib)
        set_member(machine, "memory_mib", json_integer(size->memory_mib));
    if (size->cpus)
        set_member(machine, "cpus", json_integer(size->cpus));
    if (size->nested)
        set_member(machine, "nested", json_true());
    return machine;
}

static int build_layers(struct testbed *testbed, struct state *state, struct error *err)
{
    const struct layer_source source = {&testbed->cache, testbed->data};
    const struct profile *profile = state->profile;
    state->machine = sized_machine(testbed, &profile->vm);
    state->inputs = pack_value("[s, o, O, O, o]", state->key,
                               codec_write(&verifier_facts_format, &testbed->facts), testbed->base,
                               testbed->suite, processor(testbed));
    if ((profile->packages.count &&
         add_layer(state, layer_packages(&source, testbed->base, profile->packages, err)) < 0) ||
        (profile->vm.nested && add_layer(state, layer_kernel(&source, testbed->base, err)) < 0) ||
        (profile->npm.count && add_layer(state, layer_npm(&source, profile->npm, err)) < 0) ||
        (profile->conda.count && add_layer(state, layer_conda(&source, profile->conda, err)) < 0) ||
        (profile->files.count && add_layer(state, layer_files(&source, profile->files, err)) < 0))
        put_text(state->machine, "unavailable", err->text);
    return interrupted() ? fail(err, "interrupted") : 0;
}

static json_t *begin_boot(json_t *task, void *context, struct error *err)
{
    const struct state *state = &((struct states *)context)->all[json_integer_value(task)];
    if (worker_grant(state->entry.draft, err) < 0)
        return NULL;
    json_t *machine = json_copy(state->machine);
    put_text(machine, "state", state->entry.draft_name);
    return pack_value("{s:s, s:o, s:O, s:i}", "job", "boot", "machine", machine, "steps",
                      state->steps, "limit", BOOT_LIMIT_S);
}

static int finish_boot(json_t *task, json_t *answer, void *context, struct error *err)
{
    struct state *state = &((struct states *)context)->all[json_integer_value(task)];
    const json_t *ending = get_member(answer, "ending");
    if (member_is(ending, "how", "complete"))
        return entry_commit(&state->entry, err);
    if (!member_is(ending, "how", "failed")) {
        set_member(state->machine, "unavailable",
                   make_format("setting up its verifier failed: %s", get_text(ending, "detail")));
        return 0;
    }
    AUTO_BUFFER struct buffer console = {.limit = 64 * KIB};
    get_bytes(answer, "console", &console);
    AUTO_FREE char *last = text_excerpt(buffer_text(&console), 600);
    return fail(err, "cannot prepare the verifier for %s: %s%s%s", state->profile->id,
                get_text(ending, "detail"), *last ? "; its console ended with: " : "", last);
}

/* 1 if the state has to be booted, 0 if not, or -1. */
static int open_state(struct testbed *testbed, struct state *state, struct error *err)
{
    if (get_member(state->machine, "unavailable"))
        return 0;
    AUTO_FREE char *slot = text_format("%s under %s (%.8s)", state->profile->id,
                                       testbed->facts.accelerator, state->key);
    int ready = entry_open(&state->entry, &testbed->cache, "state", slot, state->inputs, err);
    put_text(state->machine, "state", state->entry.name);
    return ready < 0 ? -1 : !ready;
}

static int boot_missing(struct testbed *testbed, struct states *states, struct error *err)
{
    json_auto_t *tasks = json_array();
    long long estimate = 0;
    for (size_t i = 0; i < states->count; i++) {
        int missing = open_state(testbed, &states->all[i], err);
        if (missing < 0)
            return -1;
        if (!missing)
            continue;
        push(tasks, json_integer((json_int_t)i));
        estimate +=
            states->all[i].profile->scripts[SCRIPT_SETUP] ? SETUP_ESTIMATE_S : BOOT_ESTIMATE_S;
    }
    if (!json_array_size(tasks))
        return 0;
    progress_begin(estimate, "Booting and saving %zu verifier%s (once)", json_array_size(tasks),
                   json_array_size(tasks) > 1 ? "s" : "");
    int outcome =
        pool_run(testbed->pool, &(struct work){tasks, begin_boot, finish_boot, states}, err);
    progress_end();
    return outcome;
}

static struct state *state_for(struct states *states, const struct profile *profile)
{
    json_auto_t *planned = needs_of(profile);
    json_auto_t *needs = privacy_reveal_all(states->privacy, planned);
    AUTO_FREE char *key = digest_of(needs);
    for (size_t i = 0; i < states->count; i++)
        if (text_equal(states->all[i].key, key))
            return &states->all[i];
    json_auto_t *steps = script_for_setup(profile);
    states->all[states->count] =
        (struct state){.key = text_copy(key),
                       .profile = profile,
                       .steps = privacy_reveal_all(states->privacy, steps)};
    return &states->all[states->count++];
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const struct state *)a)->key, ((const struct state *)b)->key);
}

json_t *prepare_machines(struct testbed *testbed, struct profiles profiles, struct error *err)
{
    __attribute__((cleanup(states_free))) struct states states = {
        .all = must(calloc(profiles.count + 1, sizeof *states.all)), .privacy = testbed->privacy};
    FOR_EACH (profile, profiles)
        state_for(&states, profile);
    /* Runs that share the cache take its locks in one order, so they cannot wait on each other. */
    qsort(states.all, states.count, sizeof *states.all, by_key);
    for (size_t i = 0; i < states.count; i++)
        if (build_layers(testbed, &states.all[i], err) < 0)
            return NULL;
    if (boot_missing(testbed, &states, err) < 0)
        return NULL;
    json_decref(cache_trim(&testbed->cache));

    json_t *machines = json_object();
    FOR_EACH (profile, profiles)
        json_object_set(machines, profile->id, state_for(&states, profile)->machine);
    return machines;
}
