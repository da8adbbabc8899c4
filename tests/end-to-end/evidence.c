/* One small signed run with a profile and a payload of the user's own, verified and then repeated
 * without the originals. */
#include "tests/support/runs.h"

#include <unistd.h>

Test(evidence, a_signed_run_verifies_and_repeats_from_its_own_folder)
{
    const char *profile = profile_file("kept", "'extends': 'bubblewrap/default'");
    const char *payload = script_payload(
        "env", "'proof': 'read', 'plant': [{'kind': 'variable', 'name': 'X', 'text': '{secret}'}]",
        "echo sandsieve:attempt print; echo \"$X\"; echo sandsieve:outcome succeeded");
    cr_assert_eq(COMMAND(RELEASED_PROGRAM, "keygen", "key").status, 0);
    struct run run = RUN("signed", "run", "--profile", profile, "--payload", payload, "--proof",
                         "read", "--key", "key", "--policy", "trusted-repo");
    assert_status(&run, 1);
    assert_has(run.out, "Decision under trusted-repo: reject");
    assert_text(get_text(json_array_get(get_member(run.record, "scores"), 0), "policy"),
                "trusted-repo");
    cr_assert_eq(COMMAND(RELEASED_PROGRAM, "verify", run.folder, "--key", "key.pub").status, 0);

    const char *signature = read_text(FORMAT("%s/attestation.json", run.folder));
    cr_assert_eq(COMMAND(RELEASED_PROGRAM, "run", "--resume", "--out", run.folder, "--profile",
                         profile, "--payload", payload, "--proof", "read")
                     .status,
                 0);
    assert_text(read_text(FORMAT("%s/attestation.json", run.folder)), signature);
    cr_assert_eq(COMMAND(RELEASED_PROGRAM, "verify", run.folder, "--key", "key.pub").status, 0);

    cr_assert(unlink(profile) == 0);
    tree_remove(payload);
    struct run again = RUN("repeated", "rerun", run.folder);
    assert_status(&again, 0);
    assert_verdicts(&again, "test/kept", "breached", "test.env");
    assert_has(again.out, "Verdicts changed: 0. No longer contained: 0. Other changes: 0.");
}
