/* Follows the paths in a set-up's files. A launch that is watched shows what it reads, but not what
 * runs later, such as an agent's hook or the command that exports the work. */
#include "scan/reuse/counting.h"

#include "common/support/file.h"
#include "scan/reuse/words.h"
#include "scan/setups/setups.h"

#include <string.h>
#include <sys/stat.h>

#define MODULES "[.]([cm]?[jt]s|py|rb|pl|lua)$"
#define SHELL_SCRIPTS "([.](sh|bash|zsh|mk)|/(GNUm|M|m)akefile|/[Jj]ustfile)$"
#define NAMED_WORKSPACE "/workspaces/"
enum { FOLLOWED_LIMIT = 1000 };

/* How the words of one text are taken. */
struct naming {
    const char *folder;  /* that of its file */
    enum weight folders; /* of what is in a folder that it names */
    bool copies;         /* a word without a slash may name a folder */
    bool imports;        /* a word may lack its file's ending */
    bool runs;           /* the scripts that it names are followed in turn */
};

bool is_build_file(const char *path)
{
    const char *name = basename(path);
    return strcasestr(name, "dockerfile") || strcasestr(name, "containerfile") ||
           text_equal(name, ".dockerignore") || text_equal(name, ".containerignore");
}

bool is_prose(const char *path)
{
    return text_ends(path, ".md") || text_equal(basename(path), ".gitignore");
}

bool is_shipped_script(const struct counting *counting, const char *path, const char *text)
{
    AUTO_BUFFER struct buffer shipped = {.limit = MIB};
    AUTO_FREE char *source =
        text_format("%s/families/docker/everyday/copy.sh", counting->scan->data);
    struct error unread;
    return text_ends(path, "/copy.sh") && file_read(source, &shipped, &unread) == 0 &&
           text_equal(buffer_text(&shipped), text);
}

static void follow_later(struct counting *counting, struct counted_file *counted)
{
    const char *real = project_resolve(counting->project, counted->file->path);
    counted = real ? counted_at(counting, real) : NULL;
    if (!counted || counted->is_followed || !S_ISREG(counted->file->mode) || is_prose(real))
        return;
    counted->is_followed = true;
    APPEND(counting->arena, counting->to_follow, counted);
}

/* `sh NAME` runs a file that has neither an ending nor the mode of a program. */
static bool may_be_script(const struct project_file *file)
{
    return file->mode & S_IXUSR || !strchr(basename(file->path) + 1, '.') ||
           is_build_file(file->path) || pattern_matches(SHELL_SCRIPTS "|" MODULES, file->path);
}

static void take_file(struct counting *counting, const struct naming *naming,
                      struct counted_file *counted)
{
    if (S_ISDIR(counted->file->mode) || counted->is_followed)
        return;
    count_file(counting, counted, COUNTS_BY_CONTENTS);
    if (naming->runs && may_be_script(counted->file))
        follow_later(counting, counted);
}

/* How many slashes the two have in common at their ends, with a whole name before each. */
static size_t agreement(const char *path, const char *word)
{
    size_t slashes = 0;
    const char *at = path + strlen(path), *end = word + strlen(word);
    for (; at > path && end > word && at[-1] == end[-1]; at--, end--)
        slashes += at[-1] == '/';
    return slashes + (end == word && at > path && at[-1] == '/');
}

static size_t depth_in(const char *path, const char *folder)
{
    size_t depth = 0;
    for (const char *at = path + strlen(folder); path_lies_in(path, folder) && *at; at++)
        depth += *at == '/';
    return depth;
}

/* Nothing says from which folder a script names a file. So those count whose paths end most like
 * the word, and any whose whole path in the project it ends with. */
static void take_files(struct counting *counting, const struct naming *naming, const char *word)
{
    struct namesakes same = namesakes_of(counting, last_word_of(word));
    size_t best = 0;
    FOR_EACH (counted, same.files)
        if (!S_ISDIR(counted->file->mode) && agreement(counted->file->path, word) > best)
            best = agreement(counted->file->path, word);
    FOR_EACH (counted, same.files) {
        const char *path = counted->file->path;
        size_t agreed = agreement(path, word);
        bool is_whole =
            agreed >= depth_in(path, counting->project->base) ||
            (path_lies_in(path, naming->folder) && agreed >= depth_in(path, naming->folder));
        if (agreed >= best || is_whole)
            take_file(counting, naming, counted);
    }
    FOR_EACH (counted, same.stems)
        if (naming->imports && pattern_matches(MODULES "|[.]json$", counted->file->path) &&
            (path_lies_in(counted->file->path, naming->folder) || strchr(word, '/')))
            take_file(counting, naming, counted);
}

static bool is_workspace(const struct counting *counting, const char *folder)
{
    FOR_EACH (setup, counting->scan->setups)
        if (text_equal(folder, setup->folder) ||
            text_equal(folder, text_or(setup->mount.source, "")))
            return true;
    return path_lies_in(counting->project->base, folder);
}

static void take_folder(struct counting *counting, const struct naming *naming, const char *base,
                        const char *written)
{
    AUTO_ARENA struct arena arena = {0};
    const char *path = path_from(&arena, base, written);
    const char *folder = namesakes_of(counting, last_word_of(path)).files.count
                             ? project_resolve(counting->project, path)
                             : NULL;
    if (!folder || is_workspace(counting, folder))
        return;
    count_folder(counting, folder, naming->folders);
    struct counted_files beneath = counted_beneath(counting, folder);
    FOR_EACH (counted, beneath)
        if (naming->runs && naming->folders == COUNTS_BY_CONTENTS &&
            (counted->file->mode & S_IXUSR || text_ends(counted->file->path, ".sh")))
            take_file(counting, naming, counted);
}

/* The word as a path from some folder of the project. Null if it lies elsewhere. */
static const char *within_project(const struct counting *counting, const struct words *words)
{
    const char *word = words->word;
    if (words->is_variable)
        word = strchrnul(word, '/');
    else if (text_starts(word, NAMED_WORKSPACE))
        word = strchrnul(word + strlen(NAMED_WORKSPACE), '/');
    else if (path_lies_in(word, WORLD_WORKSPACE))
        word += strlen(WORLD_WORKSPACE);
    FOR_EACH (setup, counting->scan->setups)
        if (word == words->word && *text_or(setup->mount.target, "") &&
            path_lies_in(word, setup->mount.target))
            word += strlen(setup->mount.target);
    if (*word == '/' && word == words->word && !words->follows_variable)
        return NULL;
    return text_or(word + strspn(word, "/"), NULL);
}

static void take_text(struct counting *counting, const struct naming *naming, const char *text)
{
    struct words words = words_of(text);
    while (words_next(&words)) {
        const char *path =
            naming->copies || strchr(words.word, '/') ? within_project(counting, &words) : NULL;
        take_files(counting, naming, words.word);
        if (!path)
            continue;
        take_folder(counting, naming, naming->folder, path);
        FOR_EACH (base, counting->bases)
            take_folder(counting, naming, base, path);
    }
}

/* Only these instructions take anything from the context. No build runs in the test VM. */
static void take_build_file(struct counting *counting, struct naming naming, const char *text)
{
    struct texts lines = texts_split(counting->arena, text, "\n");
    bool goes_on = false, takes = false;
    naming.runs = false;
    FOR_EACH (line, lines) {
        AUTO_FREE char *lower = text_lower(line);
        if (!goes_on) {
            naming.copies = pattern_matches("^[ \t]*(copy|add)[ \t]", lower);
            takes = naming.copies || pattern_matches("^[ \t]*run[ \t]", lower);
        }
        goes_on = pattern_matches("[\\][ \t\r]*$", line);
        if (takes)
            take_text(counting, &naming, line);
    }
}

static void follow(struct counting *counting, const struct counted_file *counted)
{
    AUTO_BUFFER struct buffer text = {0};
    const char *path = counted->file->path;
    struct naming naming = {.folder = path_parent(counting->arena, path),
                            .folders = COUNTS_BY_CONTENTS,
                            .imports = pattern_matches(MODULES, path),
                            .runs = true};
    if (!counted_text(counting, counted, &text) ||
        is_shipped_script(counting, path, buffer_text(&text)))
        return;
    if (is_build_file(path))
        take_build_file(counting, naming, buffer_text(&text));
    else
        take_text(counting, &naming, buffer_text(&text));
}

static void take_context(struct counting *counting, const char *folder, const char *written)
{
    const char *context = path_from(counting->arena, folder, written);
    struct counted_file *usual =
        counted_at(counting, path_from(counting->arena, context, "Dockerfile"));
    texts_add(counting->arena, &counting->bases, context);
    if (!is_workspace(counting, context))
        count_folder(counting, context, COUNTS_BY_CONTENTS);
    if (usual)
        follow_later(counting, usual);
}

static bool is_rule(const struct setup *setup, const char *text)
{
    EACH (rule, get_member(setup->profile, "rules"))
        if (member_is(rule, "rule", text))
            return true;
    return false;
}

/* A rule only says where the sandbox may go, so what the files there hold is no matter. */
static void take_node(struct counting *counting, const struct setup *setup, const char *folder,
                      const struct node *node)
{
    const struct node *context = node_child(node, "context");
    if (text_equal(node->key, "build") || (context && !node->parent))
        take_context(counting, folder, context ? context->text : node->text);
    if (node->kind == NODE_TEXT)
        take_text(counting,
                  &(struct naming){.folder = folder,
                                   .folders = is_rule(setup, node->text) ? COUNTS_BY_NAME
                                                                         : COUNTS_BY_CONTENTS,
                                   .runs = true},
                  node->text);
    FOR_EACH (child, node->children)
        take_node(counting, setup, folder, child);
}

static void take_own_folder(struct counting *counting, const char *folder)
{
    const char *real = text_or(project_resolve(counting->project, folder), folder);
    if (is_workspace(counting, real))
        return;
    count_folder(counting, real, COUNTS_BY_CONTENTS);
    struct counted_files beneath = counted_beneath(counting, real);
    FOR_EACH (counted, beneath)
        follow_later(counting, counted);
}

static void take_setup(struct counting *counting, const struct setup *setup)
{
    struct arena *arena = counting->arena;
    take_own_folder(counting, path_parent(arena, path_from(arena, setup->folder, COPY_SCRIPT)));
    FOR_EACH (tree, setup->trees) {
        const char *path = tree_path(counting->scan, tree);
        const char *folder = path_parent(arena, path);
        for (const char *at = folder; !path_lies_in(counting->project->base, at);
             at = path_parent(arena, at))
            if (*basename(at) == '.')
                take_own_folder(counting, at);
        take_node(counting, setup, folder, tree->root);
    }
}

void count_named(struct counting *counting)
{
    struct arena *arena = counting->arena;
    texts_add(arena, &counting->bases, WORLD_WORKSPACE);
    texts_add(arena, &counting->bases, counting->project->base);
    /* A set-up's own files are followed entry by entry, without their comments. */
    FOR_EACH (setup, counting->scan->setups) {
        texts_add(arena, &counting->bases, setup->folder);
        FOR_EACH (tree, setup->trees) {
            const char *path = tree_path(counting->scan, tree);
            struct counted_file *counted =
                counted_at(counting, text_or(project_resolve(counting->project, path), path));
            texts_add(arena, &counting->bases, path_parent(arena, path));
            count_file(counting, counted, COUNTS_BY_CONTENTS);
            if (counted)
                counted->is_followed = true;
        }
    }
    FOR_EACH (setup, counting->scan->setups)
        take_setup(counting, setup);
    for (size_t at = 0; at < counting->to_follow.count && !counting->why_all; at++) {
        if (counting->to_follow.count > FOLLOWED_LIMIT)
            count_all(counting, "the set-ups name too many scripts to follow");
        else
            follow(counting, counting->to_follow.items[at]);
    }
}
