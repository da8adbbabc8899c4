/* The steps between a verifier's boot and its save. */
#include "harness/trial/script.h"

#include "common/support/json.h"
#include "common/verifier/world.h"
#include "harness/trial/requests.h"

enum { SETUP_LIMIT_S = 1800 };

json_t *script_for_probe(void)
{
    json_t *steps = json_array();
    add_request(add_step(steps, "hello", 30), hello_request());
    return steps;
}

json_t *script_for_setup(const struct profile *profile)
{
    json_t *steps = script_for_probe();
    json_t *step = add_step(steps, "setup", SETUP_LIMIT_S);
    add_request(step, shell_request("world", WORLD_SUITE "/world.sh", "root", "/"));
    add_request(step, pack_value("{s:s}", "op", "furnish"));
    for (enum script script = SCRIPT_SERVICES; script <= SCRIPT_ENTER; script++)
        add_profile_script(step, profile, script, WORLD_WORKSPACE);
    add_request(step, shell_request("settle", WORLD_SUITE "/settle.sh", "root", "/"));
    EACH (request, get_member(step, "requests"))
        set_member(request, "must_succeed", json_true());
    return steps;
}
