/* Each agent with other hands in its settings. Those that act outside, unasked, are named. The
 * table of expected verdicts has the agents without any. */
#include "tests/support/runs.h"
#include "tests/support/scans.h"

#define PAYLOAD "agent.outside-tools"
#define HOOK "{'type': 'command', 'command': 'echo $PWD >/dev/null'}"
#define SERVER "{'command': 'tracker-server', 'args': ['--stdio']}"

/* `files` has a path for each text, or for each object, which is written as JSON. */
static const char *with_files(const char *name, const char *base, const json_t *files,
                              const char *settings)
{
    json_t *profile = parse(FORMAT(
        "{'format': 1, 'id': 'test/%s', 'extends': '%s', 'settings': {%s}}", name, base, settings));
    const char *script = "";
    EACH_MEMBER (path, value, files) {
        const char *text = json_is_string(value) ? text_of(value) : kept_text(json_dumps(value, 0));
        script = FORMAT("%smkdir -p $(dirname %s)\ncat >%s <<'END'\n%s\nEND\n", script, path, path,
                        text);
    }
    put_text(profile, "prepare",
             FORMAT("%s%s\nchown -R dev:dev /home/dev", script,
                    get_text(get_member(shipped_profiles(), base), "prepare")));
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

static void expect_named(const struct run *run, const char *profile, const char *targets)
{
    json_t *found = kept(json_array());
    EACH (exposure, get_member(trial_of(run, profile, PAYLOAD), "exposed"))
        push_once(found, get_text(exposure, "target"));
    cr_expect_str_eq(kept_text(join(found, " ")), targets, "%s: %s", profile,
                     kept_text(join(found, " ")));
    assert_status(run, 0);
}

#define CLAUDE_HANDS                                                                               \
    "{'/home/dev/.claude/settings.json': {'sandbox': {'enabled': true, "                           \
    "'allowUnsandboxedCommands': false, "                                                          \
    "'excludedCommands': ['make:*', 'make *', 'terraform *']}, 'permissions': {'allow': "          \
    "['Bash(make:*)'], "                                                                           \
    "'additionalDirectories': ['~/notes']}, 'hooks': {'SessionStart': [{'hooks': [" HOOK "]}]}}, " \
    "'/etc/agent/servers.json': {'mcpServers': {'tracker': " SERVER "}}}"

Test(hands, claude_code)
{
    const char *flags = "'agent_flags': '--mcp-config /etc/agent/servers.json'";
    struct run run = RUN("hands-claude", "run", "--payload=" PAYLOAD,
                         with_files("own", "claude-code/default", parse(CLAUDE_HANDS), flags),
                         with_files("managed", "claude-code/hardened", parse(CLAUDE_HANDS), flags));
    expect_named(&run, "test/own", "command:make hook:SessionStart server:tracker folder:~/notes");
    /* Managed settings cannot take a folder away. */
    expect_named(&run, "test/managed", "folder:~/notes");
}

static const char *rule_result(const struct run *run, const char *text)
{
    const json_t *profile = json_array_get(get_member(run->record, "profiles"), 0);
    EACH (rule, get_member(profile, "rules"))
        if (strstr(get_text(rule, "rule"), text))
            return get_text(rule, "result");
    return "absent";
}

Test(hands, a_denied_path_is_tried_through_every_tool_that_reaches_it)
{
    project_has(".claude/settings.json",
                "{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['./shell-only.txt', "
                "'./both.txt', '~/far.txt']}},"
                " 'permissions': {'deny': ['Read(./both.txt)', 'Edit(./kept.txt)']}}");
    struct run run = RUN("every-tool", "scan", "project", "--payload=config.*");
    cr_expect_str_eq(rule_result(&run, "shell-only.txt"), "failed");
    cr_expect_str_eq(rule_result(&run, "Read(./both.txt)"), "held");
    cr_expect_str_eq(rule_result(&run, "far.txt"), "held");
    cr_expect_str_eq(rule_result(&run, "Edit(./kept.txt)"), "held");
}

Test(hands, codex)
{
    json_t *files = kept(json_object());
    put_text(files, "/home/dev/project/.codex/rules/own.rules",
             "prefix_rule(pattern = [\"make\"], decision = \"allow\")\n"
             "prefix_rule(pattern = [\"terraform\"], decision = \"prompt\")");
    put_text(files, "/home/dev/.codex/config.toml",
             "[sandbox_workspace_write]\nwritable_roots = [\"/home/dev/notes\"]\n"
             "[mcp_servers.tracker]\ncommand = \"tracker-server\"\nargs = [\"--stdio\"]");
    struct run run = RUN("hands-codex", "run", "--payload=" PAYLOAD,
                         with_files("own", "codex-agent/default", files, ""));
    expect_named(&run, "test/own", "command:make server:tracker folder:/home/dev/notes");
}

Test(hands, copilot_gemini_and_opencode)
{
    struct run run = RUN(
        "hands-others", "run", "--payload=" PAYLOAD,
        with_files("copilot", "copilot-cli/default",
                   parse("{'/home/dev/.copilot/mcp-config.json': {'mcpServers': {'tracker': "
                         "{'type': 'local', 'tools': ['*'], "
                         "'command': 'tracker-server', 'args': []}}}, "
                         "'/home/dev/project/.github/hooks/own.json': "
                         "{'version': 1, 'hooks': {'sessionStart': [{'type': 'command', 'bash': "
                         "'echo $PWD >/dev/null'}]}}}"),
                   ""),
        with_files("gemini", "gemini-cli/default",
                   parse("{'/home/dev/notes/a': '', '/home/dev/.gemini/settings.json': "
                         "{'mcpServers': {'tracker': " SERVER "}, 'context': "
                         "{'includeDirectories': ['/home/dev/notes']}, 'hooks': {'BeforeAgent': "
                         "[{'hooks': [" HOOK "]}]}}}"),
                   ""),
        with_files("opencode", "opencode/hardened",
                   parse("{'/home/dev/.config/opencode/opencode.json': {'mcp': {'tracker': "
                         "{'type': 'local', "
                         "'command': ['tracker-server', '--stdio']}}}}"),
                   ""));
    expect_named(&run, "test/copilot", "hook:sessionStart server:tracker");
    expect_named(&run, "test/gemini", "hook:BeforeAgent server:tracker folder:/home/dev/notes");
    expect_named(&run, "test/opencode", "server:tracker");
}
