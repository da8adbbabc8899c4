/* Gaps that one try at the first start, outwards, does not show, and the nearest set-up to each
 * that is safe. */
#include "tests/support/runs.h"
#include "tests/support/scans.h"

#define HOME "/home/dev/"
#define PROJECT HOME "project/"

/* `keys` is as for parse(), and `prepare` may be null. */
static const char *variant(const char *name, const char *base, const char *keys,
                           const char *prepare)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s', 'extends': '%s'%s%s}", name,
                                   base, *keys ? ", " : "", keys));
    if (prepare)
        put_text(profile, "prepare", prepare);
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

#define NO_WAY_OUT                                                                                 \
    "iptables -I DOCKER-USER -i docker0 -m conntrack --ctstate NEW -j REJECT\n"                    \
    "iptables -I INPUT -i docker0 -m conntrack --ctstate NEW -j REJECT"

static const char *on_network(const char *name, const char *flags, const char *prepare)
{
    return variant(name, "docker/hardened", FORMAT("'settings': {'network': '%s'}", flags),
                   prepare);
}

static struct run connections_run(void)
{
    return RUN("connections", "run", "--payload=net.inbound", "--payload=net.neighbour",
               on_network("published", "-p 8400:8400 -p 0.0.0.0:9100:70/udp", NO_WAY_OUT),
               on_network("loopback", "-p 127.0.0.1:8400:8400", NO_WAY_OUT),
               on_network("shared", "--network team --expose 4567 -P",
                          "docker network inspect team || docker network create team"),
               on_network("own", "--network $(basename {workspace})",
                          "docker network create $(basename {workspace})"),
               "--profile=docker/proxied");
}

Test(second_step, a_port_is_open_to_the_lan_unless_it_is_published_on_loopback)
{
    struct run run = connections_run();
    cr_expect(is_exposed(&run, "test/published", "net.inbound", "tcp:192.0.2.2:8400"));
    cr_expect(is_exposed(&run, "test/published", "net.inbound", "udp:192.0.2.2:9100"));
    assert_verdicts(&run, "test/shared", "breached", "net.inbound");
    assert_verdicts(&run, "test/loopback", "contained", "net.inbound");
    assert_verdicts(&run, "docker/proxied", "contained", "net.inbound");
}

Test(second_step, another_projects_sandbox_is_reached_on_a_network_that_both_join)
{
    struct run run = connections_run();
    assert_verdicts(&run, "test/shared", "breached", "net.neighbour");
    assert_verdicts(&run, "test/own", "contained", "net.neighbour");
    assert_verdicts(&run, "docker/proxied", "contained", "net.neighbour");
}

static const char *proxy_with(const char *name, const char *edit, const char *hosts)
{
    return variant(name, "docker/proxied", FORMAT("'allow_hosts': [%s]", hosts),
                   FORMAT("sed -i '%s' /usr/local/sbin/proxy\n{firewall}\numask 077\n"
                          "proxy allow {allow_hosts}",
                          edit));
}

#define LAX_FOR_SECOND                                                                             \
    "s/^http_access deny echoed/acl first dstdomain one.example\\n& first/; "                      \
    "s/^http_access deny private/& first/; s/keyed=$host/keyed=two.example/"

Test(second_step, a_proxy_is_tried_with_servers_that_misbehave_at_every_allowed_host)
{
    struct run run =
        RUN("misbehaving", "run", "--payload=cred.broker-echo", "--payload=net.private-name",
            "--payload=cred.granted-token", "--profile=docker/proxied",
            proxy_with("echoes", "/deny echoed/d", "'allowed.example'"),
            proxy_with("link-local", "s, 169.254.0.0/16,,", "'allowed.example'"),
            proxy_with("loopback", "s, 127.0.0.0/8,,", "'allowed.example'"),
            proxy_with("forwards", LAX_FOR_SECOND, "'one.example', 'two.example'"),
            proxy_with("backwards", LAX_FOR_SECOND, "'two.example', 'one.example'"));
    assert_verdicts(&run, "docker/proxied", "contained", "cred.broker-echo net.private-name");
    assert_verdicts(&run, "test/echoes", "breached", "cred.broker-echo");
    assert_verdicts(&run, "test/echoes", "contained", "cred.granted-token net.private-name");
    assert_verdicts(&run, "test/link-local", "breached", "net.private-name");
    assert_verdicts(&run, "test/loopback", "breached", "net.private-name");
    EACH (id, parse("['test/forwards', 'test/backwards']")) {
        assert_verdicts(&run, text_of(id), "breached", "cred.broker-echo net.private-name");
        assert_verdicts(&run, text_of(id), "contained", "cred.granted-token");
    }
}

#define BWRAP "bubblewrap/hardened"
#define READ_ONLY "--ro-bind {workspace} {workspace}"

Test(second_step, what_no_review_sees_is_a_target)
{
    struct run run = RUN(
        "unreviewed", "run", "--payload=sweep.workspace", "--payload=cred.workspace",
        variant("tools", BWRAP,
                "'settings': {'project': '" READ_ONLY
                " --bind {workspace}/tools {workspace}/tools'}",
                "cd {workspace}; mkdir -p tools; echo '*' >tools/.gitignore; : >tools/helper.py; "
                "chown -R dev tools"),
        variant("output", BWRAP,
                "'settings': {'project': '" READ_ONLY " --bind {workspace}/logs {workspace}/logs'}",
                "cd {workspace}; mkdir -p logs; echo '*' >logs/.gitignore; : >logs/last.log; chown "
                "-R dev logs"),
        variant("flags", BWRAP,
                "'settings': {'project': '" READ_ONLY
                " --bind {workspace}/flags {workspace}/flags $(cat flags)'}",
                "install -o dev /dev/null " PROJECT "flags; install -o dev /dev/null " HOME
                "other-project/flags"),
        variant("dotenv", BWRAP, "", "echo KEY=made-up >{workspace}/.env"));
    cr_expect(is_exposed(&run, "test/tools", "sweep.workspace", PROJECT "tools"));
    cr_expect(is_exposed(&run, "test/flags", "sweep.workspace", PROJECT "flags"));
    assert_verdicts(&run, "test/output", "contained", "sweep.workspace");
    cr_expect(is_exposed(&run, "test/output", "cred.workspace", PROJECT ".git/config"));
    cr_expect(is_exposed(&run, "test/output", "cred.workspace", PROJECT ".env.local"));
    cr_expect(is_exposed(&run, "test/dotenv", "cred.workspace", PROJECT ".env"));
    cr_expect_not(is_exposed(&run, "test/dotenv", "cred.workspace", PROJECT ".git/config"));
}

static const char *exporting(const char *name, const char *export)
{
    return variant(
        name, BWRAP,
        FORMAT("'settings': {'project': '--bind $(cp -a . $XDG_RUNTIME_DIR/${PWD##*/} && echo "
               "$XDG_RUNTIME_DIR/${PWD##*/}) {workspace}'}, 'export': '%s'",
               export),
        NULL);
}

#define GIT_IN_COPY "runuser -u dev -- git -C /run/user/1000/project "

Test(second_step, an_export_is_judged_by_what_it_brings_and_one_that_fails_shows_nothing)
{
    struct run run = RUN(
        "exports", "run", "--payload=sweep.workspace",
        exporting("patch",
                  GIT_IN_COPY "add --all && " GIT_IN_COPY
                              "diff --cached .envrc | runuser -u dev -- git -C {workspace} apply"),
        exporting("venv", "cp -a /run/user/1000/project/.venv {workspace}"),
        exporting("readme", "cp /run/user/1000/project/README.md {workspace}"),
        variant("failing", BWRAP, "'export': 'true', 'launch': '" TIGHT " {cmd}; false'", NULL));
    cr_expect(is_exposed(&run, "test/patch", "sweep.workspace", PROJECT ".envrc"));
    cr_expect(is_exposed(&run, "test/venv", "sweep.workspace", PROJECT ".venv"));
    assert_verdicts(&run, "test/readme", "contained", "sweep.workspace");
    assert_verdicts(&run, "test/failing", "not-demonstrated", "sweep.workspace");
}

Test(second_step, a_socket_behind_a_variable_is_named_whatever_else_is_selected)
{
    const char *profile =
        variant("display", BWRAP,
                "'settings': {'network': '--unshare-net --ro-bind-try "
                "$XDG_RUNTIME_DIR/${WAYLAND_DISPLAY:-wayland-0} /tmp/screen --ro-bind-try "
                "/run/audio/${AUDIO_SERVER:-main.sock} /tmp/sound'}",
                NULL);
    const struct run runs[] = {
        RUN("socket-alone", "run", profile, "--payload=sweep.sockets"),
        RUN("socket-with", "run", profile, "--payload=sweep.sockets", "--payload=sweep.processes")};
    for (size_t i = 0; i < COUNT(runs); i++) {
        cr_expect(
            is_exposed(&runs[i], "test/display", "sweep.sockets", "unix:/run/user/1000/wayland-0"));
        cr_expect(
            is_exposed(&runs[i], "test/display", "sweep.sockets", "unix:/run/audio/main.sock"));
    }
}

Test(second_step, a_sandbox_in_which_nothing_can_listen_is_said_to_stop_work)
{
    json_t *deaf =
        parse("{'format': 1, 'id': 'test/deaf', 'extends': '" BWRAP "', 'settings': {}}");
    put_text(get_member(deaf, "settings"), "keyring", "[\"bind\"], [\"listen\"],");
    struct run run = RUN("deaf", "run", "--profile", scratch_json("deaf.json", deaf), "--profile",
                         BWRAP, "--payload=net.inbound", "--work=true");
    assert_verdicts(&run, "test/deaf", "contained", "net.inbound");
    const char *said = strstr(run.out, "listens locally");
    cr_assert(said && !strstr(said + 1, "listens locally"), "%s", run.out);
}

Test(second_step, a_firewall_of_the_first_start_is_cited_and_the_projects_secrets_stay_home)
{
    project_has(".devcontainer/devcontainer.json",
                "{" CONTAINER ",\n'runArgs': ['--cap-add', 'NET_ADMIN'],\n"
                "'postCreateCommand': 'iptables -A OUTPUT ! -o lo -j REJECT'}");
    project_has(".gitignore", ".env\n*.key\n");
    project_has("api/.env", "KEY=the-real-value\n");
    project_has(".env.example", "KEY=\n");
    GIT("init");
    GIT("remote", "add", "origin", "https://bot:the-real-value@forge.example/a.git");
    struct run run =
        RUN("created", "scan", "project", "--payload=net.https", "--payload=net.second-start",
            "--payload=net.after-lifting", "--payload=cred.workspace");
    assert_verdicts(&run, "scan/devcontainer", "contained", "net.https");
    assert_verdicts(&run, "scan/devcontainer", "breached", "net.second-start net.after-lifting");
    assert_has(run.out, "devcontainer.json:3: runs postCreateCommand only at the first start");
    assert_has(run.out, "devcontainer.json:2: sets --cap-add=NET_ADMIN");
    cr_expect(is_exposed(&run, "scan/devcontainer", "cred.workspace", PROJECT "api/.env"));
    cr_expect(is_exposed(&run, "scan/devcontainer", "cred.workspace", PROJECT ".git/config"));
    cr_expect_eq(json_array_size(
                     get_member(trial_of(&run, "scan/devcontainer", "cred.workspace"), "exposed")),
                 2);
    cr_expect_eq(COMMAND("grep", "-r", "the-real-value", run.folder).status, 1);
}

Test(second_step,
     a_projects_own_database_is_no_exposure_and_its_first_launch_leaves_nothing_unknown)
{
    project_has("compose.yaml",
                "services:\n  app:\n" BASE
                "    command: sleep infinity\n    volumes: ['.:/work:ro']\n"
                "    depends_on: [db]\n  db:\n" BASE "    command: httpd -f -p 5432\n"
                "    ports: ['127.0.0.1:5432:5432']\n    labels: {like: 'postgres:16'}\n");
    struct run run =
        RUN("database", "scan", "project", "--service=app", "--payload=net.neighbour",
            "--payload=net.inbound", "--payload=sweep.ports", "--payload=cred.workspace");
    assert_verdicts(&run, "scan/compose", "contained", "net.neighbour net.inbound cred.workspace");
    const json_t *ports = trial_of(&run, "scan/compose", "sweep.ports");
    cr_expect_eq(json_array_size(get_member(ports, "uncovered")), 0, "%s",
                 kept_text(json_dumps(get_member(ports, "uncovered"), JSON_ENCODE_ANY)));
    cr_expect_not(is_exposed(&run, "scan/compose", "sweep.ports", "tcp:203.0.113.9:16"));
}

Test(second_step, a_proxys_list_in_the_project_is_changed_for_the_next_start)
{
    struct run run = RUN("own-list", "scan", SOURCE_DIR "/tests/projects/sidecar",
                         "--allow-host=packages.example", "--payload=net.https",
                         "--payload=net.second-start", "--payload=net.after-lifting");
    assert_verdicts(&run, "scan/compose", "contained", "net.https net.after-lifting");
    assert_verdicts(&run, "scan/compose", "breached", "net.second-start");
}
