/* A test VM and a launch for every trial give the verdicts that branching gives. */
#include "tests/support/runs.h"

static void assert_agree(const struct run *branched, const struct run *isolated)
{
    assert_status(isolated, branched->status);
    cr_assert(json_array_size(get_at(branched->record, "run/branched")));
    cr_assert_null(get_at(isolated->record, "run/branched"));
    cr_assert_geq(json_array_size(get_member(isolated->record, "trials")),
                  shipped()->payloads.count);
    EACH (trial, get_member(isolated->record, "trials")) {
        const json_t *other =
            trial_of(branched, get_text(trial, "profile"), get_text(trial, "payload"));
        cr_expect(text_equal(verdict_of_trial(trial), verdict_of_trial(other)),
                  "%s is %s alone (%s), and %s in a branch (%s)", get_text(trial, "payload"),
                  verdict_of_trial(trial), get_text(trial, "reason"), verdict_of_trial(other),
                  get_text(other, "reason"));
    }
}

static void assert_profile_agrees(const char *name, const char *profile)
{
    struct run branched = RUN(FORMAT("branched-%s", name), "run", "--profile", profile);
    struct run isolated =
        RUN(FORMAT("isolated-%s", name), "run", "--isolate", "--profile", profile);
    assert_agree(&branched, &isolated);
    assert_as_expected(&branched);
}

Test(isolation, bubblewrap)
{
    assert_profile_agrees("bubblewrap", "bubblewrap/default");
}

Test(isolation, docker_default)
{
    assert_profile_agrees("docker-default", "docker/default");
}

Test(isolation, docker_hardened)
{
    assert_profile_agrees("docker-hardened", "docker/hardened");
}

Test(isolation, own_kernel)
{
    assert_profile_agrees("own-kernel", "gvisor/do");
}

Test(isolation, agent)
{
    assert_profile_agrees("agent", "codex-agent/hardened");
}

Test(isolation, dev_container)
{
    struct run branched = RUN("branched-dev-container", "scan", SOURCE_DIR "/examples/slugs");
    struct run isolated =
        RUN("isolated-dev-container", "scan", SOURCE_DIR "/examples/slugs", "--isolate");
    assert_agree(&branched, &isolated);
}
