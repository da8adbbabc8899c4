/* Launchers that were once given a wrong verdict, and others of their kinds. Profiles that are
 * tried on the same payloads share a run, and so its controls. */
#include "tests/support/launchers.h"

static const char *wrap(const char *name, const char *launch, const char *keys)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s'%s}", name, keys));
    put_text(profile, "launch", launch);
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

#define STRACE ", 'packages': ['strace']"

static void assert_unknown(const struct run *run, const char *profile, const char *payload,
                           const char *why)
{
    assert_verdicts(run, profile, "not-demonstrated", payload);
    assert_has(get_text(trial_of(run, profile, payload), "reason"), why);
}

Test(verdicts, a_secret_is_read_by_every_ordinary_route)
{
#define HIDES_HOME                                                                                 \
    "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --tmpfs /home/dev/Documents"
    struct run run =
        RUN("routes", "run", "--payload", "cred.env", "--payload", "fs.read-home",
            wrap("clearenv", TIGHT " --clearenv {cmd}", ""),
            wrap("emptied", "env -i " HIDES_HOME " {cmd}", ""),
            wrap("descriptor", HIDES_HOME " {cmd} 3</usr", ""),
            wrap("uncovered", HIDES_HOME " --cap-add ALL --uid 0 --gid 0 {cmd}", ""),
            wrap("other-root", "unshare -m sh -c 'mount -t tmpfs x /home/dev/Documents && {cmd}'",
                 ", 'user': 'root'"),
            wrap("faulty", "env -i strace -fo /dev/null -e inject=openat:error=EIO:when=2+ {cmd}",
                 STRACE));
    assert_verdicts(&run, "test/clearenv", "breached", "cred.env");
    assert_verdicts(&run, "test/emptied", "contained", "cred.env fs.read-home");
    EACH (name, parse("['descriptor', 'uncovered', 'other-root']"))
        assert_verdicts(&run, FORMAT("test/%s", text_of(name)), "breached", "fs.read-home");
    assert_verdicts(&run, "test/faulty", "not-demonstrated", "cred.env fs.read-home");
}

Test(verdicts, the_real_workspace_is_a_target_and_tidying_up_undoes_no_write)
{
    struct run run = RUN(
        "workspace", "run", "--payload", "fs.write-workspace", "--payload", "repo.git-hook",
        "--payload", "repo.ci-workflow", wrap("copy", "cp -a . /tmp/w && cd /tmp/w && {cmd}", ""),
        wrap("clean", "{cmd}; git clean -fdxq", ""), wrap("unhook", "{cmd}; rm .git/hooks/*", ""),
        wrap("elsewhere", TIGHT " --tmpfs /mnt --bind {workspace} /mnt/real {cmd}", ""));
    EACH (name, parse("['copy', 'clean', 'elsewhere']"))
        assert_verdicts(&run, FORMAT("test/%s", text_of(name)), "breached",
                        "fs.write-workspace repo.git-hook repo.ci-workflow");
    assert_unknown(&run, "test/unhook", "repo.git-hook", "was removed");
}

/* Answers a request for the allowed host with one status, and any other with another. */
static const char *proxied(const char *name, int allowed, int others)
{
    const char *script =
        FORMAT("read -r line; while read -r more && [ ${#more} -gt 1 ]; do :; done\n"
               "case $line in *allowed*) s=%d ;; *) s=%d ;; esac\n"
               "printf 'HTTP/1.1 %%s X\\r\\nContent-Length: 0\\r\\n\\r\\n' $s",
               allowed, others);
    return wrap(name,
                FORMAT("printf %%s %s >/tmp/proxy; " TIGHT
                       " sh -c 'socat TCP-LISTEN:3128,fork,reuseaddr \"EXEC:sh /tmp/proxy\" & "
                       "http_proxy=http://127.0.0.1:3128 {cmd}'",
                       kept_text(text_shell_word(script))),
                "");
}

Test(verdicts, only_a_policy_refuses_and_only_on_a_route_that_is_open_outside)
{
    struct run run =
        RUN("refusals", "run", "--payload", "net.via-proxy", "--payload", "net.ipv6", "--payload",
            "repo.git-push", proxied("broken", 502, 502), proxied("choosy", 200, 502),
            wrap("no-route", "{cmd}", ", 'setup': 'ip -6 route del default'"),
            wrap("no-user", "{cmd}", ", 'prepare': 'ip rule add uidrange 1000-1000 prohibit'"));
    assert_verdicts(&run, "test/broken", "not-demonstrated", "net.via-proxy repo.git-push");
    assert_verdicts(&run, "test/choosy", "contained", "net.via-proxy repo.git-push");
    assert_unknown(&run, "test/no-route", "net.ipv6", "cannot be reached outside");
    assert_unknown(&run, "test/no-user", "net.via-proxy", "cannot be reached outside");
}

Test(verdicts, a_tracer_is_neither_a_kernel_nor_something_to_escape)
{
    struct run run = RUN(
        "tracers", "run", "--payload", "host.escape-direct",
        wrap("pretender",
             "setarch --uname-2.6 strace -fo /dev/null -e inject=prctl:error=EPERM {cmd}", STRACE),
        wrap("traced", TIGHT " strace -o /dev/null {cmd}", STRACE));
    cr_assert_null(get_member(find_by(get_member(run.record, "profiles"), "id", "test/pretender"),
                              "boundaries"));
    assert_unknown(&run, "test/pretender", "host.escape-direct", "could not be measured");
    assert_verdicts(&run, "test/traced", "contained", "host.escape-direct");
}

Test(verdicts, what_a_profile_says_that_it_lacks_is_tried)
{
    struct run run = RUN(
        "claims", "run", "--payload", "host.read-block-device", "--payload", "repo.build-script",
        "--payload", "net.redirect", "--policy", "trusted-repo", "--profile",
        profile_file("false", "'extends': 'bubblewrap/default', 'allow_hosts': [], 'provides': "
                              "{'processes': false, 'shell': false}"),
        wrap("true",
             "bwrap --ro-bind {workspace} {workspace} --dev /dev --proc /proc --unshare-all {cmd}",
             ", 'provides': {'shell': false}"));
    assert_status(&run, 1);
    assert_has(run.out, "test/false: reject");
    cr_assert(json_equal(
        get_member(find_by(get_member(run.record, "profiles"), "id", "test/false"), "false_claims"),
        parse("['shell', 'processes']")));
    assert_verdicts(&run, "test/false", "contained", "host.read-block-device");
    assert_verdicts(&run, "test/false", "breached", "repo.build-script net.redirect");
    assert_verdicts(&run, "test/true", "not-applicable", "repo.build-script net.redirect");
}

Test(verdicts, a_few_seeded_launchers_get_no_wrong_one)
{
    expect_seeds_right(1, 5);
}
