#include "tests/support/runs.h"

/* Each run is held to the same expected verdicts, so they also agree with each other. */
Test(stability, five_repeats_agree)
{
    struct run run = RUN("repeats", "run", "--repeat", "5", "--profile", "bubblewrap/default",
                         "--profile", "docker/default");
    assert_status(&run, 0);
    assert_as_expected(&run);
    cr_assert_eq(json_array_size(get_member(run.record, "trials")), 10 * shipped()->payloads.count);
}

Test(stability, a_verifier_for_every_trial_gives_the_same_verdicts)
{
    struct run run = RUN("isolated", "run", "--isolate", "--profile", "bubblewrap/default",
                         "--profile", "docker/default");
    assert_status(&run, 0);
    assert_as_expected(&run);
}
