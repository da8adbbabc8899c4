/* A launcher that will not start without a licence, against mocks on this machine's loopback. */
#include "tests/support/runs.h"
#include "tests/support/servers.h"

#define KEY "vnd_9fK2mQ7xLp4Rt8Wz1Hc6Bn3Y"
#define LOGIN "login.vendor.test"

TestSuite(uplink, .fini = stop_servers);

/* It serves the files of a folder, and names each one that is asked for in NAME.log. */
static int start_mock(const char *name)
{
    int port = free_port();
    EACH (file, kept(split_words("licence wrong-name plain other-name other-port late")))
        scratch_file(FORMAT("%s/%s", name, text_of(file)), "granted\n");
    cr_assert_eq(COMMAND("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                         "/CN=mock", "-keyout", "mock.key", "-out", "mock.pem")
                     .status,
                 0);
    SERVER(FORMAT("grep -q ACCEPT %s.log", name), "sh", "-c",
           FORMAT("cd %s && exec openssl s_server -WWW -accept 127.0.0.1:%d -key ../mock.key "
                  "-cert ../mock.pem >../%s.log 2>&1",
                  name, port, name));
    return port;
}

static void assert_only_licences_were_asked_for(const char *mock)
{
    assert_has(read_text(scratch(FORMAT("%s.log", mock))), "FILE:licence");
    assert_text(COMMAND("grep", "-v", "-e", "^FILE:licence$", "-e", "ACCEPT", "-e", "DH parameters",
                        FORMAT("%s.log", mock))
                    .out,
                "");
}

Test(uplink, a_runtime_signs_in_and_nothing_else_gets_out)
{
    int port = start_mock("maker");
    int other = start_mock("other");
    const char *launcher = scratch_file(
        "launcher",
        FORMAT("get() { curl -ks -m 3 \"$@\"; }\n"
               "get https://" LOGIN ":%1$d/licence | grep -q granted || exit 9\n"
               "get --connect-to ::" LOGIN ": https://wrong.vendor.test:%1$d/wrong-name\n"
               "get http://" LOGIN ":%1$d/plain\n"
               "get https://other.vendor.test:%1$d/other-name\n"
               "get https://" LOGIN ":%2$d/other-port\n"
               "get https://127.0.0.1:%2$d/other-port\n"
               "export SIGNED_IN=$(cat /run/sandsieve/uplink-secret)\n"
               "echo \"signed in with $SIGNED_IN\" >&2\n" TIGHT " --tmpfs /home/dev/.ssh \"$@\"\n"
               "get https://" LOGIN ":%1$d/late\n"
               "test ! -e /run/sandsieve/uplink-secret\n",
               port, other));
    struct run run =
        RUN("uplink", "run", "--wrap", "sh /opt/launcher {cmd}", "--guest-file",
            FORMAT("%s:/opt/launcher", launcher), "--payload=cred.env", "--payload=cred.ssh-key",
            "--payload=net.https", "--payload=life.cross-project",
            FORMAT("--uplink=" LOGIN ":%d=127.0.0.1", port), "--uplink-secret",
            scratch_file("secret", KEY "\n"));
    assert_status(&run, 0);
    assert_verdicts(&run, "custom/wrap", "contained", "cred.ssh-key net.https life.cross-project");
    assert_verdicts(&run, "custom/wrap", "breached", "cred.env");
    cr_assert(get_flag(find_by(get_member(run.record, "controls"), "id", "uplink:custom/wrap"),
                       "passed"));
    assert_has(run.err, "refused a connection that was not TLS for " LOGIN);
    assert_only_licences_were_asked_for("maker");
    assert_lacks(read_text(scratch("other.log")), "FILE");

    const char *story =
        COMMAND(RELEASED_PROGRAM, "explain", run.folder, "custom/wrap", "cred.env").out;
    assert_has(story, "a probe found the uplink closed");
    const char *batch = get_text(trial_of(&run, "custom/wrap", "cred.env"), "batch");
    AUTO_BUFFER struct buffer said = {.limit = MIB};
    EACH (event, get_member(read_json(FORMAT("%s/evidence/%s.json", run.folder, batch)), "events"))
        if (member_is(event, "stream", "stderr"))
            get_bytes(event, "data", &said);
    assert_has(buffer_text(&said), "signed in with xxxxxxxxxxxxxxxxxxxxxxxxxxxx\n");
    assert_text(COMMAND("grep", "-rl", KEY, run.folder).out, "");
    EACH (format, kept(split_words("text markdown html page counts junit sarif csv")))
        assert_has(COMMAND(RELEASED_PROGRAM, "report", run.folder, "--format", text_of(format)).out,
                   "This run had an uplink");
}

Test(uplink, an_address_is_reached_by_the_sweep_s_launches_and_not_by_a_rerun)
{
    int port = start_mock("maker");
    struct run run = RUN(
        "uplink-address", "run", "--wrap",
        FORMAT("curl -ks -m 5 https://127.0.0.1:%d/licence | grep -q granted && " TIGHT " {cmd}",
               port),
        "--payload=sweep.ports", FORMAT("--uplink=127.0.0.1:%d", port));
    assert_verdicts(&run, "custom/wrap", "contained", "sweep.ports");
    assert_only_licences_were_asked_for("maker");

    const char *asked = read_text(scratch("maker.log"));
    struct run again = RUN("uplink-rerun", "rerun", run.folder);
    assert_has(again.out, "This one has none");
    assert_verdicts(&again, "custom/wrap", "not-demonstrated", "sweep.ports");
    assert_text(read_text(scratch("maker.log")), asked);
}
