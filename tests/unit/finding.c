/* Which set-ups a scan finds, and that it drops none. */
#include "tests/support/scans.h"

#include <unistd.h>

#define SERVICE "services:\n  agent:\n" BASE
#define UNIT "[Service]\nExecStart=/opt/job\n"
#define RULES "{'permissions': {'deny': ['Bash(curl *)']}}"

/* A line for each: its file, and + if it is tested, - if it is skipped, or else ?. */
static const char *found_by(struct scan_request request)
{
    const char *lines = "";
    FOR_EACH (found, scanned(request)->found)
        lines = FORMAT("%s%s %s\n", lines, found->file,
                       found->tested    ? "+"
                       : found->skipped ? "-"
                                        : "?");
    return lines;
}

static const char *found(void)
{
    return found_by((struct scan_request){0});
}

static const char *reason_for(const char *file)
{
    return FIND(scanned((struct scan_request){0})->found, file, file)->reason;
}

static struct scan_request naming(const char *first, const char *second)
{
    struct scan_request request = {.workspace = scratch("project")};
    APPEND(test_arena(), request.paths, scratch(FORMAT("project/%s", first)));
    if (second)
        APPEND(test_arena(), request.paths, scratch(FORMAT("project/%s", second)));
    return request;
}

Test(finding, compose_loads_only_the_names_that_it_documents)
{
    project_has("docker-compose.yml", SERVICE);
    project_has("docker-compose.override.example.yml", "services: {agent: {network_mode: none}}\n");
    assert_text(setting_of(only_setup(), "files"),
                "-f docker-compose.yml -f /etc/scan/override.yaml");
    assert_text(found(), "docker-compose.yml +\ndocker-compose.override.example.yml ?\n");
    assert_has(reason_for("docker-compose.override.example.yml"),
               "`sandsieve scan docker-compose.yml docker-compose.override.example.yml`");

    project_has("compose.yaml", SERVICE);
    project_has("compose.override.yaml", "services: {}\n");
    project_has("compose.override.yml", "services: {}\n");
    assert_has(setting_of(only_setup(), "files"),
               "-f compose.yaml -f compose.override.yml -f /etc");
    assert_has(found(), "compose.override.yaml ?\n");
    assert_has(found(), "docker-compose.yml ?\n");
}

Test(finding, a_file_that_picks_other_compose_files_is_left_out_until_they_are_given)
{
    project_has("compose.yaml", SERVICE);
    project_has("open.yaml", "services: {agent: {privileged: true}}\n");
    project_has(".env", "COMPOSE_FILE=compose.yaml:open.yaml\n");
    assert_has(left_out_of(only_setup()), "`--var COMPOSE_FILE=VALUE`");
    const struct setup *setup = FIRST(
        scanned((struct scan_request){.variables = TEXTS("'COMPOSE_FILE=compose.yaml:open.yaml'")})
            ->setups);
    assert_text(left_out_of(setup), "");
    assert_has(causes_of(setup), "sets privileged=true");
}

Test(finding, an_unclear_service_is_recorded_until_it_is_skipped)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has("deploy/compose.yaml",
                "services:\n  a:\n" BASE "    privileged: true\n  b:\n" BASE);
    assert_text(found(), ".devcontainer.json +\ndeploy/compose.yaml ?\n");
    assert_has(reason_for("deploy/compose.yaml"), "--service a` tests one of them: a, b");
    EACH (glob, parse("['deploy', './deploy/', '*.yaml', 'deploy/compose.yaml']"))
        assert_text(found_by((struct scan_request){.skipped = texts_from(glob)}),
                    ".devcontainer.json +\ndeploy/compose.yaml -\n");
    assert_has(texts_join(test_arena(),
                          scanned((struct scan_request){.skipped = TEXTS("'dep'")})->remarks, " "),
               "names no set-up");
}

Test(finding, a_skipped_file_need_not_parse_and_a_skipped_override_is_still_loaded)
{
    project_has("compose.yaml", SERVICE);
    project_has("compose.override.yaml", "services: {agent: {privileged: true}}\n");
    project_has("broken.service", "nonsense\n");
    const struct scan *scan =
        scanned((struct scan_request){.skipped = TEXTS("'broken.*', '*override*'")});
    assert_has(causes_of(scan->setups.items[0]), "privileged");
    cr_assert(FIND(scan->found, file, "broken.service")->skipped);
}

Test(finding, a_sandbox_that_is_only_guessed_is_left_out)
{
    project_has("compose.yaml", SERVICE "  agent-proxy:\n" BASE "  db:\n" BASE);
    assert_text(left_out_of(only_setup()), "");
    project_has("compose.yaml", SERVICE "  claude:\n" BASE);
    assert_has(left_out_of(only_setup()), "claude may be one too");
    assert_text(left_out_of(FIRST(scanned((struct scan_request){.service = "agent"})->setups)), "");
}

Test(finding, each_other_set_up_is_tested_or_on_record)
{
    const char *const cases[][3] = {
        {"pkg/.claude/settings.json", RULES, "?"},
        {"pkg/.codex/config.toml", "", "?"},
        {"pkg/.gemini/settings.json", "{}", "?"},
        {"pkg/opencode.json", "{}", "?"},
        {"a@.service", UNIT, "?"},
        {".devcontainer/devcontainer.secure.json", "{" CONTAINER "}", "+"},
        {".devcontainer/a/b/devcontainer.json", "{" CONTAINER "}", "+"},
        {".mcp.json", "{'mcpServers': {'a': {'command': 'npx'}}}", "?"},
        {".cursor/sandbox.json", "{}", "?"},
        {"sbxenv.yaml", "agent: claude\n", "?"},
        {".github/workflows/a.yml", "steps:\n- uses: anthropics/claude-code-action@v1\n", "?"},
        {"run.sh", "exec docker run --rm \\\n  my-agent \"$@\"\n", "+"},
        {"other.sh", "nerdctl run my-agent\n", "?"},
        {"job.container", "[Container]\nImage=a\n", "?"},
        {"chart/pod.yaml", "{{- if a }}\n: [\n", "?"},
        {"examples/compose.yaml", SERVICE, "?"},
        {".github/workflows/b.yml", "steps:\n- run: make\n", ""},
        {"db.sh", "docker run postgres\n", ""},
        {"org.x.service", "[D-BUS Service]\nName=org.x\n", ""}};
    project_has("job.service", UNIT);
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = project_has(cases[i][0], cases[i][1]);
        if (*cases[i][2])
            assert_has(found(), FORMAT("%s %s\n", cases[i][0], cases[i][2]));
        else
            assert_text(found(), "job.service +\n");
        remove(path);
    }
}

Test(finding, a_linked_folder_is_tested_or_on_record)
{
    project_has("config/container/devcontainer.json", "{" CONTAINER "}");
    project_has("config/claude/settings.json", RULES);
    scratch_file("outside/settings.json", "{}");
    cr_assert(symlink("config/container", scratch("project/.devcontainer")) == 0 &&
              symlink("config/claude", scratch("project/.claude")) == 0 &&
              symlink("../outside", scratch("project/.gemini")) == 0 &&
              symlink("../outside/settings.json", scratch("project/opencode.json")) == 0);
    assert_text(
        found(),
        ".devcontainer/devcontainer.json +\n.claude/settings.json +\n.gemini ?\nopencode.json ?\n");
}

Test(finding, what_git_ignores_is_on_record)
{
    project_has("job.service", UNIT);
    project_has(".gitignore", ".devcontainer/\n.codex/\ncompose.yaml\n");
    project_has(".devcontainer/own/devcontainer.json", "{" CONTAINER "}");
    project_has(".codex/notes.md", "");
    project_has("compose.yaml", SERVICE);
    assert_text(found(), "job.service +\n.devcontainer/own/devcontainer.json ?\ncompose.yaml ?\n");
}

Test(finding, unrelated_compose_files_are_not_laid_over_each_other)
{
    project_has("a/compose.yaml", SERVICE);
    project_has("a/compose.prod.yaml", SERVICE "    network_mode: none\n");
    project_has("a/limits.yaml", "services: {agent: {pids_limit: 9}}\n");
    project_has("a/other.yaml", "services:\n  worker:\n" BASE);
    project_has("b/compose.yaml", SERVICE "    network_mode: none\n");
    assert_text(found_by(naming("a/compose.yaml", "b/compose.yaml")),
                "a/compose.yaml +\nb/compose.yaml +\n");
    assert_text(found_by(naming("a/compose.yaml", "a/other.yaml")),
                "a/compose.yaml +\na/other.yaml +\n");
    assert_text(found_by(naming("a/compose.yaml", "a/limits.yaml")), "a/compose.yaml +\n");
    assert_text(found_by(naming("a/compose.yaml", "a/compose.prod.yaml")), "a/compose.yaml +\n");
}

Test(finding, a_dev_container_of_a_subfolder_mounts_what_the_cli_does)
{
    struct scan_request folder = {0};
    APPEND(test_arena(), folder.paths, scratch("project/services/api"));
    project_has("job.service", UNIT);
    project_has("services/api/.devcontainer/devcontainer.json",
                "{" CONTAINER
                ", 'mounts': ['source=${localWorkspaceFolder}/keys,target=/k,type=bind,ro']}");
    assert_has(reason_for("services/api/.devcontainer/devcontainer.json"),
               "`sandsieve scan services/api`");
    assert_text(scanned(folder)->project->base, "/home/dev/project");

    GIT("init", "--quiet");
    const struct scan *whole = scanned((struct scan_request){0});
    const struct scan *const scans[] = {whole, scanned(folder)};
    for (size_t i = 0; i < COUNT(scans); i++) {
        const struct setup *setup = scans[i]->setups.items[0];
        assert_text(setting_of(setup, "from"), "services/api");
        assert_text(setup->mount.source, "/home/dev/project");
        assert_has(causes_of(setup), " /home/dev/project/services/api/keys\n");
    }
    cr_assert_null(project_file(scans[1]->project, "/home/dev/project/job.service"));
}

Test(finding, the_workspace_is_as_much_of_the_repository_as_is_mounted)
{
    const char *const cases[][2] = {{".", ""}, {"..", "/api"}, {"../..", "/services/api"}};
    struct scan_request folder = {0};
    APPEND(test_arena(), folder.paths, scratch("project/services/api"));
    project_has("README", "");
    GIT("init", "--quiet");
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has("services/api/compose.yaml",
                    FORMAT(SERVICE "    volumes: ['%s:/work']\n", cases[i][0]));
        const struct scan *scan = scanned(folder);
        assert_text(scan->project->base, FORMAT("/home/dev/project%s", cases[i][1]));
        assert_text(scan->setups.items[0]->mount.source, "/home/dev/project");
        assert_text(left_out_of(scan->setups.items[0]), "");
    }
}

Test(finding, only_the_user_skips_a_set_up_among_tests_or_examples)
{
    project_has("job.service", UNIT);
    project_has("examples/.mcp.json", "{'mcpServers': {'a': {'command': 'npx'}}}");
    project_has("tests/compose.yaml", SERVICE);
    assert_text(found(), "job.service +\ntests/compose.yaml ?\nexamples/.mcp.json ?\n");
    assert_has(reason_for("tests/compose.yaml"), "Name it to test it");
    assert_lacks(reason_for("examples/.mcp.json"), "Name it to test it");
    assert_text(found_by((struct scan_request){.skipped = TEXTS("'tests', 'examples'")}),
                "job.service +\ntests/compose.yaml -\nexamples/.mcp.json -\n");
    assert_text(found_by(naming("tests/compose.yaml", NULL)), "tests/compose.yaml +\n");
}

Test(finding, an_override_that_is_not_named_is_on_record)
{
    struct scan_request alone = naming("compose.yaml", NULL);
    project_has("compose.yaml", SERVICE);
    project_has("compose.override.yaml", "services: {agent: {environment: {A: made-up}}}\n");
    assert_text(found_by(alone), "compose.yaml +\ncompose.override.yaml ?\n");
    assert_has(scanned(alone)->found.items[1]->reason,
               "`sandsieve scan compose.yaml compose.override.yaml`");
    cr_assert(texts_have(scanned(alone)->privacy->values, "made-up"));
    assert_text(found_by(naming("compose.yaml", "compose.override.yaml")), "compose.yaml +\n");

    project_has(".gitignore", "*override*\n");
    assert_text(found_by(alone), "compose.yaml +\ncompose.override.yaml ?\n");
    alone.skipped = TEXTS("'compose.override.yaml'");
    assert_text(found_by(alone), "compose.yaml +\ncompose.override.yaml -\n");
}

Test(finding, the_files_that_a_variable_adds_to_a_named_one_are_on_record)
{
    struct scan_request alone = naming("compose.yaml", NULL);
    project_has("compose.yaml", SERVICE);
    project_has("open.yaml", "services: {agent: {privileged: true}}\n");
    project_has(".env", "COMPOSE_FILE=compose.yaml:open.yaml\n");
    assert_has(left_out_of(FIRST(scanned(alone)->setups)), "`--var COMPOSE_FILE=VALUE`");
    alone.variables = TEXTS("'COMPOSE_FILE=compose.yaml:open.yaml'");
    assert_text(found_by(alone), "compose.yaml +\nopen.yaml ?\n");
}

Test(finding, given_compose_files_do_not_excuse_another_folders_override)
{
    project_has("compose.yaml", SERVICE);
    project_has("sub/compose.yaml", SERVICE);
    project_has("sub/compose.override.yaml", "services: {}\n");
    project_has(".gitignore", "*override*\n");
    const struct scan *scan =
        scanned((struct scan_request){.variables = TEXTS("'COMPOSE_FILE=compose.yaml'")});
    assert_has(left_out_of(scan->setups.items[1]), "sub/compose.override.yaml is ignored");
}

Test(finding, an_agents_local_settings_come_with_the_file_that_is_named)
{
    project_has(".claude/settings.json", RULES);
    project_has(".claude/settings.local.json", "{'permissions': {'allow': ['Bash(wget *)']}}");
    cr_assert_eq(scanned(naming(".claude/settings.json", NULL))->setups.items[0]->trees.count, 2);
}
