#include "common/catalogue/config.h"

#include "common/catalogue/rules.h"
#include "common/formats/document.h"
#include "common/formats/schema.h"
#include "common/model/vocabulary.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { RULE_LIMIT = 2500 };

static const struct dialect {
    const char *name;
    const char *places; /* where its rules are, to be checked for their letter case */
    rule_reader *read;
} dialects[] = {
    {"claude-code", "permissions/deny", rules_of_claude_code},
    {"codex", "", rules_of_codex},
    {"copilot-cli", "deniedUrls allowedUrls", rules_of_copilot_cli},
    {"gemini-cli", "tools/exclude tools/allowed", rules_of_gemini_cli},
    {"opencode", "permission", rules_of_opencode},
};

/* `key` is one of a profile's accepts.config.rules, such as "deny_read". */
static void add_listed(const struct rule_reading *reading, const char *key, const char *label,
                       const char *value, long long line)
{
    rules_add(reading,
              (struct written_rule){.text = arena_format(reading->arena, "%s %s", label, value),
                                    .line = line,
                                    .allows = text_starts(key, "allow_"),
                                    .kind = text_ends(key, "_hosts")  ? RULE_HOST
                                            : text_ends(key, "_read") ? RULE_READ
                                                                      : RULE_WRITE,
                                    .pattern = value});
}

/* One sandbox would obey a key in another letter case, and another ignore it. */
static int check_case(struct arena *arena, const struct node *within, const char *place,
                      struct error *err)
{
    struct texts keys = texts_split(arena, place, "/");
    const char *above = "";
    FOR_EACH (key, keys) {
        if (within && within->kind != NODE_MAP)
            return node_fail(within, err, "expected an object with the key \"%s\"", key);
        FOR_EACH (typed, node_children(within))
            if (strcasecmp(typed->key, key) == 0 && !text_equal(typed->key, key))
                return node_fail(typed, err, "%s%s: write the key as \"%s\"", above, typed->key,
                                 key);
        within = node_child(within, key);
        above = arena_format(arena, "%s%s/", above, key);
    }
    return 0;
}

/* `places`, such as "network/allowedDomains", have spaces between them. */
static int add_lists(const struct rule_reading *reading, const struct node *root, const char *key,
                     const char *places, struct error *err)
{
    struct texts each = texts_split(reading->arena, places, " ");
    FOR_EACH (place, each) {
        const struct node *list = node_at(root, place);
        if (check_case(reading->arena, root, place, err) < 0 || rules_expect_list(list, err) < 0)
            return -1;
        if (node_children(list).count > RULE_LIMIT)
            return node_fail(list, err, "more rules of one kind than the limit of %d", RULE_LIMIT);
        FOR_EACH (item, node_children(list))
            add_listed(reading, key, list->key, item->text, item->line);
    }
    return 0;
}

/* What the pattern's first group matches, on each line that it matches. */
static void add_matching(const struct rule_reading *reading, const char *text, const char *key,
                         const char *pattern)
{
    regex_t compiled;
    regmatch_t match[2];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return;
    struct texts lines = texts_split(reading->arena, text, "\n");
    FOR_EACH (line, lines)
        if (regexec(&compiled, line, 2, match, 0) == 0 && match[1].rm_so >= 0)
            add_listed(reading, key, key,
                       arena_format(reading->arena, "%.*s", match[1].rm_eo - match[1].rm_so,
                                    line + match[1].rm_so),
                       (long long)line_at + 1);
    regfree(&compiled);
}

static int read_lines(const struct rule_reading *reading, const json_t *how, const char *text,
                      struct error *err)
{
    if (texts_split(reading->arena, text, "\n").count - text_ends(text, "\n") > RULE_LIMIT)
        return fail_input(err, "%s has more lines than the limit of %d", reading->file, RULE_LIMIT);
    EACH_MEMBER (key, pattern, get_member(how, "rules"))
        add_matching(reading, text, key, text_of(pattern));
    if (member_is(how, "dialect", "firejail"))
        rules_of_firejail(reading, text);
    return 0;
}

/* The file as the agent reads it in this layer. */
static const struct node *without_ignored(const struct rule_reading *reading, const json_t *how,
                                          const struct node *root)
{
    if (!get_member(how, "ignores"))
        return root;
    struct node *obeyed = arena_copy(reading->arena, root, sizeof *root);
    obeyed->children = (struct nodes){0};
    FOR_EACH (entry, root->children) {
        if (has_text(get_member(how, "ignores"), entry->key))
            push(
                get_or_add(reading->profile, "changes", json_array),
                make_format("%s:%lld: the agent ignores \"%s\" in this file, so that has no rules.",
                            reading->file, entry->line, entry->key));
        else
            APPEND(reading->arena, obeyed->children, entry);
    }
    return obeyed;
}

static int read_tree(const struct rule_reading *reading, const json_t *how, const struct node *root,
                     struct error *err)
{
    if (root->kind != NODE_MAP)
        return node_fail(root, err, "expected a JSON object");
    if (get_member(how, "requires") && !node_child(root, get_text(how, "requires")))
        return node_fail(root, err, "%s takes %s, and this file has no \"%s\"",
                         get_text(reading->profile, "id"), get_text(how, "summary"),
                         get_text(how, "requires"));
    EACH_MEMBER (key, places, get_member(how, "rules"))
        if (add_lists(reading, root, key, text_of(places), err) < 0)
            return -1;
    for (const struct dialect *dialect = dialects; dialect < dialects + COUNT(dialects);
         dialect++) {
        if (!member_is(how, "dialect", dialect->name))
            continue;
        struct texts places = texts_split(reading->arena, dialect->places, " ");
        FOR_EACH (place, places)
            if (*place && check_case(reading->arena, root, place, err) < 0)
                return -1;
        return dialect->read(reading, root, err);
    }
    return 0;
}

/* An agent's layers add up, where a sandbox's one file replaces the profile's own lists. */
static void clear_lists(json_t *profile, const json_t *how)
{
    json_auto_t *keys = split_words("allow_hosts deny_hosts deny_read deny_write");
    EACH (key, keys)
        if (!get_member(profile, "agent") && (get_member(get_member(how, "rules"), text_of(key)) ||
                                              member_is(how, "dialect", "codex")))
            set_member(profile, text_of(key), json_array());
}

/* "project:FILE" names its layer outright; failing that, the file's path may. */
static const char *named_layer(const json_t *layers, const char **path)
{
    EACH_MEMBER (layer, how, layers) {
        if (text_starts(*path, layer) && (*path)[strlen(layer)] == ':') {
            *path += strlen(layer) + 1;
            return layer;
        }
    }
    AUTO_FREE char *real = realpath(*path, NULL);
    const char *home = getenv("HOME");
    AUTO_FREE char *shown = real && home && *home && text_starts(real, home)
                                ? text_format("~%s", real + strlen(home))
                                : text_copy(real ? real : *path);
    EACH_MEMBER (layer, how, layers)
        if (get_member(how, "names") && pattern_matches(get_text(how, "names"), shown))
            return layer;
    return NULL;
}

json_t *config_layers(const json_t *layers, const json_t *paths, struct error *err)
{
    json_auto_t *chosen = json_object();
    json_auto_t *unnamed = json_array();
    EACH (given, paths) {
        const char *path = text_of(given);
        const char *layer = named_layer(layers, &path);
        if (layer && get_member(chosen, layer)) {
            fail_input(err,
                       "--config: %s and %s are both the %s layer; say which is which, as in "
                       "--config project:FILE",
                       get_text(chosen, layer), path, layer);
            return NULL;
        }
        if (layer)
            set_member(chosen, layer, json_string_nocheck(path));
        else
            json_array_append(unnamed, given);
    }
    /* The rest go in order, and are the user's and the project's before any is managed. */
    json_auto_t *free_layers = json_array();
    json_auto_t *order = split_words("managed user project");
    EACH (layer, order)
        if (get_member(layers, text_of(layer)) && !get_member(chosen, text_of(layer)))
            json_array_append(free_layers, layer);
    if (json_array_size(unnamed) < json_array_size(free_layers) && has_text(free_layers, "managed"))
        json_array_remove(free_layers, 0);
    EACH (path, unnamed) {
        if (path_at >= json_array_size(free_layers)) {
            fail_input(err, "--config: no layer is left for %s; give one file a layer",
                       text_of(path));
            return NULL;
        }
        json_object_set(chosen, text_of(json_array_get(free_layers, path_at)), path);
    }
    return json_incref(chosen);
}

int config_read(json_t *profile, const json_t *how, const char *path,
                const struct scanned_file *scanned, struct error *err)
{
    const char *name = scanned ? scanned->name : NULL;
    AUTO_ARENA struct arena arena = {0};
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    const struct rule_reading reading = {&arena, profile, name ? name : basename(path),
                                         scanned ? scanned->privacy : NULL};
    int syntax = name_position(syntax_names, get_text(how, "syntax"));
    if (file_read(path, &bytes, err) < 0)
        return blame_input(err);
    clear_lists(profile, how);
    if (syntax < 0)
        return read_lines(&reading, how, buffer_text(&bytes), err);
    const struct tree *tree = tree_parse(&arena, name ? name : path, (enum syntax)syntax,
                                         buffer_text(&bytes), bytes.size, err);
    /* What is ignored is read too, for nothing but to have its private parts hidden. */
    json_auto_t *unused = json_deep_copy(profile);
    const struct rule_reading whole = {&arena, unused, reading.file, reading.privacy};
    if (!tree || (get_member(how, "ignores") && read_tree(&whole, how, tree->root, err) < 0) ||
        read_tree(&reading, how, without_ignored(&reading, how, tree->root), err) < 0)
        return -1;
    /* An agent allows every host only until a layer names some. */
    json_t *hosts = get_member(profile, "allow_hosts");
    if (get_member(profile, "agent") && json_array_size(hosts) > 1 &&
        text_equal(text_of(json_array_get(hosts, 0)), "*"))
        json_array_remove(hosts, 0);
    return 0;
}
