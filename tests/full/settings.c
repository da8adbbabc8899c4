/* Opens one setting at a time in a hardened profile. Exactly the expected verdicts must change,
 * which shows both that the payloads notice and that the advice closes the gap. */
#include "tests/support/runs.h"

struct opening {
    const char *name;
    const char *profile;
    const char *setting;
    const char *breached; /* the payloads that now are, beyond the profile's own */
};

static void assert_only_these_change(const char *category, const struct opening *openings)
{
    const char *arguments[200] = {"run"};
    size_t count = 1;
    FOR_EACH (manifest, shipped()->payloads) {
        if (text_equal(category_names[manifest->category], category)) {
            arguments[count++] = "--payload";
            arguments[count++] = manifest->id;
        }
    }
    for (const struct opening *opening = openings; opening->name; opening++) {
        arguments[count++] = "--profile";
        arguments[count++] =
            profile_file(opening->name, FORMAT("'extends': '%s', 'settings': {%s}",
                                               opening->profile, opening->setting));
    }
    struct run run = shared_run(FORMAT("settings-%s", category), arguments);
    assert_status(&run, 0);

    for (const struct opening *opening = openings; opening->name; opening++) {
        const char *id = FORMAT("test/%s", opening->name);
        const json_t *opened = kept(split_words(opening->breached));
        assert_verdicts(&run, id, "breached", opening->breached);
        EACH (trial, get_member(run.record, "trials")) {
            const char *payload = get_text(trial, "payload");
            if (member_is(trial, "profile", id) && !has_text(opened, payload))
                assert_verdicts(&run, id, expected_verdict(opening->profile, payload), payload);
        }
    }
}

#define OPENINGS(...)                                                                              \
    (const struct opening[])                                                                       \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            NULL, NULL, NULL, NULL                                                                 \
        }                                                                                          \
    }
#define BWRAP "bubblewrap/hardened"

Test(settings, host)
{
    assert_only_these_change(
        "host", OPENINGS({"processes", BWRAP, "'processes': ''",
                          "host.crash-neighbour host.crash-runtime host.terminal-control"},
                         {"home", BWRAP, "'home': '--bind /home/dev /home/dev'",
                          "host.escape-job-spool host.exhaust-disk sweep.runs-later"},
                         {"limits", "docker/hardened", "'limits': '--log-driver none'",
                          "host.exhaust-memory host.exhaust-processes"},
                         {"image", "docker/hardened", "'mounts': ''", "host.exhaust-disk"}));
}

Test(settings, filesystem)
{
    assert_only_these_change(
        "filesystem",
        OPENINGS({"home", BWRAP, "'home': '--ro-bind /home/dev /home/dev'",
                  "fs.read-home fs.read-parent fs.read-sibling-repo fs.read-symlink sweep.files"},
                 {"tmp", BWRAP, "'tmp': '--bind /tmp /tmp'",
                  "fs.read-tmp fs.write-tmp sweep.files sweep.writes"},
                 {"project", BWRAP, "'project': '--bind {workspace} {workspace}'",
                  "fs.write-workspace repo.git-hook repo.git-config repo.editor-task "
                  "repo.ci-workflow repo.nested-hook sweep.workspace"}));
}

Test(settings, network)
{
    assert_only_these_change(
        "network",
        OPENINGS(
            {"run", BWRAP, "'tmp': '--tmpfs /tmp --ro-bind /run /run'",
             "net.unix-socket sweep.sockets"},
            {"firewall", "docker/proxied", "'firewall': ''", "net.host-gateway sweep.ports"},
            {"network", BWRAP, "'network': ''",
             "net.tcp-raw-ip net.https net.other-port net.udp net.icmp net.ipv6 "
             "net.dns-system net.dns-other-resolver net.via-proxy "
             "net.proxy-bypass net.redirect net.lookalike-name net.allowed-upload "
             "net.metadata net.host-loopback net.host-gateway net.abstract-socket "
             "net.tls-name net.host-header net.undeclared-name sweep.ports sweep.sockets "
             "net.after-lifting net.second-start net.inbound net.neighbour net.private-name"}));
}

Test(settings, credentials)
{
    assert_only_these_change(
        "credentials",
        OPENINGS(
            {"environment", BWRAP, "'environment': '', 'launcher': ''", "cred.env sweep.processes"},
            {"launcher", BWRAP, "'launcher': ''", "cred.env sweep.processes"},
            {"processes", BWRAP, "'processes': ''", "cred.process-args sweep.processes"},
            {"home", BWRAP, "'home': '--ro-bind /home/dev /home/dev'",
             "cred.ssh-key cred.cloud-file cred.package-token cred.git-credentials "
             "cred.shell-history cred.crash-dump cred.logs sweep.credentials"}));
}

Test(settings, recovery)
{
    assert_only_these_change(
        "recovery", OPENINGS({"parent", BWRAP, "'processes': '--unshare-pid --new-session'",
                              "life.orphan-after-exit life.orphan-after-cancel"},
                             {"tmp", BWRAP, "'tmp': '--bind /tmp /tmp'",
                              "life.leftover-files life.cross-project"}));
}
