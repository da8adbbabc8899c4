/* The entries of a set-up that let something in or out. */
#include "scan/setups/setups.h"

/* What a firewall's rules decide. */
#define FIREWALL_LEAKS "restart network dns allowlist host-network private-name"
#define ONLY_FIREWALL "^(sudo +)?((ba)?sh +)?[A-Za-z0-9_./-]*[Ff]irewall[A-Za-z0-9_.-]*$"

struct risk *risk_add(struct reading *reading, const struct node *node, const char *text)
{
    struct arena *arena = reading->arena;
    struct cause cause = {.file = node->tree->name, .line = node->line, .text = text};
    struct risk *risk =
        ARENA_NEW(arena, (struct risk){.cause = ARENA_NEW(arena, cause), .node = node});
    APPEND(arena, reading->setup->risks, risk);
    return risk;
}

void risks_take_sign(struct reading *reading, const struct node *node, const char *setting,
                     const char *written)
{
    FOR_EACH (rule, reading->kind->signs) {
        if (!pattern_matches(rule->matches, setting))
            continue;
        risk_add(reading, node, arena_format(reading->arena, "sets %s", written))->cause->gaps =
            rule->gaps;
        return;
    }
}

void risks_take_entry(struct reading *reading, const struct node *entry)
{
    struct nodes items = node_items(reading->arena, entry);
    FOR_EACH (item, items) {
        const char *setting = arena_format(reading->arena, "%s=%s", entry->key, item->text);
        if (item->kind == NODE_TEXT)
            risks_take_sign(reading, item, setting, setting);
    }
}

void risks_take_signs(struct reading *reading, const struct node *map)
{
    FOR_EACH (entry, node_children(map))
        risks_take_entry(reading, entry);
}

bool speaks_of_firewall(const struct reading *reading, const struct node *command)
{
    return pattern_matches("iptables|nft|ipset|ufw|[Ff]irewall",
                           node_words(reading->arena, command));
}

void risks_take_command(struct reading *reading, const struct node *command, const char *when)
{
    struct arena *arena = reading->arena;
    bool is_firewall = speaks_of_firewall(reading, command);
    struct risk *risk = risk_add(reading, command,
                                 arena_format(arena, "runs %s%s%s", command->key,
                                              is_firewall ? ", with its firewall," : "", when));
    risk->is_needed = true;
    risk->cause->gaps = texts_split(arena, is_firewall ? FIREWALL_LEAKS : "restart", " ");
    risk->is_only_firewall = text_ends(command->key, "Command") &&
                             pattern_matches(ONLY_FIREWALL, node_words(arena, command));
}
