#include "scan/containers/containers.h"

#include "common/formats/codec.h"
#include "common/trees/edit.h"

#include <string.h>

/* Of these entries, each layer's adds to the others'. Of any other, the file's own counts. */
#define ADDS_UP                                                                                    \
    "^(mounts|capAdd|securityOpt|privileged|init|(container|remote)Env|[A-Za-z]*Command)$"
#define FOR_BUILDING "^(features|overrideFeatureInstallOrder|remoteUser|containerUser)$"

static const char *dumped(struct arena *arena, const json_t *value)
{
    return arena_adopt(arena, must(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)));
}

const char *label_without_file(struct reading *reading, const struct image_facts *facts,
                               const char *tag)
{
    struct arena *arena = reading->arena;
    json_t *label = arena_keep(arena, json_loads(facts->metadata, 0, NULL));
    json_t *last = json_is_array(label) ? json_array_get(label, json_array_size(label) - 1) : label;
    struct texts repeated = {0};
    EACH_MEMBER (key, value, last)
        if (pattern_matches(ADDS_UP, key))
            APPEND(arena, repeated, arena_text(arena, key));
    if (!repeated.count || get_member(last, "id"))
        return facts->metadata;
    FOR_EACH (key, repeated)
        json_object_del(last, key);
    NOTE(reading, "`devcontainer build` copied the file's entries into the image's label. Only the "
                  "file's own count here.");
    const char *command = arena_format(
        arena, "echo FROM %s | DOCKER_BUILDKIT=0 docker build --tag %s --label %s -\n", tag, tag,
        shell_word(arena, arena_format(arena, "devcontainer.metadata=%s", dumped(arena, label))));
    return build_with(reading, &(struct project_copy){.arena = arena}, "the image's label",
                      command) < 0
               ? NULL
               : dumped(arena, label);
}

static void take_layer(struct reading *reading, const struct node *entry, const struct node *layer)
{
    struct arena *arena = reading->arena;
    FOR_EACH (mount, node_children(node_child(layer, "mounts")))
        mount_take(reading, mount_parse(reading, mount, mount->text, reading->setup->folder), true);
    FOR_EACH (part, layer->children) {
        struct nodes items = node_items(arena, part);
        FOR_EACH (item, items) {
            const char *setting = arena_format(arena, "%s=%s", part->key, item->text);
            if (!pattern_matches("^(privileged|capAdd|securityOpt)$", part->key))
                continue;
            risks_take_sign(reading, entry, setting, setting);
            containers_take_setting(reading, entry, setting);
        }
    }
}

void label_take(struct reading *reading, const struct node *entry, const char *label)
{
    struct error unread;
    label = text_or(label, "");
    const struct tree *tree = *label ? tree_parse(reading->arena, entry->tree->name, SYNTAX_JSON,
                                                  label, strlen(label), &unread)
                                     : NULL;
    struct nodes layers = node_items(reading->arena, tree ? tree->root : NULL);
    const struct kind *own = reading->kind;
    size_t before = reading->setup->risks.count;
    reading->kind = reading->setup->kind;
    FOR_EACH (layer, layers)
        take_layer(reading, entry, layer);
    reading->kind = own;
    for (; before < reading->setup->risks.count; before++) {
        struct risk *risk = reading->setup->risks.items[before];
        bool is_feature = entry->parent && text_equal(entry->parent->key, "features");
        risk->node = entry;
        risk->is_needed |= !is_feature;
        risk->cause->file = entry->tree->name;
        risk->cause->line = entry->line;
        risk->cause->text = arena_format(reading->arena, "has %s that %s",
                                         is_feature ? "a feature" : "an image", risk->cause->text);
    }
}

static json_t *value_of(struct reading *reading, const struct node *node)
{
    if (node->kind == NODE_TEXT)
        return node->is_string ? make_text(variables_fill(reading, node, node->text, USE_OTHER))
                               : json_loads(text_or(node->text, "null"), JSON_DECODE_ANY, NULL);
    json_t *value = node->kind == NODE_MAP ? json_object() : json_array();
    FOR_EACH (child, node->children)
        if (node->kind == NODE_MAP)
            set_member(value, child->key, value_of(reading, child));
        else
            push(value, value_of(reading, child));
    return value;
}

static bool is_local(const struct node *feature)
{
    return *feature->key == '.';
}

/* What a feature is made from goes among the files, and so into the cache's key. If its registry
 * does not answer here, the CLI's own attempt says why. */
static void take_feature(struct reading *reading, const struct node *feature, const char *folder,
                         struct project_copy *files)
{
    struct arena *arena = reading->arena;
    struct scan *scan = reading->scan;
    struct registry *registry = scan->request->registry;
    struct error unread;
    if (is_local(feature)) {
        const char *path = path_from(arena, folder, feature->key);
        const struct buffer *own = project_read(
            scan->project, path_from(arena, path, "devcontainer-feature.json"), &unread);
        build_add_files(reading, files, path);
        label_take(reading, feature, own ? buffer_text(own) : NULL);
    } else if (!scan->request->lists_only &&
               pattern_matches("^[a-z0-9][A-Za-z0-9_.:-]*/[A-Za-z0-9_][A-Za-z0-9_./:@-]*$",
                               feature->key)) {
        const char *manifest =
            text_or(registry->describe(registry, image_with_tag(arena, feature->key), &unread), "");
        json_auto_t *parsed = json_loads(manifest, 0, NULL);
        project_put(files, arena_format(arena, SCAN_FOLDER "/feature-%zu", files->files.count),
                    manifest);
        label_take(reading, feature,
                   get_text(get_member(parsed, "annotations"), "dev.containers.metadata"));
    }
}

/* The CLI gets a file with only what a build needs, so that the label repeats nothing. */
static int build_features(struct reading *reading, struct nodes lacking, struct image *image)
{
    struct arena *arena = reading->arena;
    const struct node *root = reading->containers.features;
    const char *folder = path_parent(arena, tree_path(reading->scan, root->tree));
    const char *config = path_from(arena, folder, "devcontainer.json");
    struct project_copy files = {.arena = arena};
    json_auto_t *file = pack_value("{s:s}", "image", image->tag);
    FOR_EACH (entry, root->children)
        if (pattern_matches(FOR_BUILDING, entry->key))
            set_member(file, entry->key, value_of(reading, entry));
    FOR_EACH (feature, node_children(node_child(root, "features")))
        if (CONTAINS(lacking, feature))
            take_feature(reading, feature, folder, &files);
        else
            json_object_del(get_member(file, "features"), feature->key);
    build_add_files(reading, &files, path_from(arena, folder, "devcontainer-lock.json"));
    project_put(&files, config, dumped(arena, file));
    image->tag = arena_format(arena, "localhost/scanned-%zu-with-features", reading->images);
    NOTE(reading, "Its features are built in the test VM.");
    return build_with(reading, &files, "the features",
                      arena_format(arena,
                                   "/usr/local/lib/scan/cli.cjs build --workspace-folder "
                                   "\"$FILES\"%s --config \"$FILES\"%s --image-name %s\n",
                                   shell_word(arena, reading->setup->folder),
                                   shell_word(arena, config), image->tag));
}

static const struct known_feature *known_as(const struct reading *reading,
                                            const struct node *feature)
{
    FOR_EACH (known, reading->setup->kind->features)
        if (pattern_matches(known->matches, feature->key))
            return known;
    return NULL;
}

int features_provide(struct reading *reading, struct image *image, const char *label)
{
    struct arena *arena = reading->arena;
    struct nodes lacking = {0};
    struct texts names = {0};
    FOR_EACH (feature, node_children(node_child(reading->containers.features, "features")))
        if (!strstr(text_or(label, ""), arena_format(arena, "\"%s\"", feature->key)) &&
            !text_equal(feature->text, "false"))
            APPEND(arena, lacking, feature);
    if (!lacking.count)
        return 0;
    if (reading->scan->request->registry && !image->is_stand_in)
        return build_features(reading, lacking, image);
    reading->containers.lacking = lacking;
    FOR_EACH (feature, lacking) {
        const struct known_feature *known = known_as(reading, feature);
        APPEND(arena, names, feature->key);
        reading->containers.lacks_unknown_feature |= !known;
        if (known && known->adds)
            label_take(reading, feature, dumped(arena, verbatim_value(known->adds)));
    }
    DIFFERS(reading, DIFFERS_IN_IMAGE, "These features were left out: %s. `--online` builds them.",
            texts_join(arena, names, ", "));
    return 0;
}

const struct tree *features_replace(struct reading *reading, const struct tree *copy)
{
    struct arena *arena = reading->arena;
    while (copy && node_children(node_child(copy->root, "features")).count)
        copy = tree_remove_node(arena, node_child(copy->root, "features"));
    FOR_EACH (feature, reading->containers.lacking) {
        const struct known_feature *known = known_as(reading, feature);
        EACH_MEMBER (key, value, known ? verbatim_value(known->adds) : NULL) {
            struct texts place = texts_split(arena, key, "/");
            EACH (item, value)
                copy = copy ? tree_append(arena, copy, place, item) : NULL;
            if (copy && !json_is_array(value))
                copy = tree_set(arena, copy, place, value);
        }
    }
    return copy;
}
