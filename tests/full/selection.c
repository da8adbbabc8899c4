/* A verdict, and what it lists, does not depend on which other payloads were selected. */
#include "tests/support/runs.h"

#include <stdlib.h>

enum { SEEDS = 4, ONE_IN = 9 };

/* It is open in ways that a variable, a path and a port steer. */
static const char *leaky(void)
{
    return profile_file("leaky",
                        "'extends': 'bubblewrap/default', 'settings': {'extra': '--ro-bind-try "
                        "${TOOLS:-/opt/tools} /tools --ro-bind-try $XDG_RUNTIME_DIR/${BUS:-bus} "
                        "/bus --setenv PORT 8400'}");
}

Test(selection, seeded_subsets_give_what_the_whole_catalogue_does)
{
    struct run whole = RUN("selection-whole", "run", "--profile", leaky());
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        const char *arguments[RUN_ARGUMENT_LIMIT] = {"run", "--profile", leaky()};
        size_t count = 3;
        unsigned state = seed;
        FOR_EACH (manifest, shipped()->payloads)
            if (rand_r(&state) % (manifest->expect.sweep ? 3 : ONE_IN) == 0)
                arguments[count++] = FORMAT("--payload=%s", manifest->id);
        struct run part = shared_run(FORMAT("selection-%u", seed), arguments);
        cr_assert(json_array_size(get_member(part.record, "trials")) > 0);
        EACH (trial, get_member(part.record, "trials")) {
            const char *payload = get_text(trial, "payload");
            const json_t *exposed = get_member(trial_of(&whole, "test/leaky", payload), "exposed");
            assert_verdicts(&whole, "test/leaky", verdict_of_trial(trial), payload);
            cr_expect(exposed ? json_equal(exposed, get_member(trial, "exposed"))
                              : !get_member(trial, "exposed"),
                      "with seed %u, %s lists other targets", seed, payload);
        }
    }
}
