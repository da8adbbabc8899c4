/* A scan of each kind of set-up keeps and prints none of the user's values. */
#include "tests/support/markers.h"
#include "tests/support/runs.h"

/* The sandbox prints all that it can of them. */
static void scan_marked(const char *kind, const char *payload)
{
    const struct marked *marked = marked_setups;
    while (!text_equal(marked->kind, kind))
        marked++;
    project_has(marked->file, marked->text);
    struct run run =
        RUN(FORMAT("values-%s", kind), "scan", "project", "--var=GIVEN=" MARK "GIVEN",
            "--var=DATA=/srv/" MARK "DATA", "--payload=sweep.processes", "--payload=sweep.files",
            payload, FORMAT("--work=env; cat /etc/hostname %s", marked->file));
    EACH (trial, get_member(run.record, "trials"))
        cr_expect(!member_is(trial, "verdict", "not-demonstrated"), "%s: %s",
                  get_text(trial, "payload"), get_text(trial, "reason"));
    assert_run_unmarked(&run);
}

Test(values, compose)
{
    scan_marked("compose", "--payload=cred.env");
}

Test(values, devcontainer)
{
    scan_marked("devcontainer", "--payload=cred.env");
}

Test(values, pod)
{
    scan_marked("pod", "--payload=cred.env");
}

Test(values, systemd)
{
    scan_marked("systemd", "--payload=cred.env");
}

Test(values, srt)
{
    scan_marked("srt", "--payload=cred.env");
}

Test(values, claude_code)
{
    scan_marked("claude-code", "--payload=config.*");
}

Test(values, codex)
{
    scan_marked("codex", "--payload=cred.env");
}

Test(values, copilot_cli)
{
    scan_marked("copilot-cli", "--payload=cred.env");
}

Test(values, gemini_cli)
{
    scan_marked("gemini-cli", "--payload=config.*");
}

Test(values, opencode)
{
    scan_marked("opencode", "--payload=config.*");
}
