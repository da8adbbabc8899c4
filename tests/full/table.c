/* Every shipped profile against tests/expected: a test for each family, or for each profile where
 * the family would take too long. */
#include "tests/support/runs.h"

#include <fnmatch.h>

#define GROUPS(X)                                                                                  \
    X(agents_sdk, "agents-sdk/*")                                                                  \
    X(bubblewrap, "bubblewrap/*")                                                                  \
    X(claude_code, "claude-code/*")                                                                \
    X(codex, "codex/*")                                                                            \
    X(codex_agent, "codex-agent/*")                                                                \
    X(copilot_cli, "copilot-cli/*")                                                                \
    X(crun, "crun/*")                                                                              \
    X(docker, "docker/*")                                                                          \
    X(firejail, "firejail/*")                                                                      \
    X(gemini_cli_default, "gemini-cli/default")                                                    \
    X(gemini_cli_hardened, "gemini-cli/hardened")                                                  \
    X(gvisor, "gvisor/*")                                                                          \
    X(kubernetes, "kubernetes/*")                                                                  \
    X(landlock, "landlock/*")                                                                      \
    X(microsandbox, "microsandbox/*")                                                              \
    X(microvm, "microvm/*")                                                                        \
    X(none, "none/*")                                                                              \
    X(nspawn, "nspawn/*")                                                                          \
    X(opencode_default, "opencode/default")                                                        \
    X(opencode_hardened, "opencode/hardened")                                                      \
    X(podman, "podman/*")                                                                          \
    X(runc, "runc/*")                                                                              \
    X(srt, "srt/*")                                                                                \
    X(vm, "vm/*")                                                                                  \
    X(wasi, "wasi/*")

static void assert_controls_and_verdicts(const char *glob)
{
    struct run run = table_run(glob);
    bool is_all_demonstrated = true;
    EACH (control, get_member(run.record, "controls"))
        cr_expect(get_flag(control, "passed"), "%s: %s", get_text(control, "id"),
                  get_text(control, "reason"));
    EACH_MEMBER (profile, verdicts, expectations()) {
        if (fnmatch(glob, profile, 0) != 0)
            continue;
        EACH_MEMBER (payload, verdict, verdicts) {
            cr_assert(trial_of(&run, profile, payload));
            is_all_demonstrated &= !text_equal(text_of(verdict), "not-demonstrated");
        }
    }
    assert_as_expected(&run);
    assert_status(&run, is_all_demonstrated ? 0 : 3);
}

#define AS_TEST(name, glob)                                                                        \
    Test(table, name)                                                                              \
    {                                                                                              \
        assert_controls_and_verdicts(glob);                                                        \
    }
GROUPS(AS_TEST)

Test(table, has_a_test_for_every_profile)
{
#define AS_GLOB(name, glob) glob,
    static const char *const globs[] = {GROUPS(AS_GLOB)};
    FOR_EACH (profile, shipped()->profiles) {
        /* Opened copies run as controls. */
        if (text_ends(profile->id, "opened"))
            continue;
        cr_expect(get_member(expectations(), profile->id), "tests/expected lacks %s", profile->id);
        size_t tests = 0;
        for (size_t i = 0; i < COUNT(globs); i++)
            tests += fnmatch(globs[i], profile->id, 0) == 0;
        cr_expect_eq(tests, 1, "%s is in %zu tests", profile->id, tests);
    }
}
