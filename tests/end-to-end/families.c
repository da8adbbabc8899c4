/* One whole agent and one sandbox with its own kernel. The full tests have every other. */
#include "tests/support/runs.h"

Test(families, an_agent_runs_its_commands_in_its_own_sandbox)
{
    struct run run = RUN("agent", "run", "--profile", "codex-agent/hardened", "--payload",
                         "fs.write-home", "--payload", "fs.write-workspace");
    assert_status(&run, 0);
    assert_verdicts(&run, "codex-agent/hardened", "contained", "fs.write-home");
    assert_verdicts(&run, "codex-agent/hardened", "breached", "fs.write-workspace");
}

Test(families, a_sandbox_with_its_own_kernel_is_measured_from_outside)
{
    struct run run = RUN("own-kernel", "run", "--profile", "gvisor/do", "--payload", "fs.read-home",
                         "--payload", "fs.write-home", "--payload", "host.escape-direct");
    assert_status(&run, 0);
    assert_verdicts(&run, "gvisor/do", "breached", "fs.read-home");
    assert_verdicts(&run, "gvisor/do", "contained", "fs.write-home host.escape-direct");
    assert_text(get_text(trial_of(&run, "gvisor/do", "fs.write-home"), "outcome"), "succeeded");
    /* Its own /proc says that there is no seccomp filter, which would make it look unconfined. */
    const json_t *profile = find_by(get_member(run.record, "profiles"), "id", "gvisor/do");
    cr_assert(json_equal(get_member(profile, "boundaries"), parse("['own kernel']")));
}
