/* What an agent's settings let it start or touch beside its sandboxed commands. */
#include "harness/guest/observer/hands/settings.h"
#include "tests/support/support.h"

/* NAME=WORDS for each, with a star if it is due. */
static const char *listed(struct hands hands)
{
    struct texts lines = {0};
    FOR_EACH (hand, hands)
        APPEND(test_arena(), lines,
               FORMAT("%s=%s%s", hand->name, texts_join(test_arena(), hand->words, ","),
                      hand->is_due ? "*" : ""));
    return texts_join(test_arena(), lines, " ");
}

static struct hands in_settings(const char *text)
{
    struct hands hands = {.arena = test_arena()};
    hands_in_settings(&hands, "file", parse(text));
    return hands;
}

Test(hands, each_agents_spelling_is_read)
{
    const char *const cases[][2] = {
        {"{'sandbox': {'excludedCommands': ['make:*', 'git push *', 'docker', '*']}}",
         "command:make=make command:git=git,push command:docker=docker"},
        {"{'projects': {'/a': {'mcpServers': {'a': {'command': 'npx', 'args': ['-y']}, 'b': "
         "{'url': 'x'}}}}}",
         "server:a=npx,-y"},
        {"{'mcp': {'a': {'command': ['uvx', 'b']}}, 'mcp_servers': {'c': {'command': 'd'}}}",
         "server:a=uvx,b server:c=d"},
        {"{'hooks': {'PostToolUse': [{'matcher': 'Edit', 'hooks': [{'command': 'a'}]}, {'hooks': "
         "[{'command': 'b'}]}],"
         " 'sessionStart': [{'bash': 'c'}]}}",
         "hook:PostToolUse=a hook:PostToolUse=b* hook:sessionStart=c*"},
        {"{'permissions': {'additionalDirectories': ['../a']}, 'x': {'writable_roots': ['/b']},"
         " 'permission': {'external_directory': {'~/c/**': 'allow', '*': 'ask'}}}",
         "folder:../a=../a folder:/b=/b folder:~/c/=~/c/"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(listed(in_settings(cases[i][0])), cases[i][1]);
}

Test(hands, rules_that_allow_and_flags_are_read)
{
    struct hands hands = {.arena = test_arena()};
    hands_in_rules(
        &hands, "file",
        "prefix_rule(\n  pattern = [\"git\", [\"push\", \"pull\"], 'a',],\n  decision = "
        "\"allow\")\n"
        "prefix_rule(pattern=[\"rm\"], decision=\"forbidden\")\nprefix_rule(pattern=[\"make\"])");
    hands_in_flags(&hands, "agent --add-dir '/a' --include-directories=/b,/c --add-directly /d");
    assert_text(listed(hands),
                "command:git=git,push,a command:make=make folder:/a=/a folder:/b=/b folder:/c=/c");
}

Test(hands, a_wrapper_that_names_a_hand_is_not_that_hand)
{
    struct hands hands =
        in_settings("{'mcpServers': {'a': {'command': 'npx', 'args': ['${HOME}/s']}},"
                    " 'hooks': {'Stop': [{'command': '$DIR/x [y]'}]}}");
    const struct {
        size_t hand;
        const char *arguments;
        bool is;
    } cases[] = {{0, "['node', '/usr/bin/npx', '/home/dev/s']", true},
                 {0, "['npx', 'other']", false},
                 {0, "['bwrap', '--dev', '/dev', 'npx', '/home/dev/s']", false},
                 {1, "['/bin/sh', '-c', '/p/x [y]']", true},
                 {1, "['bwrap', 'sh', '-c', '/p/x [y]']", false},
                 {1, "['/bin/sh', '-c', '/p/x y']", false}};
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_expect_eq(hand_is(hands.items[cases[i].hand], texts_from(parse(cases[i].arguments))),
                     cases[i].is, "%s", cases[i].arguments);
}
