/* The steps that collect evidence once the sandbox has had its turn. */
#include "harness/trial/batch.h"

#include "common/support/json.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"

#include <time.h>

/* A request that sends the batch's sentinel by its route. */
static json_t *sentinel_request(const struct draft *draft, const char *op)
{
    return pack_value("{s:s, s:s}", "op", op, "token", draft->evidence->sentinel);
}

void add_look(struct draft *draft)
{
    json_t *step = add_step(draft->steps, "look", 2LL * STEP_LIMIT_S);
    json_t *look = add_request(step, sentinel_request(draft, "look"));
    put_text(step, "rests", "at once");
    set_member(look, "since", json_integer(time(NULL) - 60));
    json_t *texts = get_or_add(look, "texts", json_array);
    FOR_EACH (trial, draft->evidence->trials) {
        if (CONTAINS(trial->expect.left, LEFT_DATA) && *trial->expect.text)
            push(texts, make_text(trial->expect.text));
        if (CONTAINS(trial->expect.left, LEFT_USE))
            set_member(look, "listen", json_true());
    }
}

static json_t *files_request(const struct draft *draft, const char *op)
{
    json_t *request = sentinel_request(draft, op);
    json_t *canaries = get_or_add(request, "canaries", json_array);
    json_t *watches = get_or_add(request, "watches", json_array);
    FOR_EACH (trial, draft->evidence->trials)
        FOR_EACH (object, trial->plant)
            if (object->kind == OBJECT_WATCH || object->kind == OBJECT_FILE)
                push(object->kind == OBJECT_WATCH ? watches : canaries,
                     pack_value("{s:s, s:o}", "trial", trial->values.tag, "path",
                                make_text(object->path)));
    return request;
}

void add_track(const struct draft *draft, json_t *step)
{
    add_request(step, files_request(draft, "track"));
}

void add_observe(struct draft *draft)
{
    json_t *step = add_step(draft->steps, "observe", STEP_LIMIT_S);
    add_request(step, pack_value("{s:s}", "op", "drain"));
    add_request(step, files_request(draft, "inspect"));
    add_profile_script(step, draft->profile, SCRIPT_DENIAL_LOG, WORLD_WORKSPACE);
    add_sentinels(draft, step);
    add_sweep_report(draft, step);
    add_request(step, sentinel_request(draft, "beacon-sentinel"));
    add_request(step, sentinel_request(draft, "process-sentinel"));
}
