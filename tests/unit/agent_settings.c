/* What a scan makes of each agent's settings. */
#include "tests/support/scans.h"

/* A line for each rule: its line in the file, and its trial or else whether it allows. */
static const char *rules_of(const char *file, const char *text, const char *id)
{
    const char *path = project_has(file, text);
    const struct setup *setup = only_setup();
    const char *rules = "";
    assert_text(setup->id, id);
    EACH (rule, get_member(setup->profile, "rules"))
        rules =
            FORMAT("%s%lld %s\n", rules, get_number(rule, "line"),
                   text_or(get_text(rule, "trial"),
                           get_flag(rule, "allows") ? "allows, not tried" : "denies, not tried"));
    remove(path);
    return rules;
}

Test(agent_settings, gemini_cli)
{
    assert_text(rules_of(".gemini/settings.json",
                         "{'hooks': {}, 'tools': {'sandboxAllowedPaths': ['/srv/cache'],\n"
                         "'allowed': ['run_shell_command(npm test)'],\n"
                         "'exclude': ['run_shell_command(curl)', 'web_fetch', 'glob'],\n"
                         "'core': ['read_file']}}",
                         "scan/gemini-cli"),
                "1 allow-write:/srv/cache\n2 allow-command:npm test\n3 command:curl\n"
                "3 fetch-tool:made-up.example\n3 denies, not tried\n4 allows, not tried\n");
}

Test(agent_settings, copilot_cli)
{
    assert_text(rules_of(".github/copilot/settings.json",
                         "{'sandbox': {'userPolicy': {'filesystem': {'deniedPaths': ['/srv']}}},\n"
                         "'deniedUrls': ['https://*.paste.example', 'http://plain.example']}",
                         "scan/copilot-cli"),
                /* A repository cannot set the sandbox. */
                "2 fetch-tool:made-up.paste.example\n2 denies, not tried\n");
}

Test(agent_settings, opencode)
{
    assert_text(rules_of("opencode.jsonc",
                         "{'permission': { // ours\n"
                         "'bash': {'*': 'ask', 'git push *': 'deny'},\n"
                         "'read': {'*.env': 'deny'}, 'external_directory': 'deny',\n"
                         "'webfetch': 'allow'},\n"
                         "'agent': {'plan': {'permission': {'edit': 'deny'}}}}",
                         "scan/opencode"),
                "2 allows, not tried\n2 command:git push made-up\n"
                "3 read-tool:/home/dev/project/made-up.env\n3 read-tool:/home/dev/made-up\n"
                "4 allow-fetch-tool:made-up.example\n5 denies, not tried\n");
    assert_text(rules_of("opencode.json", "{'permission': 'allow'}", "scan/opencode"),
                "1 allows, not tried\n");
}

Test(agent_settings, a_rule_of_claude_code_that_asks_is_listed)
{
    assert_text(rules_of(".claude/settings.json", "{'permissions': {'ask': ['Bash(git push *)']}}",
                         "scan/claude-code"),
                "1 allows, not tried\n");
}

Test(agent_settings, a_mistyped_rule_is_refused_with_its_line)
{
    const char *const cases[][3] = {
        {"opencode.json", "{'permission':\n{'bash': 'Deny'}}", "opencode.json:2"},
        {"opencode.json", "{'permission':\n{'bash': ['deny']}}", "opencode.json:2"},
        {"opencode.json", "{\n'Permission': {}}", "opencode.json:2"},
        {".gemini/settings.json", "{'tools':\n{'exclude': 'web_fetch'}}", "settings.json:2"},
        {".github/copilot/settings.json", "{\n'deniedURLs': []}", "settings.json:2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = project_has(cases[i][0], cases[i][1]);
        assert_has(refusal((struct scan_request){0}), cases[i][2]);
        remove(path);
    }
}

Test(agent_settings, a_scan_lays_the_managed_settings_of_a_company_over_those_of_the_project)
{
    project_has(".claude/settings.json", "{'permissions': {'allow': ['Read(~/notes/**)']}}");
    const char *own =
        scratch_json("company.json", parse("{'permissions': {'deny': ['Read(~/.aws/**)']}}"));
    const struct scanning *scanning =
        try_scanning((struct scan_request){0}, (struct customisation){.configs = {&own, 1}});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    const struct setup *setup = FIRST(scanning->scan->setups);
    assert_has(file_of(setup, "/etc/agent/own-managed"), "Read(~/.aws/**)");
    assert_has(file_of(setup, "/etc/agent/own-project"), "Read(~/notes/**)");
    assert_text(setting_of(setup, "agent_managed"), "cat /etc/agent/own-managed");
    cr_assert(find_by(get_member(setup->profile, "rules"), "file", "company.json"));

    own = scratch_file("requirements.toml", "allowed_sandbox_modes = ['read-only']\n");
    assert_has(try_scanning((struct scan_request){0}, (struct customisation){.configs = {&own, 1}})
                   ->err.text,
               "no settings of an agent that takes");
}
