// Builds a tree with toml++, which has no interface for C.
extern "C" {
#include "common/trees/parsers.h"
}

#include <algorithm>
#include <toml++/toml.h>
#include <vector>

namespace
{

struct reading {
    struct arena *arena;
    struct tree *tree;
    std::vector<std::vector<size_t>> offsets; // toml++ counts lines and characters, from 1
};

size_t offset_of(const reading &reading, toml::source_position position)
{
    const auto &line =
        reading.offsets[std::clamp<size_t>(position.line, 1, reading.offsets.size()) - 1];
    return line[std::clamp<size_t>(position.column, 1, line.size()) - 1];
}

void take(const reading &reading, struct node *parent, const toml::key *key,
          const toml::node &value)
{
    struct node *node = node_add(reading.arena, reading.tree, parent);
    toml::source_position start = key ? key->source().begin : value.source().begin;
    node->key = key ? arena_text(reading.arena, key->data()) : "";
    node->line = std::max<long long>(start.line, 1);
    node->start = offset_of(reading, start);
    node->value = offset_of(reading, value.source().begin);
    node->end = offset_of(reading, value.source().end);
    if (const toml::table *table = value.as_table()) {
        node->kind = NODE_MAP;
        node->is_flow = table->is_inline();
        for (const auto &[name, member] : *table)
            take(reading, node, &name, member);
        std::stable_sort(node->children.items, node->children.items + node->children.count,
                         [](const auto *a, const auto *b) { return a->start < b->start; });
    } else if (const toml::array *array = value.as_array()) {
        node->kind = NODE_LIST;
        node->is_flow = !array->is_array_of_tables();
        for (const toml::node &item : *array)
            take(reading, node, nullptr, item);
    } else {
        node->is_string = value.is_string();
        node->text = node->is_string
                         ? arena_text(reading.arena, value.as_string()->get().c_str())
                         : arena_format(reading.arena, "%.*s", int(node->end - node->value),
                                        reading.tree->text + node->value);
    }
}

} // namespace

int parse_toml_tree(struct arena *arena, struct tree *tree, struct error *err)
{
    std::string_view text = tree->text;
    reading reading{arena, tree, {{}}};
    size_t dots = 0;
    for (size_t i = text.rfind(BYTE_ORDER_MARK, 0) == 0 ? 3 : 0; i <= text.size(); i++) {
        if ((tree->text[i] & 0xc0) != 0x80)
            reading.offsets.back().push_back(i);
        // toml++ goes one call deeper for each dot of a key, and sets no limit.
        dots = tree->text[i] == '\n' ? 0 : dots + (tree->text[i] == '.');
        if (dots > 1000)
            return fail_input(err, "%s:%zu: more dots on a line than the limit of 1000", tree->name,
                              reading.offsets.size());
        if (tree->text[i] == '\n')
            reading.offsets.emplace_back();
    }
    try {
        take(reading, nullptr, nullptr, toml::parse(text));
        return 0;
    } catch (const toml::parse_error &problem) {
        // What toml++ says that it saw may be a secret.
        std::string_view what = problem.what();
        what = what.substr(0, what.find(", saw "));
        return fail_input(err, "%s:%u: not valid TOML: %.*s", tree->name,
                          problem.source().begin.line, static_cast<int>(what.size()), what.data());
    }
}
