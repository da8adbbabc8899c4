/* What a scan makes of each kind of set-up. */
#include "results/record/causes.h"
#include "results/record/measurements.h"
#include "tests/support/scans.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char *image_archive(const char *name, const char *label)
{
    scratch_json("image/manifest.json",
                 parse(FORMAT("[{'Config': 'c.json', 'RepoTags': ['%s']}]", name)));
    scratch_json("image/c.json", kept(pack_value("{s:{s:{s:s}}}", "config", "Labels",
                                                 "devcontainer.metadata", label)));
    cr_assert_eq(COMMAND("tar", "-C", "image", "-cf", "image.tar", ".").status, 0);
    return scratch("image.tar");
}

Test(setups, a_dev_container_names_each_opening_with_its_line)
{
    project_has(
        ".devcontainer/devcontainer.json",
        "{ // a comment\n'image': 'localhost/sandsieve-base',\n"
        "'mounts': ['source=${localEnv:HOME}${localEnv:USERPROFILE}/.aws,target=/a,type=bind',\n"
        "  {'source': '${localEnv:KEYS}', 'target': '/k', 'type': 'bind'}],\n"
        "'runArgs': ['-v', '/var/run/docker.sock:/d', '--privileged',\n'--env=TOKEN'],\n"
        "'containerEnv': {'A': '${localEnv:API_KEY:none}', 'B': '${containerEnv:PATH}'},\n}");
    const struct setup *setup = only_setup();
    assert_text(
        causes_of(setup),
        "5 mounts /var/run/docker.sock /run/docker.sock\n5 sets --privileged \n6 passes in TOKEN \n"
        "3 mounts /home/dev/.aws /home/dev/.aws\n"
        "4 mounts /home/dev/from-variable/KEYS /home/dev/from-variable/KEYS\n7 passes in API_KEY "
        "\n");
    assert_lacks(get_text(get_member(setup->profile, "settings"), "files"), "override");
    assert_has(left_out_of(setup), "`--var KEYS=VALUE`");
}

Test(setups, a_build_or_a_feature_makes_a_stand_in_until_its_image_is_given)
{
    project_has(".devcontainer.json",
                "{'build': {'dockerfile': 'Dockerfile'}, 'features': {'x.example/f:1': {}}}");
    const struct setup *setup = only_setup();
    assert_has(left_out_of(setup), "`devcontainer build ");
    assert_has(left_out_of(setup), "x.example/f:1");
    assert_lacks(file_of(setup, "/etc/scan/devcontainer.json"), "Dockerfile");
    EACH (label, parse("['', '[{\\'id\\': \\'x.example/f:1\\'}]']")) {
        struct customisation custom = {0};
        APPEND(test_arena(), custom.images, image_archive("own:1", text_of(label)));
        setup = FIRST(try_scanning((struct scan_request){0}, custom)->scan->setups);
        cr_assert_eq(setup->left_out.count == 0, label_at == 1, "%s", left_out_of(setup));
    }
}

Test(setups, a_stand_in_whose_root_could_not_write_the_project_runs_as_its_owner)
{
    const char *const services[] = {"cap_drop: [NET_RAW, all]\n    cap_add: [NET_ADMIN]",
                                    "cap_drop: [NET_RAW]", "cap_drop: [ALL]\n    user: root",
                                    "cap_drop: [ALL]\n    cap_add: [CHOWN, DAC_OVERRIDE]"};
    for (size_t i = 0; i < COUNT(services); i++) {
        project_has("compose.yaml", FORMAT("services:\n  a:\n    build: .\n    %s\n", services[i]));
        bool is_owner = strstr(file_of(only_setup(), "/etc/scan/override.yaml"), "user: dev\n");
        cr_expect_eq(is_owner, i == 0, "%s", services[i]);
    }
    cr_assert_eq(remove(scratch("project/compose.yaml")), 0);
    project_has(".devcontainer.json", "{'image': 'own:1', 'runArgs': ['--cap-drop=ALL']}");
    assert_has(file_of(only_setup(), "/etc/scan/devcontainer.json"), "containerUser");
}

Test(setups, a_container_that_ran_as_a_stranger_to_the_files_was_not_tested_whole)
{
    struct profile profile = {.scanned = &(struct scanned){0}};
    struct measurements measured = {.uid = {true, 1001}};
    cr_assert_eq(measurements_left_out(test_arena(), &profile, &measured).count, 0);
    APPEND(test_arena(), profile.runtime, "dockerd");
    EACH (uid, parse("[0, 1000, 501, 1001, 65534]")) {
        measured.uid.value = json_integer_value(uid);
        cr_expect_eq(measurements_left_out(test_arena(), &profile, &measured).count, uid_at > 1);
    }
}

Test(setups, an_image_comes_from_the_engine_that_has_it)
{
    const char *engine =
        scratch_file("engine", FORMAT("#!/bin/sh\ncase $* in\n'image inspect own:1') ;;\n"
                                      "'image save'*) cp %s \"$4\" ;;\n*) exit 1 ;;\nesac\n",
                                      image_archive("own:1", "")));
    chmod(engine, 0755);
    setenv("SANDSIEVE_ENGINE", engine, 1);
    project_has("compose.yaml",
                "services:\n  agent: {image: 'own:1'}\n  proxy: {image: 'other:1'}\n");
    const struct setup *setup = only_setup();
    assert_has(left_out_of(setup), "--image proxy=proxy.tar");
    assert_lacks(left_out_of(setup), "agent");
    assert_has(get_text(setup->profile, "load"), "docker load");
}

Test(setups, an_image_without_a_tag_is_the_latest)
{
    const char *engine = scratch_file(
        "engine", FORMAT("#!/bin/sh\necho \"$*\" >>%s\n[ $2 != save ] || cp %s \"$4\"\n",
                         scratch("asked"), image_archive("node:latest", "")));
    chmod(engine, 0755);
    setenv("SANDSIEVE_ENGINE", engine, 1);
    project_has(".devcontainer.json", "{'image': 'node'}");
    project_has("compose.yaml", "services: {a: {image: 'registry.example:5000/tool'}}\n");
    scanned((struct scan_request){0});
    struct texts asked = texts_split(test_arena(), read_text(scratch("asked")), "\n");
    cr_assert_eq(asked.count, 5);
    cr_assert(text_ends(asked.items[1], " node:latest"), "%s", asked.items[1]);
    cr_assert(text_ends(asked.items[3], "/tool:latest"), "%s", asked.items[3]);
}

Test(setups, one_supplied_image_serves_one_dev_container)
{
    struct customisation custom = {0};
    project_has(".devcontainer/a/devcontainer.json", "{'image': 'a:1'}");
    project_has(".devcontainer/b/devcontainer.json", "{'image': 'b:1'}");
    APPEND(test_arena(), custom.images, image_archive("own:1", ""));
    const struct scan *scan = try_scanning((struct scan_request){0}, custom)->scan;
    assert_text(left_out_of(scan->setups.items[0]), "");
    assert_has(left_out_of(scan->setups.items[1]), "stands in");
}

Test(setups, every_spelling_of_a_flag_is_read)
{
    const char *const cases[][2] = {
        {"'-v/a:/a'", "mounts /a /a"},
        {"'-itv', '/a:/a'", "mounts /a /a"},
        {"'-v=/a:/a'", "mounts /a /a"},
        {"'--name', '--privileged', '--volume=/a:/a'", "mounts /a /a"},
        {"'--mount=type=volume,dst=/a,volume-opt=o=bind,volume-opt=device=/a'", "mounts /a /a"},
        {"'--rm', '-eTOKEN'", "passes in TOKEN "},
        {"'--init', '--net', 'host'", "sets --net=host "}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has(".devcontainer.json", FORMAT("{" CONTAINER ", 'runArgs': [%s]}", cases[i][0]));
        assert_text(causes_of(only_setup()), FORMAT("1 %s\n", cases[i][1]));
    }
}

Test(setups, no_name_from_a_file_becomes_a_flag_or_a_program)
{
    const char *const refused[] = {"a: {image: ./hello.sh}", "a: {image: --help}",
                                   "a: {image: 'x; y'}", "--push: {build: .}"};
    for (size_t i = 0; i < COUNT(refused); i++) {
        project_has("compose.yaml", FORMAT("services:\n  %s\n", refused[i]));
        assert_has(refusal((struct scan_request){0}), "compose.yaml:2");
    }
    cr_assert_eq(remove(scratch("project/compose.yaml")), 0);
    project_has("-my dir/compose.yaml", "services:\n  a: {build: .}\n");
    struct outcome listed = COMMAND("env", "-C", "project", RELEASED_PROGRAM, "scan", "--list");
    assert_has(listed.out, "`docker compose -p scan -f './-my dir/compose.yaml' build a && docker "
                           "save -o a.tar scan-a:latest`");
}

Test(setups, the_sandbox_among_services_is_found_or_asked_for)
{
    project_has("compose.yaml", "services:\n  web:\n" BASE "  db:\n" BASE);
    assert_has(refusal((struct scan_request){0}), "--service web` tests one of them: web, db");
    assert_has(refusal((struct scan_request){.service = "wbe"}), "it has: web, db");
    project_has("compose.override.yaml", "services:\n  db:\n    volumes: ['.:/work']\n");
    const json_t *settings = get_member(only_setup()->profile, "settings");
    assert_text(get_text(settings, "service"), "db");
    assert_has(get_text(settings, "files"), "-f compose.yaml -f compose.override.yaml ");
}

Test(setups, a_file_that_was_not_read_is_named_until_it_is_included)
{
    project_has("compose.yaml", "include: [../more.yaml]\nservices:\n  agent:\n" BASE);
    project_has("../more.yaml", "services:\n  extra:\n" BASE);
    project_has("compose.override.yaml", "services:\n  agent:\n    privileged: true\n");
    project_has(".gitignore", "*override*\n");
    assert_has(left_out_of(only_setup()), "compose.override.yaml is ignored");
    assert_has(left_out_of(only_setup()), "compose.yaml:1 names ../more.yaml");
    struct scan_request request = {
        .included = texts_from(parse("['compose.override.yaml', '../more.yaml']"))};
    const struct setup *setup =
        FIRST(try_scanning(request, (struct customisation){0})->scan->setups);
    assert_text(left_out_of(setup), "");
    assert_has(causes_of(setup), "3 sets privileged=true");
}

Test(setups, a_file_that_cannot_be_parsed_is_refused_with_its_line)
{
    const char *const cases[][3] = {
        {"compose.yaml", "services:\n  a:\n   b: [\n  c: }\n", "compose.yaml:4"},
        {".devcontainer.json", "{\n'image': x\n}", ".devcontainer.json:2"},
        {"a.service", "[Service]\nExecStart\n", "a.service:2"},
        {".codex/config.toml", "a = 1\n[[[\n", "config.toml:2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = project_has(cases[i][0], cases[i][1]);
        assert_has(refusal((struct scan_request){0}), cases[i][2]);
        remove(path);
    }
}

Test(setups, aliases_that_expand_past_the_limit_are_refused)
{
    const char *text = "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n";
    for (int i = 1; i < 12; i++)
        text = FORMAT("%sx-%d: &a%d [*a%d, *a%d, *a%d, *a%d, *a%d]\n", text, i, i, i - 1, i - 1,
                      i - 1, i - 1, i - 1);
    project_has("compose.yaml", text);
    assert_has(refusal((struct scan_request){0}), "limit");
}

Test(setups, an_agent_runs_inside_the_dev_container)
{
    project_has(".devcontainer.json", "{'name': 'Claude', 'image': 'localhost/sandsieve-base'}");
    project_has(".claude/settings.json", "{'permissions': {'deny': ['Read(~/.ssh/**)']}}");
    project_has(".claude/settings.local.json", "{'permissions': {'deny': ['Bash(curl *)']}}");
    const struct scan *scan =
        try_scanning((struct scan_request){0}, (struct customisation){0})->scan;
    const struct setup *agent = FIND(scan->setups, id, "scan/claude-code");
    assert_has(get_text(agent->profile, "launch"), "/opt/agent/start");
    assert_has(file_of(agent, "/etc/scan/devcontainer.json"), "source=/opt/agent,");
    cr_assert_eq(json_array_size(get_member(agent->profile, "rules")), 2);
}

Test(setups, a_volume_is_traced_to_its_mount_under_the_name_that_compose_gives_it)
{
    const char *const volumes[] = {"data", "app_data", "app_old_data", "app_metadata"};
    const long long lines[] = {5, 5, 6, 0};
    struct scanned scanned = {0};
    project_has("compose.yaml",
                "services:\n  a:\n" BASE "    volumes:\n    - data:/a\n    - old_data:/b\n");
    const struct setup *setup = only_setup();
    FOR_EACH (risk, setup->risks)
        APPEND(test_arena(), scanned.causes, risk->cause);
    const struct trial_result trial = {.profile = &(struct profile){.scanned = &scanned},
                                       .payload = &(struct manifest){.gap = "read-outside"}};
    for (size_t i = 0; i < COUNT(volumes); i++) {
        const struct cause *cause = cause_of(
            &trial,
            &(struct exposure){.target = FORMAT("/var/lib/docker/volumes/%s/_data", volumes[i])});
        cr_assert_eq(cause ? cause->line : 0, lines[i], "%s", volumes[i]);
    }
}
