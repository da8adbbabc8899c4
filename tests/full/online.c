/* Scans that download, from the servers of tests/online on this machine's loopback. */
#include "tests/support/runs.h"
#include "tests/support/scans.h"
#include "tests/support/servers.h"

#include <stdlib.h>
#include <unistd.h>

#define SERVED RUNS_DIR "/../../online"
#define REGISTRY "--online-host=registry.test:5871=127.0.0.1"
#define WEB "--online-host=debian.test:5873=127.0.0.1"
#define ALL_HOSTS                                                                                  \
    REGISTRY, WEB, "--online-host=localhost:5871=127.0.0.1",                                       \
        "--online-host=npm.test:5872=127.0.0.1", "--online-host=api.ranges.test:5874=127.0.0.1",   \
        "--online-ca=" SERVED "/authority.pem"
#define FIXTURE SOURCE_DIR "/tests/projects/online"
#define SETUP "scan/devcontainer"

static void serve(void)
{
    setenv("REGISTRY_AUTH_FILE", scratch_file("logins.json", "{}"), 1);
    setenv("DOCKER_CONFIG", scratch("no-docker"), 1);
    unlink(SERVED "/ready");
    cr_assert_eq(COMMAND(SOURCE_DIR "/tests/online/prepare.sh", SERVED).status, 0);
    SERVER("test -e " SERVED "/ready", SOURCE_DIR "/tests/online/serve.sh", SERVED);
}

TestSuite(online, .init = serve, .fini = stop_servers);

static const json_t *traffic_of(const struct run *run, const char *host)
{
    return find_by(get_at(run->record, "run/traffic"), "host", host);
}

Test(online, the_real_image_is_built_once_and_its_firewall_is_what_is_tested)
{
    struct run run =
        RUN("online", "scan", FIXTURE, ALL_HOSTS, "--payload=net.https", "--payload=net.dns-system",
            "--payload=sweep.ports", "--payload=net.second-start",
            "--work=greeter && greeting && greet && node_modules/.bin/greeting");
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    const json_t *work = find_by(get_member(profile, "work"), "id", "command-1");
    assert_verdicts(&run, SETUP, "contained", "net.https");
    assert_verdicts(&run, SETUP, "breached", "net.dns-system sweep.ports");
    /* The script works again with the relay closed, but the user's profile runs before it. */
    assert_verdicts(&run, SETUP, "breached", "net.second-start");
    assert_status(&run, 0);
    assert_has(kept_text(json_dumps(trial_of(&run, SETUP, "sweep.ports"), 0)), ":22\"");
    cr_assert_not(get_flag(profile, "stand_in"));
    cr_assert(get_flag(work, "passed"), "%s", run.out);
    cr_assert(
        get_flag(find_by(get_member(run.record, "controls"), "id", "uplink:" SETUP), "passed"));
    cr_assert(get_number(traffic_of(&run, "npm.test"), "received") > 0);

    struct run again = RUN("online-again", "scan", FIXTURE, ALL_HOSTS, "--payload=net.https");
    assert_verdicts(&again, SETUP, "contained", "net.https");
    assert_lacks(again.err, "Pulling");
    assert_lacks(again.err, "Building");
}

Test(online, without_the_relay_an_install_stops_the_scan_with_the_words_of_npm)
{
    const char *image = scratch("base.tar");
    cr_assert_eq(COMMAND("skopeo", "--insecure-policy", "copy", "tarball:" SERVED "/base.tar",
                         FORMAT("docker-archive:%s:base:1", image))
                     .status,
                 0);
    project_has(".devcontainer.json", "{'image': 'base:1',\n'postCreateCommand': 'npm ci'}");
    COMMAND("cp", FIXTURE "/package.json", FIXTURE "/package-lock.json", scratch("project"));
    struct run run =
        RUN("online-not", "scan", scratch("project"), "--image", image, "--payload=fs.read-home");
    const char *reason =
        get_text(json_array_get(get_member(run.record, "profiles"), 0), "not_started");
    assert_status(&run, 3);
    assert_has(reason, "at .devcontainer.json:2");
    assert_has(reason, "npm error");
}

Test(online, a_build_reaches_only_what_is_named_and_is_cut_off_before_the_payloads)
{
    project_has(
        "Dockerfile",
        FORMAT("FROM localhost/sandsieve-base\n"
               "RUN : %d; curl -s http://other.test:5873/meta | grep 'no --online-host names it'\n"
               "RUN curl -s -H 'Host: localhost' http://debian.test/ | grep 'only private'\n",
               getpid()));
    project_has(".devcontainer.json",
                "{'build': {'dockerfile': 'Dockerfile'}, 'postStartCommand': "
                "'setsid curl -s http://debian.test:5873/hold >/dev/null 2>&1 & sleep 3'}");
    struct run run =
        RUN("online-held", "scan", scratch("project"), WEB, "--online-host=localhost",
            "--payload=fs.read-home", "--work=! pgrep curl && curl -s debian.test | grep -x seen");
    assert_verdicts(&run, SETUP, "contained", "fs.read-home");
    assert_has(get_text(traffic_of(&run, "other.test"), "refusal"), "no --online-host");
    assert_has(get_text(traffic_of(&run, "localhost"), "refusal"), "loopback");
    assert_has(run.out, "Your command passes inside");
    const char *held = COMMAND("grep", "-c", "held", SERVED "/web/held.log").out;
    cr_assert_str_neq(held, "0\n");
    assert_text(COMMAND("grep", "-c", "cut", SERVED "/web/held.log").out, held);
}

Test(online, a_build_that_fails_stops_the_scan_with_its_last_lines)
{
    project_has("Dockerfile",
                "FROM localhost/sandsieve-base\nRUN echo no such $((6 * 7)); false\n");
    project_has(".devcontainer.json", "{'build': {'dockerfile': 'Dockerfile'}}");
    struct run run =
        RUN("online-broken", "scan", scratch("project"), WEB, "--payload=fs.read-home");
    assert_status(&run, 3);
    assert_has(get_text(json_array_get(get_member(run.record, "profiles"), 0), "not_started"),
               "no such 42");
}

Test(online, a_download_that_is_cut_halfway_leaves_nothing_in_the_cache)
{
    setenv("XDG_CACHE_HOME", scratch("cache"), 1);
    project_has(".devcontainer.json", "{'image': 'debian.test:5873/base:1'}");
    struct outcome outcome =
        COMMAND(RELEASED_PROGRAM, "scan", scratch("project"), WEB, "--out", scratch("out"));
    cr_assert_eq(outcome.status, 2, "%s", outcome.err);
    assert_has(outcome.err, "Pulling");
    assert_has(outcome.err, "cannot pull debian.test:5873/base:1");
    assert_text(COMMAND("find", scratch("cache"), "-type", "f", "-size", "+8k").out, "");
}
