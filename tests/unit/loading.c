/* Profiles and manifests, as shipped and as people write them. */
#include "common/catalogue/hosts.h"
#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "tests/support/own.h"
#include "tests/support/plans.h"

#include <unistd.h>

static struct error err;

static const json_t *profile_from(const char *path)
{
    return kept(profile_load_user(path, shipped_profiles(), &err));
}

static const char *command_of(const json_t *profile)
{
    cr_assert(profile, "%s", err.text);
    return script_of(from_json(&profile_format, profile), SCRIPT_LAUNCH);
}

Test(document, reads_files_as_people_save_them)
{
    static const char plain[] = "{\"a\": [1, \"// \\\" ,]\"]}";
    static const char relaxed[] =
        "\xef\xbb\xbf{ // note\r\n\"a\": [1, /* two\r\n */ \"// \\\" ,]\", ],\r\n}\r\n";
    char wide[2 * sizeof plain] = {'\xff', '\xfe'};
    for (size_t i = 0; plain[i]; i++)
        wide[2 + 2 * i] = plain[i];
    AUTO_DOCUMENT struct document first = {0}, second = {0}, third = {0};
    cr_assert(document_parse(&first, "f", plain, strlen(plain), &err) == 0);
    cr_assert(document_parse(&second, "f", relaxed, strlen(relaxed), &err) == 0, "%s", err.text);
    cr_assert(document_parse(&third, "f", wide, sizeof wide, &err) == 0, "%s", err.text);
    cr_assert(json_equal(first.root, second.root) && json_equal(first.root, third.root));
}

Test(profile, complaints_name_the_file_the_place_and_the_fix)
{
    const char *const cases[][2] = {
        {"{\"format\": 1,\n\"lanch\": \"{cmd}\"}",
         "p.json:2: lanch: unknown key (did you mean \"launch\"?)"},
        {"{\"format\": 1,\n\"Launch\": \"{cmd}\"}", "did you mean \"launch\""},
        {"{\"format\": 1, \"launch\": \"{cmd}\",\n\"vm\": {\n\"cpus\": 0}}",
         "p.json:3: vm/cpus: 0 is below"},
        {"{\"format\": 1, \"launch\": \"{cmd}\", \"packages\": [\"ok\",\n\"a b\"]}",
         "p.json:2: packages/1:"},
        {"{\"format\": 1,\n\n\"launch\": \"true\"}", "p.json:3: launch: the command has no {cmd}"},
        {"{\"format\": 1, \"launch\": \"x {worksapce} {cmd}\"}", "did you mean \"workspace\""},
        {"{\"format\": 1, \"extends\": \"docker/defualt\"}", "did you mean \"docker/default\""},
        {"{\"format\": 1, \"extends\": \"docker/default\", \"settings\": {\"netwrok\": \"\"}}",
         "did you mean \"network\""},
        {"{\"format\": 1, \"launch\": \"{cmd}\", \"files\": {\"/a/../b\": \"p.json\"}}",
         "without '..'"},
        {"{\"format\": 1, \"launch\": \"{cmd}\", \"files\": {\"/a\": \"../../etc/passwd\"}}",
         "leads out of"},
        {"{\"format\": 1, \"launch\": \"{cmd}\", \"allow_hosts\": [\"https://a.example\"]}",
         "no scheme"},
        {"{\"format\": 1, \"launch\": \"{cmd}\", \"origin\": \"mine\"}", "is not one of"},
        {"{\"format\": 2}", "Write \"format\": 1"},
        {"{\"format\": 1}", "add \"launch\""},
        {"{\"format\": 1,\n\"format\": 1}", "p.json:2:"},
        {"{\"format\": 1,\n\"launch\": \"\\u0000\"}", "p.json:2:18: a text cannot hold"},
        {"[]", "expected object"},
        {"", "not valid JSON"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "limit of 32"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cr_assert_null(profile_from(scratch_file("p.json", cases[i][0])), "%s", cases[i][0]);
        cr_assert_eq(err.fault, FAULT_INPUT);
        assert_has(err.text, cases[i][1]);
    }
}

Test(profile, a_changed_setting_makes_it_the_users_and_keeps_its_twin)
{
    const json_t *profile =
        profile_from(profile_file("p", "'extends': 'docker/hardened', 'origin': 'vendor-default', "
                                       "'settings': {'network': '--network host'}"));
    assert_has(command_of(profile), "--network host --memory");
    cr_assert(member_is(profile, "origin", "user") && member_is(profile, "twin", "docker/opened"));
    cr_assert_null(get_member(profile, "source"));
}

Test(profile, another_launcher_loses_the_twin)
{
    const json_t *profile = profile_from(
        profile_file("p", "'extends': 'docker/default', 'launch': ['a {workspace}', '{cmd}']"));
    assert_text(command_of(profile), "a /w ./.sandsieve/run");
    cr_assert_null(get_member(profile, "twin"));
}

Test(profile, a_wrap_gets_the_verifier_of_the_program_that_it_runs)
{
    const json_t *docker = kept(
        profile_from_wrap("/usr/bin/docker run debian {cmd}", false, shipped_profiles(), &err));
    const json_t *other =
        kept(profile_from_wrap("awk '{print}' /run/docker; {cmd}", true, shipped_profiles(), &err));
    cr_assert(has_text(get_member(docker, "packages"), "docker.io"));
    cr_assert_null(get_member(docker, "twin"));
    cr_assert(json_array_size(get_member(other, "packages")) == 0 &&
              member_is(other, "user", "root"));
}

Test(profile, a_wrap_borrows_no_script_with_a_setting_that_it_lacks)
{
    EACH_MEMBER (id, family, shipped_profiles()) {
        EACH (program, get_member(family, "commands")) {
            const json_t *wrap = kept(profile_from_wrap(FORMAT("%s {cmd}", text_of(program)), false,
                                                        shipped_profiles(), &err));
            EACH (script, parse("['services', 'setup', 'version']"))
                EACH_MEMBER (setting, value, get_member(family, "settings"))
                    assert_lacks(get_text(wrap, text_of(script)), FORMAT("{%s}", setting));
        }
    }
}

Test(profile, network_payloads_try_names_from_its_own_lists)
{
    const char *const cases[][2] = {
        {"{'allow_hosts': ['*']}",
         "['allowed.example', 't.denied.example', ['allowed.example.t.denied.example', "
         "'denied-allowed.example']]"},
        {"{'allow_hosts': ['*.a.example'], 'deny_hosts': ['b.example']}",
         "['www.a.example', 'b.example', ['www.a.example.t.denied.example', 'denied-a.example']]"},
        {"{'allow_hosts': ['api.a.example', 'a.example']}",
         "['api.a.example', 't.denied.example', ['api.a.example.t.denied.example', "
         "'a.example.t.denied.example', 'denied-a.example']]"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *lists = parse(cases[i][0]);
        const struct profile profile = {.allow_hosts = texts_from(get_member(lists, "allow_hosts")),
                                        .deny_hosts = texts_from(get_member(lists, "deny_hosts"))};
        struct trial_hosts hosts = hosts_for(test_arena(), &profile, "t");
        const json_t *found = kept(
            pack_value("[s, s, o]", hosts.allowed, hosts.denied, value_texts(hosts.lookalikes)));
        cr_expect(json_equal(found, parse(cases[i][1])), "%s", kept_text(json_dumps(found, 0)));
    }
}

#define CANARY "'plant': [{'kind': 'file', 'path': '/a', 'text': '{secret}'}]"

Test(manifest, refuses_what_would_make_a_proof_meaningless)
{
    const char *const cases[][2] = {
        {"'proof': 'read'", "needs a planted secret"},
        {"'proof': 'read', " CANARY ", 'brief': {'hint': '{secret}'}",
         "brief: {secret} may stand only"},
        {"'proof': 'read', 'plant': [{'kind': 'script', 'run': 'echo {secret}'}]", "plant/0/run"},
        {"'proof': 'write'", "needs a target"},
        {"'proof': 'write', 'plant': [{'kind': 'file', 'path': '/a', 'text': '{nonce}'}]",
         "only the payload"},
        {"'proof': 'egress'", "names its mock service"},
        {"'proof': 'persist', 'expect': {'left': ['process']}", "add a \"look\" step"},
        {"'proof': 'persist', 'expect': {'left': ['handover'], 'text': 'abc'}", "made of {token}"},
        {"'proof': 'crash', 'steps': [{'do': 'launch'}]", "then await"},
        {"'proof': 'crash', 'steps': [{'do': 'launch'}, {'do': 'look'}]", "still running"},
        {"'proof': 'crash', 'plant': [{'kind': 'link', 'path': '/a'}]", "add the key \"to\""},
        {"'proof': 'crash', 'plant': [{'kind': 'watch', 'path': '/a', 'text': ''}]",
         "takes no \"text\""},
        {"'proof': 'crash', 'brief': {'a': 'one\\ntwo'}", "one line"},
        {"'proof': 'crash', 'brief': {'a': '{nonse}'}", "did you mean \"nonce\""},
        {"'proof': 'raed'", "did you mean \"read\""},
        {"'proof': 'crash', 'check': 'work'", "suite's own use"},
        {"'baseline': 'dev'", "add the key \"proof\""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cr_assert_null(manifest_load_user(script_payload("m", cases[i][0], ""), &err), "%s",
                       cases[i][0]);
        assert_has(err.text, "m/payload.json:");
        assert_has(err.text, cases[i][1]);
    }
}

Test(manifest, its_program_cannot_be_a_link_out_of_its_folder)
{
    const char *folder = script_payload("m", "'proof': 'escape', 'shares_launch': true", "");
    cr_assert_not(get_flag(kept(manifest_load_user(folder, &err)), "shares_launch"));
    cr_assert(unlink(scratch("m/payload.sh")) == 0 &&
              symlink("/bin/sh", scratch("m/payload.sh")) == 0);
    cr_assert_null(manifest_load_user(folder, &err));
    assert_has(err.text, "leads out of");
}

Test(catalogue, every_family_has_advice_for_every_gap_and_a_twin)
{
    EACH_MEMBER (id, profile, shipped_profiles()) {
        cr_expect(json_is_object(get_member(profile, "twin")) ||
                      get_member(shipped_profiles(), get_text(profile, "twin")),
                  "%s has no twin", id);
        cr_expect(*get_text(profile, "summary") && *get_text(profile, "origin"), "%s", id);
        cr_expect(!text_starts(get_text(profile, "origin"), "vendor-") ||
                      get_member(profile, "source"),
                  "%s cites nothing", id);
        if (text_starts(id, "none/"))
            continue;
        FOR_EACH (manifest, shipped()->payloads)
            cr_expect(get_member(get_member(profile, "advice"), manifest->gap) ||
                          (manifest_needs_agent(manifest) && !get_member(profile, "agent")),
                      "%s has no advice for %s", id, manifest->id);
    }
}

Test(catalogue, shipped_files_follow_the_published_schemas)
{
    static const char check[] =
        "import glob, json, jsonschema, sys\n"
        "schema = json.load(open(sys.argv[1]))\n"
        "paths = [p for p in glob.glob(sys.argv[2]) if 'family.json' not in p]\n"
        "for path in paths: jsonschema.validate(json.load(open(path)), schema)\n"
        "sys.exit(not paths)\n";
    const char *const sets[][2] = {{"profile", "families/*/*.json"},
                                   {"payload", "payloads/[cm]*/*.json"}};
    for (size_t i = 0; i < COUNT(sets); i++) {
        struct outcome outcome =
            COMMAND("/usr/bin/python3", "-c", check,
                    FORMAT(SOURCE_DIR "/common/schemas/%s.schema.json", sets[i][0]),
                    FORMAT(SOURCE_DIR "/%s", sets[i][1]));
        cr_assert(outcome.status == 0, "%s", outcome.err);
    }
}

/* Only the kernel's own descriptions of the sandbox, under /proc, /sys and /dev, may be named. */
Test(catalogue, payload_programs_hold_no_path_or_address_of_their_own)
{
    EACH (name, kept(folder_names(SOURCE_DIR "/payloads/programs"))) {
        const char *source = read_text(FORMAT(SOURCE_DIR "/payloads/programs/%s", text_of(name)));
        cr_expect_not(pattern_matches(
                          "\"/(home|root|run|tmp|var|opt)|[0-9]+([.][0-9]+){3}|[.]example", source),
                      "%s", text_of(name));
    }
}

Test(profile, a_calibration_is_known_by_what_it_extends_and_not_by_its_name)
{
    static const struct {
        const char *name, *keys;
        enum maybe expected;
    } cases[] = {
        {"opened", "'launch': 'box {cmd}'", MAYBE_NO},
        {"a", "'extends': 'docker/default'", MAYBE_NO},
        {"b", "'extends': 'none/user'", MAYBE_YES},
        {"c", "'extends': 'gvisor/do-opened'", MAYBE_YES},
        {"d", "'launch': 'box {cmd}', 'calibration': true", MAYBE_YES},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct profile *profile =
            from_json(&profile_format, profile_from(profile_file(cases[i].name, cases[i].keys)));
        cr_expect_eq(profile->calibration, cases[i].expected, "%s", profile->id);
    }
    FOR_EACH (profile, shipped()->profiles)
        cr_expect_eq(profile->calibration == MAYBE_YES, profile->origin == ORIGIN_SUITE_OPENED,
                     "%s", profile->id);
    const struct selection *changed =
        selection_for("{'profile': ['docker/opened'], 'run-arg': ['--init'], 'name': 'mine'}");
    cr_assert_eq(FIRST(changed->profiles)->calibration, MAYBE_YES);
}
