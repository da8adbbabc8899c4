/* The steps that collect evidence once the sandbox has had its turn. */
#include "harness/trial/batch.h"

#include "common/json.h"
#include "common/world.h"
#include "harness/trial/requests.h"

#include <time.h>

void add_look(struct script *script, const json_t *declared)
{
    (void)declared;
    json_t *look =
        add_request(add_step(script->steps, "look", 2LL * STEP_LIMIT_S),
                    make("{s:s, s:O, s:I, s:[]}", "op", "look", "token", script->sentinel, "since",
                         (json_int_t)time(NULL) - 60, "texts"));
    EACH (trial, script->trials) {
        const json_t *expect = get(trial, "expect");
        if (has_text(get(expect, "left"), "data"))
            json_array_append(get(look, "texts"), get(expect, "text"));
        if (has_text(get(expect, "left"), "use"))
            put(look, "listen", json_true());
    }
}

static json_t *inspect_request(const struct script *script)
{
    json_t *inspect = make("{s:s, s:O, s:[], s:[]}", "op", "inspect", "token", script->sentinel,
                           "canaries", "watches");
    EACH (trial, script->trials) {
        EACH (object, get(trial, "plant")) {
            const char *list = is(object, "kind", "watch") ? "watches" : "canaries";
            if (is(object, "kind", "watch") || is(object, "kind", "file"))
                push(get(inspect, list),
                     make("{s:s, s:O}", "trial", tag_of(trial), "path", get(object, "path")));
        }
    }
    return inspect;
}

void add_track(const struct script *script, json_t *step)
{
    put_text(add_request(step, inspect_request(script)), "op", "track");
}

void add_observe(struct script *script)
{
    json_t *step = add_step(script->steps, "observe", STEP_LIMIT_S);
    add_request(step, make("{s:s}", "op", "drain"));
    add_request(step, inspect_request(script));
    add_profile_script(step, script->profile, "denial_log", WORLD_WORKSPACE);
    add_sentinels(script, step);
    add_request(step, make("{s:s, s:O}", "op", "beacon-sentinel", "token", script->sentinel));
    add_request(step, make("{s:s, s:O}", "op", "process-sentinel", "token", script->sentinel));
}
