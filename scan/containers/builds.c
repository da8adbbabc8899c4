/* Builds an image in the test VM. The stage of the images is cached by its files, so a build gets
 * only those that it is made from, and an edit to any other builds nothing. */
#include "scan/containers/containers.h"

#include "common/catalogue/customise.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#define IS_REMOTE "^([a-z-]+://|git@)"
#define UNDERSTOOD                                                                                 \
    "^(context|dockerfile|dockerfile_inline|target|args|additional_contexts|options)$"
/* They change how an image is made or named, and not what is in it. */
#define HARMLESS                                                                                   \
    "^(<<|cache_from|cache_to|cacheFrom|no_cache|pull|tags|labels|network|shm_size|ulimits|"       \
    "platforms|x-.*)$"

static const char *filled(struct reading *reading, const struct node *node, enum use use)
{
    return node ? variables_fill(reading, node, node->text, use) : "";
}

/* From a map, or a list of NAME=VALUE. A name alone takes its value from --var. */
static struct pairs pairs_in(struct reading *reading, const struct node *holder)
{
    struct arena *arena = reading->arena;
    struct pairs pairs = {0};
    FOR_EACH (node, node_children(holder)) {
        const char *text = filled(reading, node, USE_OTHER);
        const char *name =
            text_or(node->key, arena_format(arena, "%.*s", (int)strcspn(text, "="), text));
        bool is_bare = *node->key ? !node->is_string && !*text : !strchr(text, '=');
        const char *value = is_bare      ? variables_of_tool(reading, name)
                            : *node->key ? text
                                         : strchr(text, '=') + 1;
        if (value && node->kind == NODE_TEXT)
            pairs_set(arena, &pairs, name, value);
    }
    return pairs;
}

static const char *place_of(struct arena *arena, const char *base, const char *written)
{
    return pattern_matches(IS_REMOTE "|^service:", written) ? written
                                                            : path_from(arena, base, written);
}

const struct build *build_of(struct reading *reading, const struct node *entry, const char *base,
                             const char *context, const char *file)
{
    struct arena *arena = reading->arena;
    struct build build = {.context = place_of(arena, base, context),
                          .file = file,
                          .text =
                              filled(reading, node_child(entry, "dockerfile_inline"), USE_OTHER),
                          .target = filled(reading, node_child(entry, "target"), USE_OTHER),
                          .arguments = pairs_in(reading, node_child(entry, "args")),
                          .contexts = pairs_in(reading, node_child(entry, "additional_contexts"))};
    FOR_EACH (more, build.contexts)
        more->text = place_of(arena, base, more->text);
    FOR_EACH (option, node_children(node_child(entry, "options")))
        APPEND(arena, build.options, filled(reading, option, USE_OTHER));
    FOR_EACH (other, node_children(entry))
        if (!pattern_matches(UNDERSTOOD "|" HARMLESS, other->key))
            DIFFERS(reading, DIFFERS_IN_ENTRY, "The image is built without %s, at %s.", other->key,
                    node_place(arena, other));
    return ARENA_NEW(arena, build);
}

static void add_file(struct project_copy *files, struct project_file *file)
{
    if (positions_find(files->positions, file->path) == NO_POSITION)
        project_add(files, file);
}

void build_add_files(const struct reading *reading, struct project_copy *files, const char *path)
{
    const struct project_copy *project = reading->scan->project;
    const char *real = text_or(project_resolve(project, path), path);
    FOR_EACH (file, project->files)
        if (path_lies_in(file->path, real) ||
            (S_ISLNK(file->mode) && path_lies_in(path, file->path)))
            add_file(files, file);
}

/* A link may lead to any part of the context. */
static void add_context(const struct reading *reading, struct project_copy *files,
                        const char *context, const struct dockerfile *dockerfile)
{
    const struct project_copy *project = reading->scan->project;
    bool takes_all =
        dockerfile->takes_all || !text_equal(project_resolve(project, context), context);
    FOR_EACH (file, project->files) {
        if (takes_all || !path_lies_in(file->path, context) || text_equal(file->path, context))
            continue;
        const char *name = file->path + strlen(context) + 1;
        FOR_EACH (source, dockerfile->sources) {
            bool is_taken = fnmatch(source, name, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
            takes_all |= S_ISLNK(file->mode) && (is_taken || path_lies_in(source, name));
            if (is_taken)
                add_file(files, file);
        }
    }
    build_add_files(reading, files,
                    takes_all ? context : path_from(reading->arena, context, ".dockerignore"));
}

int build_with(struct reading *reading, struct project_copy *files, const char *title,
               const char *command)
{
    struct arena *arena = reading->arena;
    struct scan *scan = reading->scan;
    json_t *profile = reading->setup->profile;
    const char *target =
        arena_format(arena, "/var/cache/sandsieve/build-%zu.tar", ++reading->containers.builds);
    reading->containers.has_real_image = true;
    if (scan->request->lists_only)
        return 0;
    const char *archive = stage_bytes(scan, "", 0);
    project_put(files, SCAN_FOLDER "/build", command);
    profile_stage_file(profile, target, SCRIPT_LOAD);
    profile_add_to_script(
        profile, "load", "",
        arena_format(arena, WORLD_SUITE "/build.sh %s %s", target, shell_word(arena, title)));
    return archive && project_pack(files, archive, scan->err) == 0
               ? profile_add_file(profile, "scan", archive, target, scan->err)
               : -1;
}

static const char *in_files(struct arena *arena, const char *place)
{
    return arena_format(arena, "%s%s", *place == '/' ? "\"$FILES\"" : "", shell_word(arena, place));
}

/* An image that is pinned by its digest cannot be loaded under that name. */
static int pull_bases(struct reading *reading, const struct build *build,
                      const struct dockerfile *dockerfile, struct texts *words)
{
    struct arena *arena = reading->arena;
    FOR_EACH (name, dockerfile->images) {
        struct image_facts facts = {0};
        const char *tagged = image_with_tag(arena, name);
        bool is_pinned = strchr(name, '@');
        if (pairs_find(build->contexts, name) || text_equal(tagged, BASE_IMAGE ":latest") ||
            texts_have(reading->containers.own_images, tagged))
            continue;
        const char *tag =
            is_pinned ? arena_format(arena, "localhost/pinned-%zu-%zu", reading->images, name_at)
                      : name;
        int result = images_pull(reading, NULL, name, tag, &facts);
        if (result != 0)
            return result;
        if (is_pinned)
            APPEND(arena, *words,
                   arena_format(arena, "--build-context %s=docker-image://%s", name, tag));
    }
    return 0;
}

static void add_options(const struct reading *reading, const struct build *build,
                        struct project_copy *files, struct texts *words)
{
    struct arena *arena = reading->arena;
    if (*build->target)
        APPEND(arena, *words, arena_format(arena, "--target=%s", shell_word(arena, build->target)));
    FOR_EACH (argument, build->arguments)
        APPEND(arena, *words,
               arena_format(arena, "--build-arg=%s=%s", shell_word(arena, argument->name),
                            shell_word(arena, argument->text)));
    FOR_EACH (more, build->contexts) {
        if (*more->text == '/')
            build_add_files(reading, files, more->text);
        APPEND(arena, *words,
               arena_format(arena, "--build-context=%s=%s", shell_word(arena, more->name),
                            in_files(arena, more->text)));
    }
    FOR_EACH (option, build->options)
        APPEND(arena, *words, shell_word(arena, option));
}

int build_image(struct reading *reading, const struct build *build, const char *owner,
                const char *tag)
{
    struct arena *arena = reading->arena;
    const struct project_copy *project = reading->scan->project;
    struct project_copy files = {.arena = arena};
    struct error unread;
    bool is_local = *build->context == '/';
    const char *file = *build->text ? SCAN_FOLDER "/Dockerfile"
                       : is_local   ? path_from(arena, build->context, build->file)
                                    : build->file;
    const struct buffer *bytes =
        is_local && !*build->text ? project_read(project, file, &unread) : NULL;
    if (is_local && (!path_lies_in(build->context, project->base) || (!bytes && !*build->text)))
        return UNTESTED_BECAUSE(
            reading,
            "The Dockerfile or the context of %s is not in the copy of the project. Scan the "
            "folder that has both, or pass what git ignores with --include.",
            owner);
    struct dockerfile dockerfile = dockerfile_read(arena, bytes ? buffer_text(bytes) : build->text,
                                                   build->arguments, build->target);
    struct texts words = {0};
    APPEND(arena, words,
           arena_format(arena, "docker build --progress=plain --tag %s --file %s", tag,
                        in_files(arena, file)));
    int result =
        platform_check(reading, text_or(dockerfile.platform, ""), "A stage of its Dockerfile");
    if (result != 0 || (result = pull_bases(reading, build, &dockerfile, &words)) != 0)
        return result;
    add_options(reading, build, &files, &words);
    APPEND(arena, words, arena_format(arena, "-- %s", in_files(arena, build->context)));
    if (*build->text)
        project_put(&files, file, build->text);
    if (is_local) {
        build_add_files(reading, &files, file);
        build_add_files(reading, &files, arena_format(arena, "%s.dockerignore", file));
        add_context(reading, &files, build->context, &dockerfile);
    }
    return build_with(reading, &files, arena_format(arena, "the image of %s", owner),
                      arena_format(arena, "%s%s\n%s\n", is_local ? "mkdir -p " : ": ",
                                   in_files(arena, build->context), texts_join(arena, words, " ")));
}
