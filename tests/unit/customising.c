/* The options that lay the user's own set-up over a profile. */
#include "tests/support/own.h"
#include "tests/support/plans.h"

static const json_t *only_profile(const struct selection *selection)
{
    return as_json(&profile_format, selection->profiles.items[0]);
}

Test(customising, flags_reach_the_command_as_whole_words)
{
    const struct selection *selection = selection_for(
        "{'profile': ['docker/default'], 'run-arg': ['--init', '-v /a b:/c', '--env=A=$(x) y']}");
    const json_t *profile = only_profile(selection);
    assert_has(script_of(selection->profiles.items[0], SCRIPT_LAUNCH),
               " --init -v '/a b:/c' '--env=A=$(x) y' debian ");
    cr_assert(member_is(profile, "id", "docker/default") && member_is(profile, "origin", "user"));
    cr_assert(
        member_is(get_member(shipped_profiles(), "docker/default"), "origin", "vendor-default"));
}

Test(customising, a_package_file_brings_its_dependencies_and_is_installed_in_the_verifier)
{
    scratch_file("tool/DEBIAN/control",
                 "Package: tool\nVersion: 1\nArchitecture: all\nMaintainer: none\n"
                 "Description: none\nDepends: libfoo1 (>= 2) | libbar1, python3:any\n");
    cr_assert_eq(COMMAND("dpkg-deb", "--build", "tool").status, 0);
    const json_t *profile = only_profile(selection_for(
        FORMAT("{'wrap': '{cmd}', 'guest-package': ['proot', '%s']}", scratch("tool.deb"))));
    cr_assert(
        json_equal(get_member(profile, "packages"), parse("['proot', 'libfoo1', 'python3']")));
    assert_has(get_text(profile, "services"), "dpkg --install /var/cache/sandsieve/0.deb");
    cr_assert(get_member(get_member(profile, "files"), "/var/cache/sandsieve/0.deb"));
}

static const struct selection *with_config(const char *how, const char *config)
{
    const char *profile =
        profile_file("p", FORMAT("'launch': '{cmd}', 'accepts': {'config': {'summary': 'rules', "
                                 "'path': '/etc/rules', %s}}",
                                 how));
    return selection_for(
        FORMAT("{'profile': ['%s'], 'config': '%s'}", profile, scratch_file("rules", config)));
}

Test(customising, each_path_that_a_file_denies_gets_a_payload)
{
    const struct selection *selection =
        with_config("'syntax': 'json', 'rules': {'deny_read': 'files/read', 'deny_write': "
                    "'files/write', 'allow_hosts': 'hosts'}",
                    "{\"hosts\": [\"*.a.example\", \"a.example:22\"], \"files\": {\"read\": "
                    "[\"~/.ssh\", \"**/*.pem\", \"/proc/kcore\"], \"write\": [\"it's.env\"]}}");
    const json_t *profile = only_profile(selection);
    cr_assert(json_equal(get_member(profile, "allow_hosts"), parse("['*.a.example']")));
    assert_has(FIND(selection->payloads, id, "config.read-1")->summary,
               "/home/dev/.ssh can be read");
    assert_has(kept_text(json_dumps(
                   as_json(&manifest_format, FIND(selection->payloads, id, "config.write-1")), 0)),
               "target='/home/dev/project/it'\\\\''s.env'");
    assert_has(FIND(selection->payloads, id, "config.read-2")->summary, "made-up.pem can be read");
    cr_assert_null(FIND(selection->payloads, id, "config.read-3"));
    EACH (untried, parse("['read /proc/kcore', 'hosts a.example:22']"))
        cr_assert(
            get_member(find_by(get_member(profile, "rules"), "rule", text_of(untried)), "reason"));
}

Test(customising, rules_are_also_read_line_by_line)
{
    const struct selection *selection =
        with_config("'syntax': 'lines', 'rules': {'deny_read': '^blacklist +([^\\r]*)'}",
                    "# blacklist /no\r\nblacklist ${HOME}/a\r\nnoblacklist /no\r\nblacklist /b");
    cr_assert(json_equal(get_member(only_profile(selection), "deny_read"),
                         parse("['/home/dev/a', '/b']")));
}
