/* The settings of a coding agent, or of an agent's sandbox. */
#include "scan/setups/setups.h"

#include "common/catalogue/config.h"
#include "common/catalogue/customise.h"
#include "common/catalogue/inside.h"

/* The dev container is read once more, with what the agent needs mounted in it. */
static int put_inside(struct reading *reading, const struct setup *container)
{
    struct setup *setup = reading->setup;
    struct reading *outer = reading_begin(reading->scan, container->kind);
    if (!outer || devcontainer_read(outer, tree_path(reading->arena, container->trees.items[0]),
                                    setup->profile) < 0)
        return -1;
    json_t *both =
        arena_keep(reading->arena, profile_inside(setup->profile, outer->setup->profile,
                                                  reading->scan->shipped, reading->scan->err));
    if (!both)
        return -1;
    json_object_set(both, "changes", get_member(setup->profile, "changes"));
    setup->profile = both;
    setup->container = outer->setup;
    NOTE(reading,
         "The agent runs inside %s, which also mounts its programs and the scripted model.",
         container->trees.items[0]->name);
    return 0;
}

/* The first file takes the layer's place. The agent finds any other in the workspace by itself. */
int settings_read(struct reading *reading, struct texts files, const struct setup *container)
{
    struct setup *setup = reading->setup;
    const json_t *accepts = get_member(setup->profile, "accepts");
    const json_t *how = *reading->kind->layer
                            ? get_member(get_member(accepts, "layers"), reading->kind->layer)
                            : get_member(accepts, "config");
    if (container && get_member(setup->profile, "agent") && put_inside(reading, container) < 0)
        return -1;
    FOR_EACH (file, files) {
        const struct tree *tree = reading_take(reading, file, reading->kind->syntax);
        const struct buffer *bytes =
            tree ? project_read(reading->scan->project, file, reading->scan->err) : NULL;
        const char *source =
            bytes ? stage_bytes(reading->scan, buffer_text(bytes), bytes->size) : NULL;
        if (!source || (file_at ? config_read : profile_add_config)(
                           setup->profile, how, source, tree->name, reading->scan->err) < 0)
            return -1;
    }
    setup->sandbox = setup->trees.items[0]->root;
    return 0;
}
