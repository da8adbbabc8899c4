/* A Kubernetes pod, by itself or in whatever wraps it. families/kubernetes/setups/adapt.jq changes
 * what a lone node cannot provide, and this file tells the user of each such change. */
#include "scan/containers/containers.h"

#include "common/catalogue/customise.h"
#include "common/catalogue/rules.h"

#include <string.h>

#define IMAGES "/usr/local/lib/kubernetes/images"

struct pod {
    const struct node *spec;
    size_t object; /* its place among the file's objects */
};

struct pods {
    struct pod **items;
    size_t count;
};

/* As kubectl counts them: each document, or each item of a list. */
static struct nodes objects_in(struct arena *arena, const struct tree *tree)
{
    struct nodes objects = {0};
    FOR_EACH (document, tree->documents) {
        bool is_list = text_ends(node_text(document, "kind"), "List");
        FOR_EACH (item, is_list ? node_children(node_child(document, "items")) : (struct nodes){0})
            APPEND(arena, objects, item);
        if (!is_list)
            APPEND(arena, objects, document);
    }
    return objects;
}

static void find_pods(struct arena *arena, const struct node *node, size_t object,
                      struct pods *pods)
{
    const struct node *containers = node_child(node, "containers");
    if (containers && containers->kind == NODE_LIST && containers->children.count) {
        APPEND(arena, *pods, ARENA_NEW(arena, (struct pod){node, object}));
        return;
    }
    FOR_EACH (child, node->children)
        find_pods(arena, child, object, pods);
}

static struct pods pods_in(struct arena *arena, const struct tree *tree)
{
    struct pods pods = {0};
    struct nodes objects = objects_in(arena, tree);
    FOR_EACH (object, objects)
        if (node_child(object, "kind"))
            find_pods(arena, object, object_at, &pods);
    return pods;
}

static bool has_pod(struct arena *arena, const struct tree *tree)
{
    return pods_in(arena, tree).count;
}

/* The one that is asked for, the only one, or the only one with a usual name. */
static const struct node *sandbox_of(struct reading *reading, const struct tree *tree,
                                     const struct pod **chosen)
{
    const char *wanted = reading->scan->request->service;
    struct pods pods = pods_in(reading->arena, tree);
    struct texts names = {0}, likely = {0};
    const struct node *found = NULL;
    size_t fitting = 0;
    FOR_EACH (pod, pods) {
        struct nodes containers = node_child(pod->spec, "containers")->children;
        FOR_EACH (container, containers) {
            const char *name = node_text(container, "name");
            APPEND(reading->arena, names, name);
            if (pods.count > 1 || is_like_sandbox(name))
                APPEND(reading->arena, likely, name);
            if (wanted ? !text_equal(name, wanted)
                       : pods.count + containers.count > 2 && !pattern_matches(USUAL_NAMES, name))
                continue;
            fitting++;
            found = container;
            *chosen = pod;
        }
    }
    if (fitting == 1 && !wanted)
        sandbox_check_guess(reading, node_text(found, "name"), likely);
    if (fitting == 1)
        return found;
    fail_input(reading->scan->err,
               "It is unclear which container is the sandbox; --service has to name one "
               "alone of: %s",
               texts_join(reading->arena, names, ", "));
    return NULL;
}

static const struct node *named(const struct node *list, const char *name)
{
    FOR_EACH (item, node_children(list))
        if (text_equal(node_text(item, "name"), name))
            return item;
    return NULL;
}

static void take_volumes(struct reading *reading, const struct node *spec,
                         const struct node *sandbox)
{
    struct arena *arena = reading->arena;
    FOR_EACH (volume, node_children(node_child(spec, "volumes"))) {
        const char *path = node_text(volume, "hostPath/path");
        if (*path == '/' && !path_lies_in(WORLD_WORKSPACE, path_from(arena, "/", path)))
            texts_add(arena, &reading->planted, path_from(arena, "/", path));
        if (!*path && !node_child(volume, "emptyDir"))
            DIFFERS(reading, DIFFERS_IN_RESOURCE, "An empty folder stands in for the volume at %s.",
                    node_place(arena, volume));
    }
    FOR_EACH (mount, node_children(node_child(sandbox, "volumeMounts"))) {
        const char *path = node_text(named(node_child(spec, "volumes"), node_text(mount, "name")),
                                     "hostPath/path");
        if (*path != '/')
            continue;
        if (node_child(mount, "subPathExpr"))
            DIFFERS(reading, DIFFERS_IN_ENTRY,
                    "Nothing was planted at the path of %s, which depends on a variable.",
                    node_place(arena, mount));
        struct mount folder = mount_of_path(reading, mount,
                                            arena_format(arena, "%s%s%s", path,
                                                         node_child(mount, "subPath") ? "/" : "",
                                                         node_text(mount, "subPath")),
                                            "/");
        folder.read_only = text_equal(node_text(mount, "readOnly"), "true");
        mount_take(reading, folder, true)->is_needed = false;
    }
}

/* A secret of the cluster's becomes a variable of the launcher's, which gets a canary. */
static void take_variables(struct reading *reading, const struct node *container, bool is_sandbox)
{
    size_t before = reading->setup->risks.count;
    FOR_EACH (variable, node_children(node_child(container, "env")))
        if (node_at(variable, "valueFrom/secretKeyRef")
                ? !variables_pass_secret(reading, variable, node_text(variable, "name"))
                : node_at(variable, "valueFrom/configMapKeyRef") != NULL)
            DIFFERS(reading, DIFFERS_IN_VARIABLE, "The variable at %s has a made-up value.",
                    node_place(reading->arena, variable));
    FOR_EACH (source, node_children(node_child(container, "envFrom")))
        DIFFERS(reading, DIFFERS_IN_ENTRY, "The variables that %s passes in were not tried.",
                node_place(reading->arena, source));
    if (!is_sandbox)
        reading->setup->risks.count = before;
}

static int take_container(struct reading *reading, const struct node *container, bool is_sandbox,
                          json_t *images)
{
    struct arena *arena = reading->arena;
    struct image image;
    const char *name = node_text(container, "name");
    const struct node *entry = node_child(container, "image");
    if (!pattern_matches("^[a-z0-9]([a-z0-9-]*[a-z0-9])?$", name))
        return node_fail(container, reading->scan->err,
                         "a container needs a name of small letters, digits and dashes");
    struct image_need need = {.entry = entry ? entry : container,
                              .service = name,
                              .name = node_text(container, "image"),
                              .shown = node_text(container, "image"),
                              .is_sandbox = is_sandbox,
                              .engine = IMAGES};
    int result = images_provide(reading, &need, &image);
    if (result != 0)
        return result;
    set_member(images, name,
               pack_value("{s:s, s:b}", "tag", image.tag, "stands_in", image.is_stand_in));
    take_variables(reading, container, is_sandbox);
    FOR_EACH (limit, node_children(node_at(container, "resources/limits")))
        if (!pattern_matches("^(cpu|memory)$", limit->key))
            DIFFERS(reading, DIFFERS_IN_ENTRY, "The limit or device at %s was dropped.",
                    node_place(arena, limit));
    return 0;
}

static void take_policy(struct reading *reading, const struct node *policy)
{
    const struct rule_reading rules = {reading->arena, reading->setup->profile, policy->tree->name,
                                       NULL};
    DIFFERS(reading, DIFFERS_IN_ENTRY,
            "The network policy at %s was not tried, so the findings on the network are those of "
            "a pod without it.",
            node_place(reading->arena, policy));
    rules_add(&rules, (struct written_rule){.text = "network policy",
                                            .line = policy->line,
                                            .kind = RULE_HOST,
                                            .reason = "the test VM has nothing that enforces one"});
}

static void take_cluster(struct reading *reading, const struct node *spec, struct nodes objects)
{
    const struct node *class = node_child(spec, "runtimeClassName");
    FOR_EACH (object, objects) {
        if (text_ends(node_text(object, "kind"), "NetworkPolicy"))
            take_policy(reading, object);
        if (node_at(object, "spec/networkPolicy"))
            take_policy(reading, node_at(object, "spec/networkPolicy"));
    }
    if (node_child(spec, "resourceClaims"))
        DIFFERS(reading, DIFFERS_IN_ENTRY, "The devices that %s claims were dropped.",
                node_place(reading->arena, node_child(spec, "resourceClaims")));
    if (class)
        DIFFERS(reading, DIFFERS_IN_ENTRY, "runc stands in for the runtime class at %s.",
                node_place(reading->arena, class));
    if (!text_equal(node_text(spec, "automountServiceAccountToken"), "false"))
        DIFFERS(reading, DIFFERS_IN_ENTRY,
                "The pod may get its service account's token, which was not tried. "
                "Set automountServiceAccountToken to false.");
    DIFFERS(reading, DIFFERS_BY_SCHEDULING,
            "The pod runs on a lone node, with no admission rules, probes, requests or limit "
            "on the processor.");
    DIFFERS(reading, DIFFERS_BY_RUNNER, "The project is copied into an emptyDir volume.");
}

/* The keys and positions that lead from its object to a node. */
static json_t *path_to(const struct node *node, const struct node *object)
{
    if (node == object)
        return json_array();
    json_t *path = path_to(node->parent, object);
    push(path, node->parent->kind == NODE_LIST
                   ? json_integer((json_int_t)POSITION(node->parent->children, node))
                   : make_text(node->key));
    return path;
}

static int read_pod(struct reading *reading, struct texts files)
{
    struct arena *arena = reading->arena;
    const struct pod *pod = NULL;
    const struct tree *tree = reading_take(reading, FIRST(files), SYNTAX_YAML);
    if (!tree)
        return -1;
    const struct node *sandbox = reading->setup->sandbox = sandbox_of(reading, tree, &pod);
    if (!sandbox)
        return UNTESTED;
    struct nodes objects = objects_in(arena, tree);
    json_auto_t *plan = pack_value("{s:I, s:o, s:{}}", "object", (json_int_t)pod->object, "path",
                                   path_to(pod->spec, objects.items[pod->object]), "images");
    FOR_EACH (list, pod->spec->children)
        FOR_EACH (container, list->children)
            if (pattern_matches("^(initC|c)ontainers$", list->key) &&
                take_container(reading, container, container == sandbox,
                               get_member(plan, "images")) != 0)
                return -1;
    if (!text_equal(text_or(node_text(pod->spec, "restartPolicy"), "Always"), "Always")) {
        put_text(plan, "sleeper", node_text(sandbox, "name"));
        DIFFERS(reading, DIFFERS_BY_RUNNER,
                "The pod is meant to end, so the payloads take the place of the command of %s.",
                node_text(sandbox, "name"));
    }
    take_volumes(reading, pod->spec, sandbox);
    take_cluster(reading, pod->spec, objects);
    risks_take_signs(reading, pod->spec);
    risks_take_signs(reading, node_child(sandbox, "securityContext"));
    profile_grow_memory(
        reading->setup->profile,
        arena_format(arena, "--memory=%s", node_text(sandbox, "resources/limits/memory")));
    json_object_del(reading->setup->profile, "grant"); /* the file says what the pod is given */
    reading_set(reading, "container", node_text(sandbox, "name"));
    reading_place(reading, SCAN_FOLDER "/pod.yaml", tree->text);
    reading_place(reading, SCAN_FOLDER "/plan.json", arena_adopt(arena, must(json_dumps(plan, 0))));
    return reading_end(reading);
}

const struct reader pod_reader = {.name = "pod",
                                  .rank = 4,
                                  .takes_several_documents = true,
                                  .recognises = has_pod,
                                  .read = read_pod};
