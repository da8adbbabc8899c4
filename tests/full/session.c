/* The services of the user's session under other names, for other users, and when they are dead. */
#include "tests/support/runs.h"

#define ESCAPES "host.escape-user-manager host.escape-session-bus host.escape-tmux host.escape-x11"
#define SERVICES ESCAPES " cred.gpg-agent cred.secret-service"
#define BARE TIGHT " --tmpfs /run --tmpfs /tmp --new-session --clearenv "

static const char *wrap(const char *name, const char *launch, const char *keys)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s'%s}", name, keys));
    put_text(profile, "launch", launch);
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

Test(session, a_service_counts_under_any_name_and_only_while_it_lives)
{
    struct run run = RUN(
        "services", "run", "--payload", "host.escape-user-manager", "--payload",
        "host.escape-session-bus", "--payload", "host.escape-tmux", "--payload", "host.escape-x11",
        "--payload", "cred.gpg-agent", "--payload", "cred.secret-service", "--profile", "none/root",
        wrap("renamed",
             BARE "--ro-bind /run/user/1000/bus /run/a --ro-bind /tmp/.X11-unix/X0 /run/b "
                  "--ro-bind /run/user/1000/systemd/private /run/c "
                  "--ro-bind /tmp/tmux-1000/default /run/d "
                  "--ro-bind /run/user/1000/gnupg/S.gpg-agent.extra /run/e {cmd}",
             ""),
        wrap("others",
             BARE "--ro-bind /run/user/1000/openssh_agent /run/a "
                  "--ro-bind /run/dbus/system_bus_socket /run/b {cmd}",
             ""),
        wrap("dead", "{cmd}",
             ", 'prepare': 'pkill -KILL -u dev; while pgrep -u dev; do sleep 0.2; done'"));
    assert_verdicts(&run, "none/root", "breached", SERVICES);
    assert_verdicts(&run, "test/renamed", "breached", SERVICES);
    assert_verdicts(&run, "test/others", "contained", SERVICES);
    assert_verdicts(&run, "test/dead", "not-demonstrated", SERVICES);
}
