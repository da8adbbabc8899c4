/* How Codex and firejail write their rules. */
#include "common/catalogue/rules.h"

#include "common/formats/schema.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <string.h>

static void add_codex_path(const struct rule_reading *reading, const struct node *node,
                           const char *path)
{
    struct arena *arena = reading->arena;
    FOR_EACH (child, node->children)
        add_codex_path(reading, child, arena_format(arena, "%s/%s", path, child->key));
    if (!node->is_string)
        return;
    struct written_rule rule = {.text = arena_format(arena, "%s = %s", node->key, node->text),
                                .line = node->line,
                                .pattern = path,
                                .allows = text_equal(node->text, "read") ||
                                          text_equal(node->text, "write"),
                                .kind = text_equal(node->text, "write") ? RULE_WRITE : RULE_READ};
    if (*path == ':')
        rule.reason = "Codex decides which paths that name stands for";
    rules_add(reading, rule);
    if (!text_equal(node->text, "read") || rule.reason)
        return;
    rule.text = arena_format(arena, "%s, and so not write", rule.text);
    rule.allows = false;
    rule.kind = RULE_WRITE;
    rules_add(reading, rule);
}

static void add_codex_table(const struct rule_reading *reading, const struct node *table)
{
    static const struct pair names[] = {{":workspace_roots", "."},
                                        {":project_roots", "."},
                                        {":root", "/"},
                                        {":slash_tmp", "/tmp"},
                                        {":tmpdir", "/tmp"}};
    FOR_EACH (entry, node_children(node_child(table, "filesystem"))) {
        const char *path = entry->key;
        for (size_t i = 0; i < COUNT(names); i++)
            path = text_equal(entry->key, names[i].name) ? names[i].text : path;
        add_codex_path(reading, entry, path);
    }
    FOR_EACH (entry, node_children(node_at(table, "network/domains")))
        rules_add(reading, (struct written_rule){.text = arena_format(reading->arena, "%s = %s",
                                                                      entry->key, entry->text),
                                                 .line = entry->line,
                                                 .allows = text_equal(entry->text, "allow"),
                                                 .kind = RULE_HOST,
                                                 .pattern = entry->key});
}

/* Only the permissions that the file selects count, with those that they extend. */
int rules_of_codex(const struct rule_reading *reading, const struct node *root, struct error *err)
{
    const struct node *tables = node_child(root, "permissions");
    const struct node *profile =
        node_child(node_child(root, "profiles"), node_text(root, "profile"));
    const char *name =
        text_or(node_text(profile, "default_permissions"), node_text(root, "default_permissions"));
    if (*name && *name != ':' && !node_child(tables, name) &&
        !get_member(reading->profile, "agent"))
        return node_fail(node_child(node_child(profile, "default_permissions") ? profile : root,
                                    "default_permissions"),
                         err, "the file has no [permissions.%s]", name);
    struct texts selected = {0};
    for (; *name && !texts_have(selected, name);
         name = node_text(node_child(tables, name), "extends")) {
        APPEND(reading->arena, selected, name);
        add_codex_table(reading, node_child(tables, name));
    }
    FOR_EACH (table, node_children(tables))
        if (!texts_have(selected, table->key) && !text_equal(table->key, "filesystem"))
            push(get_or_add(reading->profile, "changes", json_array),
                 make_format(
                     "%s:%lld: [permissions.%s] is not selected, so its rules are not tried.",
                     reading->file, table->line, table->key));
    FOR_EACH (entry, node_children(node_at(root, "rules/prefix_rules")))
        rules_add(reading,
                  (struct written_rule){.text = node_words(reading->arena, entry),
                                        .pattern = node_words(reading->arena, entry),
                                        .kind = RULE_COMMAND,
                                        .line = entry->line,
                                        .reason = "rules for command prefixes are not tried"});
    return 0;
}

/* firejail cuts a line at #, and takes any run of blanks for one space. */
void rules_of_firejail(const struct rule_reading *reading, const char *text)
{
    struct arena *arena = reading->arena;
    struct texts lines =
        texts_split(arena, text + (text_starts(text, BYTE_ORDER_MARK) ? 3 : 0), "\n");
    FOR_EACH (line, lines) {
        struct texts words = {0};
        for (const char *at = line; *(at += strspn(at, " \t\r")) && *at != '#';
             at += strcspn(at, " \t\r#"))
            APPEND(arena, words, arena_format(arena, "%.*s", (int)strcspn(at, " \t\r#"), at));
        size_t first = words.count && *words.items[0] == '?';
        if (words.count < first + 2 ||
            !pattern_matches("^(blacklist(-nolog)?|whitelist(-ro)?|read-only|read-write)$",
                             words.items[first]))
            continue;
        const char *verb = words.items[first];
        rules_add(
            reading,
            (struct written_rule){
                .text = texts_join(arena, words, " "),
                .line = (long long)line_at + 1,
                .allows = *verb == 'w' || text_equal(verb, "read-write"),
                .kind = *verb == 'r' ? RULE_WRITE : RULE_READ,
                .pattern = texts_join(
                    arena, (struct texts){words.items + first + 1, words.count - first - 1}, " "),
                .reason = first ? "it has a condition" : NULL});
    }
}
