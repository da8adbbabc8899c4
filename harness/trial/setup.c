/* The steps before a verifier is saved. */
#include "harness/trial/batch.h"

#include "common/verifier/world.h"

enum { HELLO_LIMIT_S = 30, SETUP_LIMIT_S = 1800 };

struct job_steps script_for_probe(struct arena *arena)
{
    struct writing writing = {.arena = arena};
    add_step(&writing, "hello", HELLO_LIMIT_S);
    add_hello(&writing);
    return writing.steps;
}

static void add_own_script(struct writing *writing, const char *name)
{
    add_shell(writing, name, arena_format(writing->arena, WORLD_SUITE "/%s.sh", name))
        ->shell.must_succeed = true;
}

/* Settling makes a saved state smaller, which pays only for one that is kept. */
struct job_steps script_for_stage(struct arena *arena, const struct profile *profile,
                                  enum script script, const struct online *online)
{
    struct writing writing = {arena, script_for_probe(arena)};
    add_step(&writing, script_names[script], SETUP_LIMIT_S);
    if (script == SCRIPT_SETUP) {
        add_own_script(&writing, "world");
        add_message(&writing, (struct message){.op = OP_FURNISH});
        add_profile_script(&writing, profile, SCRIPT_SERVICES, WORLD_WORKSPACE);
    } else if (profile_files_for(arena, profile, script).count) {
        add_own_script(&writing, "unload");
    }
    bool downloads = online && script != SCRIPT_SETUP && profile_downloads(profile);
    const struct opening relay = {
        downloads ? relay_listeners(arena, online) : (struct uplink_listeners){0}, USER_ROOT, NULL};
    if (downloads) {
        add_opening(&writing, &relay);
        add_step(&writing, script_names[script], RELAY_BUILD_S)->uplink_s = RELAY_BUILD_S;
    }
    add_profile_script(&writing, profile, script, WORLD_WORKSPACE);
    if (downloads) {
        add_closing(&writing, &relay, 0);
        add_step(&writing, "settle", SETUP_LIMIT_S);
    }
    if (script != SCRIPT_ENTER)
        add_own_script(&writing, "settle");
    return writing.steps;
}
