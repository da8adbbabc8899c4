#include "harness/testbed/stage.h"

#include "common/support/text.h"
#include "harness/trial/script.h"
#include "harness/uplink/relay.h"
#include "harness/workers/worker.h"

enum { BOOT_LIMIT_S = 600 };

void stage_close(struct stage *stage)
{
    entry_close(&stage->entry);
    entry_close(&stage->cargo);
}

struct machine machine_after(struct arena *arena, const struct machine *before, const char *state)
{
    struct machine after = *before;
    after.states = *texts_copy(arena, &before->states);
    APPEND(arena, after.states, arena_text(arena, state));
    return after;
}

struct job *stage_job(struct arena *arena, struct testbed *testbed, struct stage *stage,
                      const struct machine *from, struct job_steps steps, enum saving saving,
                      struct error *err)
{
    if ((!stage->entry.name && entry_open_for_run(&stage->entry, &testbed->cache, err) < 0) ||
        worker_grant(stage->entry.draft, err) < 0)
        return NULL;
    return ARENA_NEW(arena, (struct job){.kind = from->states.count ? JOB_RESTORE : JOB_BOOT,
                                         .machine = *from,
                                         .steps = steps,
                                         .saving = saving,
                                         .saves_to = stage->entry.draft_name,
                                         .boot_limit_s = BOOT_LIMIT_S});
}

struct job *stage_job_for(struct arena *arena, struct testbed *testbed, struct stage *stage,
                          const struct machine *from, const struct profile *profile,
                          enum script script, struct error *err)
{
    const struct relay *relay = testbed->uplink.relay;
    struct file_refs files = profile_files_for(arena, profile, script);
    struct job *job =
        stage_job(arena, testbed, stage, from,
                  script_for_stage(arena, profile, script, relay ? &relay->online : NULL),
                  script == SCRIPT_ENTER ? SAVE_FOR_RUN : SAVE_FOR_CACHE, err);
    if (!job || script == SCRIPT_SETUP || !files.count)
        return job;
    job->machine.cargo = layer_cargo(arena, &testbed->cache, &stage->cargo, files, err);
    return job->machine.cargo ? job : NULL;
}

int stage_finish(struct arena *arena, struct stage *stage, const struct profile *profile,
                 const struct job_result *result, const char **unavailable, struct error *err)
{
    entry_close(&stage->cargo);
    if (result->is_saved)
        return stage->entry.is_for_run ? 0 : entry_commit(&stage->entry, err);
    if (result->ending.how != ENDING_FAILED) {
        *unavailable =
            arena_format(arena, "setting up its test VM failed: %s", result->ending.detail);
        return 0;
    }
    AUTO_FREE char *last = text_excerpt(buffer_text(&result->console), 600);
    return fail(err, "cannot prepare the test VM for %s: %s%s%s", profile->id,
                result->ending.detail, *last ? "; its console ended with: " : "", last);
}
