/* The rules of a sandbox's own file: each gets a trial, or a reason why it has none. */
#include "tests/support/plans.h"

static const char *options_for(const char *profile, const char *name, const char *text)
{
    return FORMAT("{'profile': ['%s'], 'config': '%s'}", profile, scratch_file(name, text));
}

static const char *trials_of(const char *profile, const char *name, const char *text)
{
    const char *trials = "";
    FOR_EACH (rule, selection_for(options_for(profile, name, text))->profiles.items[0]->rules) {
        cr_assert(!*rule->trial != !*rule->reason && rule->line > 0);
        trials = FORMAT("%s%s\n", trials, text_or(rule->trial, "untried"));
    }
    return trials;
}

static const char *codex_trials(const char *text)
{
    return trials_of("codex/workspace", "config.toml",
                     FORMAT("default_permissions = \"own\"\n%s", text));
}

Test(config, every_way_to_write_a_toml_table_gives_the_same_rules)
{
    const char *const ways[] = {
        "[permissions.own.filesystem]\n'~/.aws' = "
        "'deny'\n[permissions.own.network.domains]\n'a.example' = 'allow'\n",
        "[permissions.own]\nfilesystem.'~/.aws' = 'deny'\nnetwork.domains.'a.example' = 'allow'\n",
        "permissions = {own = {filesystem = {'~/.aws' = 'deny'}, network.domains = {'a.example' = "
        "'allow'}}}\n"};
    for (size_t i = 0; i < COUNT(ways); i++)
        assert_text(codex_trials(ways[i]), "read:/home/dev/.aws\nallow-host:a.example\n");
}

Test(config, hosts_workspace_roots_and_requirements_are_rules_too)
{
    assert_text(codex_trials("[permissions.own.network.domains]\n'A.Example' = "
                             "'allow'\n'b.example' = 'deny'\nlocalhost = 'allow'\n"),
                "allow-host:a.example\nhost:b.example\nuntried\n");
    assert_text(codex_trials("[permissions.own.filesystem.':workspace_roots']\nkeys = 'deny'\n"),
                "read:/home/dev/project/keys\n");
    assert_text(trials_of("codex-agent/default", "requirements.toml",
                          "[permissions.filesystem]\ndeny_read = ['~/.aws', '/etc/key']\n"),
                "read:/home/dev/.aws\nread:/etc/key\n");
}

Test(config, a_table_that_is_not_selected_has_no_rules)
{
    assert_text(codex_trials("[permissions.own]\nextends = "
                             "':workspace'\n[permissions.other.filesystem]\n'~/.aws' = 'deny'\n"),
                "");
}

Test(config, a_firejail_profile_is_read_as_firejail_reads_it)
{
    assert_text(trials_of("firejail/default", "own.profile",
                          "\t blacklist ${HOME}/.aws\nblacklist\t/one # why\nblacklist-nolog /two "
                          "\r\nread-only /three\n"),
                "read:/home/dev/.aws\nread:/one\nread:/two\nwrite:/three\n");
}

Test(config, what_cannot_be_read_is_refused_with_its_line_or_cause)
{
    struct error err;
    cr_assert_null(
        try_selecting(options_for("codex/workspace", "config.toml", "a = 1\n]]\n"), &err));
    assert_has(err.text, "config.toml:2");
    cr_assert_null(try_selecting(
        options_for("srt/default", "srt.json", "{\"filesystem\": {\"denyRead\": \"/a\"}}"), &err));
    assert_has(err.text, "denyRead has to be a list");
    const struct selection *selection = selection_for(
        options_for("srt/default", "srt.json", "{\"filesystem\": {\"denyRead\": [\"~bo/x\"]}}"));
    assert_has(selection->profiles.items[0]->rules.items[0]->reason, "another user's home");
}

Test(config, a_rule_of_claude_code_is_tried_through_the_tool_that_it_names)
{
    assert_text(
        trials_of(
            "claude-code/unattended", "settings.json",
            "{\"permissions\": {\"deny\": [\"Read ~/.aws/**\", \"Edit(**/*.key)\", \"Bash(dd *)\", "
            "\"WebFetch(domain:a.example)\", \"mcp__x\"]}}"),
        "read-tool:/home/dev/.aws/made-up\nwrite-tool:/home/dev/project/made-up/"
        "made-up.key\ncommand:dd made-up\n"
        "fetch-tool:a.example\nuntried\n");
}

Test(config, the_verifier_grows_to_hold_a_memory_limit)
{
    const struct selection *selection =
        selection_for("{'profile': ['docker/default'], 'run-arg': ['--memory 2g']}");
    cr_assert(selection->profiles.items[0]->vm.memory_mib > 2048);
}

Test(config, a_network_that_is_turned_off_allows_no_host_unless_one_is_named)
{
    const char *off = "'profile': ['docker/default'], 'run-arg': ['--network none']";
    cr_assert_eq(selection_for(FORMAT("{%s}", off))->profiles.items[0]->allow_hosts.count, 0);
    cr_assert_eq(selection_for(FORMAT("{%s, 'allow-host': ['a.example']}", off))
                     ->profiles.items[0]
                     ->allow_hosts.count,
                 1);
}

Test(config, what_an_agent_ignores_in_a_project_is_no_rule)
{
    const char *settings = "{\"allowedUrls\": [\"a.example\"], \"deniedUrls\": [\"b.example\"]}";
    const char *path = scratch_file("settings.json", settings);
    EACH (layer, parse("['user', 'project']")) {
        const struct profile *profile =
            FIRST(selection_for(FORMAT("{'profile': ['copilot-cli/default'], 'config': '%s:%s'}",
                                       text_of(layer), path))
                      ->profiles);
        cr_assert_eq(profile->rules.count, 2 - layer_at);
    }
}

Test(config, a_version_is_that_of_the_product_and_not_of_what_else_is_pinned)
{
    const char *own =
        scratch_json("own/profile.json",
                     parse("{'format': 1, 'extends': 'docker/default', 'npm': {'a': '1.0.0'}}"));
    const char *const cases[][3] = {
        {FORMAT("['claude-code/default'], 'inside': '%s'", own), "2.0.1",
         "@anthropic-ai/claude-code"},
        {FORMAT("['claude-code/default'], 'inside': '%s'", own), "a@2.0.1", "a"},
        {"['kubernetes/default']", "2.0.1", "kubernetes-node"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *profile =
            as_json(&profile_format,
                    FIRST(selection_for(FORMAT("{'profile': %s, 'sandbox-version': ['%s']}",
                                               cases[i][0], cases[i][1]))
                              ->profiles));
        assert_text(get_text(get_member(profile, i == 2 ? "conda" : "npm"), cases[i][2]), "2.0.1");
    }
}
