/* The entries of a set-up that let something in or out. */
#include "scan/setups/setups.h"

struct opener *opener_add(struct reading *reading, const struct node *node, const char *text)
{
    struct arena *arena = reading->arena;
    struct cause cause = {.file = node->tree->name, .line = node->line, .text = text};
    struct opener *opener =
        ARENA_NEW(arena, (struct opener){.cause = ARENA_NEW(arena, cause), .node = node});
    APPEND(arena, reading->setup->openers, opener);
    return opener;
}

void openers_take_sign(struct reading *reading, const struct node *node, const char *setting,
                       const char *written)
{
    FOR_EACH (sign, reading->kind->signs) {
        if (!pattern_matches(sign->matches, setting))
            continue;
        opener_add(reading, node, arena_format(reading->arena, "sets %s", written))->cause->gaps =
            sign->gaps;
        return;
    }
}

void openers_take_entry(struct reading *reading, const struct node *entry)
{
    struct nodes items = node_items(reading->arena, entry);
    FOR_EACH (item, items) {
        const char *setting = arena_format(reading->arena, "%s=%s", entry->key, item->text);
        if (item->kind == NODE_TEXT)
            openers_take_sign(reading, item, setting, setting);
    }
}

void openers_take_signs(struct reading *reading, const struct node *map)
{
    FOR_EACH (entry, node_children(map))
        openers_take_entry(reading, entry);
}
