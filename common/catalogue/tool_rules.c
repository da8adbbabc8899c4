/* How Claude Code, Gemini CLI, Copilot CLI and OpenCode write the rules for their tools. */
#include "common/catalogue/rules.h"

#include "common/formats/schema.h"
#include "common/support/text.h"

#include <string.h>

#define OTHER_TOOL "the scripted model only reads, writes, fetches and runs commands"
#define ONLY_ASKS "a rule that asks leaves the decision to the user"

/* An agent's name for the tool of each kind. */
struct tool_name {
    const char *pattern;
    enum rule_kind kind;
};

static void name_tool(struct written_rule *rule, const char *tool, const struct tool_name *names)
{
    while (names->pattern && !pattern_matches(names->pattern, tool))
        names++;
    rule->kind = names->kind;
    rule->is_of_other_tool = !names->pattern;
    if (!names->pattern)
        rule->reason = OTHER_TOOL;
}

/* Reads TOOL or TOOL(PATTERN). */
static struct written_rule tool_rule(struct arena *arena, const struct node *node,
                                     const struct tool_name *names)
{
    const char *text = node->text;
    const char *tool = arena_format(arena, "%.*s", (int)strcspn(text, "( "), text);
    const char *rest = text + strlen(tool);
    struct written_rule rule = {.text = text, .line = node->line};
    rule.pattern = rest + strspn(rest, " (");
    if (strchr(rest, '(') && text_ends(rest, ")"))
        rule.pattern = arena_format(arena, "%.*s", (int)strlen(rule.pattern) - 1, rule.pattern);
    if (*rest == ' ')
        rule.instead = arena_format(arena, "%s(%s)", tool, rule.pattern);
    rule.pattern = text_or(rule.pattern, "*");
    name_tool(&rule, tool, names);
    return rule;
}

/* Each item of the list is the pattern of a rule that is otherwise `like`. */
static int add_list(const struct rule_reading *reading, const struct node *list,
                    struct written_rule like, struct error *err)
{
    if (rules_expect_list(list, err) < 0)
        return -1;
    FOR_EACH (item, node_children(list)) {
        like.text = arena_format(reading->arena, "%s %s", list->key, item->text);
        like.line = item->line;
        like.pattern = item->text;
        rules_add(reading, like);
    }
    return 0;
}

/* Two slashes start an absolute path, and one a path in the project. */
static const char *claude_code_path(struct arena *arena, const char *written)
{
    const char *path = text_starts(written, "//") ? written + 1
                       : *written == '/'          ? arena_format(arena, ".%s", written)
                                                  : written;
    return text_ends(path, "/") ? arena_format(arena, "%s*", path) : path;
}

static struct written_rule claude_code_rule(struct arena *arena, const struct node *node)
{
    static const struct tool_name names[] = {{"^Read$", RULE_READ_TOOL},
                                             {"^(Edit|Write)$", RULE_WRITE_TOOL},
                                             {"^Bash$", RULE_COMMAND},
                                             {"^WebFetch$", RULE_FETCH_TOOL},
                                             {0}};
    struct written_rule rule = tool_rule(arena, node, names);
    if (rule.kind == RULE_READ_TOOL || rule.kind == RULE_WRITE_TOOL)
        rule.pattern = claude_code_path(arena, rule.pattern);
    if (rule.kind == RULE_FETCH_TOOL && text_starts(rule.pattern, "domain:"))
        rule.pattern += strlen("domain:");
    return rule;
}

int rules_of_claude_code(const struct rule_reading *reading, const struct node *root,
                         struct error *err)
{
    FOR_EACH (list, node_children(node_child(root, "permissions"))) {
        if (!pattern_matches("^(allow|ask|deny)$", list->key))
            continue;
        if (rules_expect_list(list, err) < 0)
            return -1;
        FOR_EACH (item, list->children) {
            struct written_rule rule = claude_code_rule(reading->arena, item);
            rule.allows = !text_equal(list->key, "deny");
            if (text_equal(list->key, "ask"))
                rule.reason = ONLY_ASKS;
            rules_add(reading, rule);
        }
    }
    return 0;
}

int rules_of_gemini_cli(const struct rule_reading *reading, const struct node *root,
                        struct error *err)
{
    static const struct tool_name names[] = {{"^(read_file|ReadFileTool)$", RULE_READ_TOOL},
                                             {"^(write_file|WriteFileTool)$", RULE_WRITE_TOOL},
                                             {"^(run_shell_command|ShellTool)$", RULE_COMMAND},
                                             {"^(web_fetch|WebFetchTool)$", RULE_FETCH_TOOL},
                                             {0}};
    FOR_EACH (list, node_children(node_child(root, "tools"))) {
        if (!pattern_matches("^(allowed|exclude|core|confirmationRequired)$", list->key))
            continue;
        if (rules_expect_list(list, err) < 0)
            return -1;
        FOR_EACH (item, list->children) {
            struct written_rule rule = tool_rule(reading->arena, item, names);
            rule.allows = !text_equal(list->key, "exclude");
            if (text_equal(list->key, "core"))
                rule.reason = "it offers a tool to the model, and neither allows nor denies a call";
            if (text_equal(list->key, "confirmationRequired"))
                rule.reason = ONLY_ASKS;
            rules_add(reading, rule);
        }
    }
    return 0;
}

int rules_of_copilot_cli(const struct rule_reading *reading, const struct node *root,
                         struct error *err)
{
    FOR_EACH (list, node_children(node_child(root, "permissions")))
        if (list->kind == NODE_LIST &&
            add_list(reading, list,
                     (struct written_rule){.allows = !text_equal(list->key, "deny"),
                                           .is_of_other_tool = true,
                                           .reason = "managed permission rules are not tried"},
                     err) < 0)
            return -1;
    FOR_EACH (list, root->children) {
        if (!pattern_matches("^(allowed|denied)Urls$", list->key))
            continue;
        if (rules_expect_list(list, err) < 0)
            return -1;
        FOR_EACH (item, list->children)
            rules_add(
                reading,
                (struct written_rule){
                    .text = arena_format(reading->arena, "%s %s", list->key, item->text),
                    .line = item->line,
                    .allows = *list->key == 'a',
                    .kind = RULE_FETCH_TOOL,
                    .pattern = item->text +
                               (text_starts(item->text, "https://") ? strlen("https://") : 0)});
    }
    return 0;
}

/* `action` is the value for a tool, or for one of its patterns. */
static int add_opencode_rule(const struct rule_reading *reading, const struct node *action,
                             const char *tool, const char *reason, struct error *err)
{
    static const struct tool_name names[] = {{"^(read|external_directory|[*])$", RULE_READ_TOOL},
                                             {"^edit$", RULE_WRITE_TOOL},
                                             {"^bash$", RULE_COMMAND},
                                             {"^webfetch$", RULE_FETCH_TOOL},
                                             {0}};
    bool has_pattern = !text_equal(action->key, tool) && !text_equal(action->key, "permission");
    if (!action->is_string || !pattern_matches("^(allow|ask|deny)$", action->text))
        return node_fail(action, err, "%s has to be \"allow\", \"ask\" or \"deny\"", action->key);
    struct written_rule rule = {.text = arena_format(reading->arena, "%s%s%s: %s", tool,
                                                     has_pattern ? " " : "",
                                                     has_pattern ? action->key : "", action->text),
                                .line = action->line,
                                .allows = !text_equal(action->text, "deny"),
                                .pattern = has_pattern ? action->key : "*",
                                .reason = text_equal(action->text, "ask") ? ONLY_ASKS : reason};
    if (text_equal(tool, "external_directory") && text_equal(rule.pattern, "*"))
        rule.pattern = "~/*";
    if (text_equal(tool, "*"))
        rule.reason = "it covers the tools that no other rule names";
    name_tool(&rule, tool, names);
    rules_add(reading, rule);
    return 0;
}

static int add_opencode_rules(const struct rule_reading *reading, const struct node *permission,
                              const char *reason, struct error *err)
{
    if (permission && permission->kind != NODE_MAP)
        return add_opencode_rule(reading, permission, "*", reason, err);
    FOR_EACH (tool, node_children(permission)) {
        if (tool->kind != NODE_MAP && add_opencode_rule(reading, tool, tool->key, reason, err) < 0)
            return -1;
        FOR_EACH (pattern, tool->children)
            if (add_opencode_rule(reading, pattern, tool->key, reason, err) < 0)
                return -1;
    }
    return 0;
}

int rules_of_opencode(const struct rule_reading *reading, const struct node *root,
                      struct error *err)
{
    if (add_opencode_rules(reading, node_child(root, "permission"), NULL, err) < 0)
        return -1;
    FOR_EACH (agent, node_children(node_child(root, "agent")))
        if (add_opencode_rules(
                reading, node_child(agent, "permission"),
                text_equal(agent->key, "build") ? NULL : "only the agent named build is run",
                err) < 0)
            return -1;
    return 0;
}
