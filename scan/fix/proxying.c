#include "scan/fix/proxying.h"

#include "common/formats/codec.h"
#include "common/trees/edit.h"
#include "scan/proxy/holding.h"

#include <string.h>

#define SHARES_NETWORK "service:"

bool entry_has_key(const struct scan *scan, const struct setup *setup, const struct node *entry)
{
    FOR_EACH (risk, setup->risks)
        if (risk->node == entry && key_behind(scan, risk))
            return true;
    return false;
}

static void wish_keys(const struct scan *scan, const struct setup *setup, struct proxying *proxying)
{
    struct arena *arena = scan->arena;
    struct proxy_wishes *wishes = &proxying->wishes;
    FOR_EACH (key, scan->keys.lines) {
        bool is_passed = false, is_named = false;
        FOR_EACH (risk, setup->risks) {
            if (key_behind(scan, risk) != key)
                continue;
            is_passed = true;
            is_named |= !risk->key_file;
            if (risk->key_file)
                texts_add(arena, &proxying->key_files, risk->key_file);
        }
        if (!is_passed && key_at >= scan->keys.given)
            continue;
        allowed_add(arena, &wishes->lines, *key);
        if (!is_named)
            texts_add(arena, &wishes->unnamed, key->variable);
    }
}

/* A service that builds the project's own code, or is reached from outside, is left its way out. */
static bool keeps_way_out(const struct node *service)
{
    return node_child(service, "networks") || node_child(service, "ports") ||
           node_child(service, "build") || node_child(service, "extends");
}

/* The service whose network the sandbox has: itself, unless it shares another's. */
static const struct node *network_holder(const struct setup *setup)
{
    const char *mode = node_text(setup->service, "network_mode");
    const struct node *other = text_starts(mode, SHARES_NETWORK)
                                   ? FIND(setup->other_services, key, mode + strlen(SHARES_NETWORK))
                                   : NULL;
    return other ? other : setup->service;
}

static const char *sentence_on(struct arena *arena, const char *start, struct texts names)
{
    return names.count ? arena_format(arena, " %s %s.", start, texts_join(arena, names, ", ")) : "";
}

static const char *in_words(const struct scan *scan, const struct setup *setup,
                            const struct proxy_wishes *wishes)
{
    struct arena *arena = scan->arena;
    struct texts hosts = {0}, keys = {0}, closed = {0}, gone = {0};
    FOR_EACH (line, wishes->lines) {
        texts_add(arena, &hosts, line->host);
        if (*line->variable)
            APPEND(arena, keys, line->variable);
    }
    FOR_EACH (service, setup->other_services)
        if (service == network_holder(setup) ||
            (!keeps_way_out(service) && !node_child(service, "network_mode")))
            APPEND(arena, closed, service->key);
    FOR_EACH (risk, setup->risks) {
        const char *place = node_place(arena, risk->node);
        if (risk->key_file && key_behind(scan, risk))
            texts_add(arena, &gone, arena_format(arena, "the other variables of %s", place));
        if (risk->is_only_firewall)
            APPEND(arena, gone, arena_format(arena, "the firewall of %s", place));
    }
    if (node_child(network_holder(setup), "ports") || node_child(setup->sandbox, "appPort"))
        APPEND(arena, gone, "its published ports");
    return arena_format(
        arena, "Make a proxy the only way out.%s%s%s%s", sentence_on(arena, "It allows", hosts),
        sentence_on(arena, "It keeps", keys), sentence_on(arena, "The sandbox loses", gone),
        sentence_on(arena, "These get the sandbox's network, and no other:", closed));
}

const struct proxying *proxying_for(const struct scan *scan, const struct setup *setup)
{
    struct arena *arena = scan->arena;
    const struct kind *kind = setup->service_kind ? setup->service_kind : setup->kind;
    struct proxying proxying = {0};
    struct proxy_wishes *wishes = &proxying.wishes;
    struct texts named = scan->custom->allow_hosts;
    struct error unfit;
    if (!FIND(kind->remedies, id, "proxy") || setup->proxy_folder)
        return NULL;
    wish_keys(scan, setup, &proxying);
    if (allowed_add_named(arena, &wishes->lines, named, &unfit) < 0 ||
        (!wishes->lines.count && !setup->other_services.count))
        return NULL;
    struct allowed_hosts usual = everyday_hosts(arena, scan->everyday);
    FOR_EACH (line, usual)
        if (!named.count && !*line->variable)
            allowed_add(arena, &wishes->lines, *line);
    FOR_EACH (service, setup->other_services)
        APPEND(arena, wishes->services, service->key);
    proxying.says = in_words(scan, setup, wishes);
    return ARENA_NEW(arena, proxying);
}

/* The entry names the key by itself, or refers to it. */
static const char *with_placeholder(struct arena *arena, const struct node *node, const char *name)
{
    const char *placeholder = node->tree->syntax == SYNTAX_YAML
                                  ? arena_format(arena, "${%s:+" KEY_PLACEHOLDER "}", name)
                                  : KEY_PLACEHOLDER;
    const char *text = node->text, *done = "";
    for (const char *sign; (sign = strchr(text, '$'));) {
        struct reference reference = reference_at(arena, sign, node->tree->syntax);
        bool is_key = text_equal(reference.name, name);
        done = arena_format(arena, "%s%.*s%s", done,
                            (int)(sign - text) + (is_key ? 0 : (int)reference.length), text,
                            is_key ? placeholder : "");
        text = sign + reference.length;
    }
    return *done   ? arena_format(arena, "%s%s", done, text)
           : *text ? arena_format(arena, "%s=%s", text, placeholder)
                   : placeholder;
}

static bool move_key(struct editing *editing, const struct risk *risk)
{
    struct arena *arena = editing->arena;
    if (risk->key_file)
        return editing_take_out(editing, risk);
    const struct node *node =
        node_in(arena, editing_current(editing, risk->node->tree), risk->node);
    if (!node || node->kind != NODE_TEXT)
        return false;
    json_auto_t *value = make_text(with_placeholder(arena, node, risk->cause->variable));
    return editing_commit(editing, tree_replace(arena, node, value));
}

static bool edit_service(struct editing *editing, const struct node *service, enum edit_kind kind,
                         const char *place, json_t *value)
{
    const struct edit edit = {kind, place, "", value ? verbatim_in(editing->arena, value) : NULL};
    return editing_apply(editing, service, &edit, NULL);
}

static bool join_network(struct editing *editing, const struct node *service)
{
    const struct node *own = node_child(service, "networks");
    if (node_child(service, "network_mode"))
        return true;
    if (own && own->kind == NODE_MAP)
        return edit_service(editing, service, EDIT_SET, "networks/" PROXY_NETWORK, json_object());
    if (!own && keeps_way_out(service))
        return edit_service(editing, service, EDIT_SET, "networks",
                            split_words("default " PROXY_NETWORK));
    return edit_service(editing, service, EDIT_APPEND, "networks", make_text(PROXY_NETWORK));
}

/* A list of names cannot say that the proxy has to be ready, so it becomes a map, unless that would
 * lose a comment. */
static bool await_proxy(struct editing *editing, const struct node *service)
{
    const struct node *list = node_child(service, "depends_on");
    json_t *ready = pack_value("{s:s}", "condition", "service_healthy");
    if (!list || list->kind == NODE_MAP)
        return edit_service(editing, service, EDIT_SET, "depends_on/" PROXY_SERVICE, ready);
    json_t *all = json_object();
    FOR_EACH (item, list->children)
        set_member(all, item->text, pack_value("{s:s}", "condition", "service_started"));
    set_member(all, PROXY_SERVICE, ready);
    const char *text = list->tree->text;
    if (!memchr(text + list->start, '#', list->end + strcspn(text + list->end, "\n") - list->start))
        return edit_service(editing, service, EDIT_SET, "depends_on", all);
    json_decref(all);
    return edit_service(editing, service, EDIT_APPEND, "depends_on", make_text(PROXY_SERVICE));
}

static bool move_services(struct editing *editing, const struct setup *setup)
{
    const struct node *holder = network_holder(setup);
    struct texts gone = texts_split(editing->arena, "network_mode networks ports dns", " ");
    FOR_EACH (key, gone)
        if (!edit_service(editing, holder, EDIT_REMOVE, key, NULL))
            return false;
    FOR_EACH (service, setup->other_services)
        if (service != holder && !join_network(editing, service))
            return false;
    return edit_service(editing, holder, EDIT_APPEND, "networks", make_text(PROXY_NETWORK)) &&
           await_proxy(editing, setup->service);
}

bool proxying_prepare(struct editing *editing, const struct setup *setup)
{
    FOR_EACH (risk, setup->risks)
        if ((key_behind(editing->scan, risk) && !move_key(editing, risk)) ||
            (risk->is_only_firewall && !editing_take_out(editing, risk)))
            return false;
    return !setup->service || move_services(editing, setup);
}

json_t *proxying_values(const struct scan *scan, const struct setup *setup,
                        const struct proxying *proxying)
{
    struct arena *arena = scan->arena;
    const char *base =
        setup->service ? path_parent(arena, tree_path(scan, setup->service->tree)) : setup->folder;
    const char *own = path_between(arena, base, path_from(arena, setup->folder, PROXY_COMPOSE));
    const char *flags = "";
    struct texts files = {0};
    FOR_EACH (path, proxying->key_files) {
        const char *name = path_between(arena, base, path);
        flags = arena_format(arena, "%s --env-file %s", flags, path_word(arena, name));
        /* Compose reads that one by itself. */
        if (!text_equal(name, ".env"))
            APPEND(arena, files, name);
    }
    return pack_value(
        "{s:o, s:o, s:o}", "variables",
        make_text(path_between(arena, base, path_from(arena, setup->folder, PROXY_VARIABLES))),
        "key_flags", make_text(flags), "included",
        files.count
            ? pack_value("{s:o, s:o}", "path", make_text(own), "env_file", value_texts(files))
            : make_text(own));
}

static void add_all(struct arena *arena, struct texts *to, struct texts more)
{
    FOR_EACH (text, more)
        texts_add(arena, to, text);
}

bool proxying_add_files(const struct scan *scan, struct changes changes, const struct setup *setup,
                        struct pairs *files)
{
    struct arena *arena = scan->arena;
    struct proxy_wishes all = {0};
    FOR_EACH (change, changes) {
        if (!change->proxying || !text_equal(change->setup->folder, setup->folder))
            continue;
        const struct proxy_wishes *wishes = &change->proxying->wishes;
        FOR_EACH (line, wishes->lines)
            allowed_add(arena, &all.lines, *line);
        add_all(arena, &all.unnamed, wishes->unnamed);
        add_all(arena, &all.services, wishes->services);
    }
    struct pairs adapted = everyday_adapt(arena, scan->everyday, &all);
    FOR_EACH (file, adapted) {
        const char *path = path_from(arena, setup->folder, file->name);
        struct error absent;
        const struct buffer *own = project_read(scan->project, path, &absent);
        if (!text_starts(file->name, PROXY_FOLDER) && !text_equal(file->name, PROXY_VARIABLES))
            continue;
        if (own && !text_equal(buffer_text(own), file->text))
            return false;
        pairs_set(arena, files, project_name(scan->project, path), file->text);
    }
    return true;
}
