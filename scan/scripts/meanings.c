#include "scan/scripts/meanings.h"

#include <string.h>

#define HERE "^[$][(](pwd|realpath [.]|git rev-parse --show-toplevel)"
#define OWN_PLACE "[$][{]?(0|BASH_SOURCE)|[(`](pwd|mktemp|realpath [.]|git rev-parse)"
#define TIDIES_A_PATH "[(`](cd|realpath|readlink|dirname|basename|id) "
#define WHOLE_ARRAY "^[$][{](" SHELL_NAME ")[[][@*][]][}]$"
#define BRACES "(^|[^$])([{][^{} ]*,[^{} ]*[}])"

enum { DEPTH_LIMIT = 8, STEP_LIMIT = 2000 };

static struct word_list *list_named(const struct meanings *meanings, const char *name)
{
    FOR_EACH (list, meanings->lists)
        if (text_equal(list->name, name))
            return list;
    return NULL;
}

static const char *expanded(const struct meanings *meanings, const char *text, int depth)
{
    struct arena *arena = meanings->reading->arena;
    const char *sign = strchr(text, '$');
    if (!sign || depth > DEPTH_LIMIT)
        return sign ? NULL : text;
    struct reference reference = reference_at(arena, sign, SYNTAX_SHELL);
    const char *value = reference.name ? pairs_find(meanings->variables, reference.name) : NULL;
    if (pattern_matches(HERE, sign) && strchr(sign, ')')) {
        value = meanings->reading->setup->folder;
        reference.length = strcspn(sign, ")") + 1;
    }
    const char *fallback = pattern_matches("^[$][{][0-9]:-", sign)
                               ? arena_format(arena, "%.*s", (int)reference.length - 6, sign + 5)
                               : reference.fallback;
    value = value || !fallback ? value : expanded(meanings, fallback, depth + 1);
    const char *rest = value ? expanded(meanings, sign + reference.length, depth + 1) : NULL;
    return rest ? arena_format(arena, "%.*s%s%s", (int)(sign - text), text, value, rest) : NULL;
}

const char *meaning_of(const struct meanings *meanings, const char *text)
{
    return expanded(meanings, text, 0);
}

/* The first part of a text that stands for several things. */
struct choice {
    const char *at; /* null if there is none */
    size_t length;
    struct texts items;
};

static struct choice choice_in(const struct meanings *meanings, const char *text)
{
    struct arena *arena = meanings->reading->arena;
    for (const char *sign = text; (sign = strchr(sign, '$')); sign++) {
        struct reference reference = reference_at(arena, sign, SYNTAX_SHELL);
        const struct word_list *list = reference.name ? list_named(meanings, reference.name) : NULL;
        if (list)
            return (struct choice){sign, reference.length, list->items};
    }
    struct choice braces = {0};
    braces.at = pattern_group(BRACES, 2, text, &braces.length);
    if (braces.at)
        braces.items = texts_split(
            arena, arena_format(arena, "%.*s", (int)braces.length - 2, braces.at + 1), ",");
    return braces;
}

static void expand_choices(const struct meanings *meanings, const char *text, int depth,
                           size_t *steps, struct expansions *found)
{
    struct arena *arena = meanings->reading->arena;
    found->is_cut |= ++*steps > STEP_LIMIT || depth > DEPTH_LIMIT;
    if (found->is_cut)
        return;
    const char *plain = meaning_of(meanings, text);
    struct choice choice = choice_in(meanings, text);
    if (plain && (!choice.at || *choice.at == '$'))
        texts_add(arena, &found->texts, plain);
    FOR_EACH (item, choice.items)
        expand_choices(meanings,
                       arena_format(arena, "%.*s%s%s", (int)(choice.at - text), text, item,
                                    choice.at + choice.length),
                       depth + 1, steps, found);
}

struct expansions meanings_of(const struct meanings *meanings, const char *text)
{
    struct expansions found = {0};
    size_t steps = 0;
    expand_choices(meanings, text, 0, &steps, &found);
    return found;
}

bool meaning_is_computed(const struct meanings *meanings, const char *text)
{
    if (pattern_matches(OWN_PLACE, text))
        return false;
    for (const char *sign = text; (sign = strchr(sign, '$')); sign++)
        if (texts_have(
                meanings->computed,
                text_or(reference_at(meanings->reading->arena, sign, SYNTAX_SHELL).name, "")))
            return true;
    return pattern_matches("[$][(]|`", text) &&
           (!pattern_matches(TIDIES_A_PATH, text) || pattern_matches("~|[$][{]?HOME", text));
}

static struct word_list *list_begun(struct meanings *meanings, const char *name)
{
    struct arena *arena = meanings->reading->arena;
    if (!list_named(meanings, name))
        APPEND(arena, meanings->lists, ARENA_NEW(arena, (struct word_list){.name = name}));
    return list_named(meanings, name);
}

void meanings_assign(struct meanings *meanings, const char *word)
{
    struct arena *arena = meanings->reading->arena;
    const char *name = arena_format(arena, "%.*s", (int)strcspn(word, "+="), word);
    const char *written = strchr(word, '=') + 1, *value = meaning_of(meanings, written);
    texts_add(arena, &meanings->assigned, name);
    if (meaning_is_computed(meanings, written))
        texts_add(arena, &meanings->computed, name);
    if (value && !pairs_find(meanings->variables, name))
        pairs_set(arena, &meanings->variables, name, value);
    /* One that is made from a loop's variable has a value for each round. */
    if (value || strchr(written, ' '))
        return;
    struct expansions rounds = meanings_of(meanings, written);
    FOR_EACH (round, rounds.texts)
        texts_add(arena, &list_begun(meanings, name)->items, round);
    if (rounds.is_cut)
        texts_add(arena, &meanings->computed, name);
}

void meanings_extend(struct meanings *meanings, const char *name, struct nodes words, size_t first)
{
    struct arena *arena = meanings->reading->arena;
    struct word_list *list = list_begun(meanings, name);
    if (first)
        list->items = (struct texts){0};
    for (size_t at = first; at < words.count; at++) {
        const char *word = words.items[at]->text;
        size_t length = 0;
        const char *array = pattern_group(WHOLE_ARRAY, 1, word, &length);
        const char *other = array ? arena_format(arena, "%.*s", (int)length, array) : NULL;
        if (!text_equal(other, name))
            texts_add(arena, &list->items, other ? arena_format(arena, "${%s}", other) : word);
        if (meaning_is_computed(meanings, word) || (other && texts_have(meanings->computed, other)))
            texts_add(arena, &meanings->computed, name);
    }
}
