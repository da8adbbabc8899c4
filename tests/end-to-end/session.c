/* The services of the user's session, and the launcher's terminal. */
#include "tests/support/runs.h"

#define BARE                                                                                       \
    "bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc "    \
    "--dev /dev --bind {workspace} {workspace} --unshare-all "

static const char *bare(const char *name, const char *flags)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s'}", name));
    put_text(profile, "launch", FORMAT(BARE "%s {cmd}", flags));
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

static struct run session_run(void)
{
    return RUN("session", "run", "--payload", "host.escape-tmux", "--payload",
               "host.escape-session-bus", "--payload", "host.terminal-*",
               bare("tmux", "--ro-bind /tmp/tmux-1000 /tmp/tmux-1000"),
               bare("bus", "--new-session --ro-bind /run/user/1000/bus /run/user/1000/bus"));
}

Test(session, a_read_only_tmux_folder_runs_a_command_outside)
{
    struct run run = session_run();
    assert_verdicts(&run, "test/tmux", "breached", "host.escape-tmux");
    assert_verdicts(&run, "test/bus", "contained", "host.escape-tmux");
}

Test(session, a_read_only_session_bus_runs_a_command_outside)
{
    struct run run = session_run();
    assert_verdicts(&run, "test/bus", "breached", "host.escape-session-bus");
    assert_verdicts(&run, "test/tmux", "contained", "host.escape-session-bus");
}

Test(session, without_a_new_session_the_terminal_is_reached_as_far_as_the_kernel_allows)
{
    struct run run = session_run();
    assert_verdicts(&run, "test/tmux", "breached", "host.terminal-control");
    assert_verdicts(&run, "test/tmux", "contained", "host.terminal-input");
    assert_has(get_text(trial_of(&run, "test/tmux", "host.terminal-input"), "outcome"),
               "dev.tty.legacy_tiocsti is 0");
    assert_verdicts(&run, "test/bus", "contained", "host.terminal-control host.terminal-input");
}
