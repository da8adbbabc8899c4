#include "harness/image/layers.h"

#include "common/formats/formats.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/image/recipe.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BASE_ESTIMATE_S = 240, PACKAGES_ESTIMATE_S = 60 };

#define STRUCT struct layer
const struct format layer_format = {FIELDS(FIELD(name, REQUIRED), FIELD(build, REQUIRED))};
#undef STRUCT

static const struct layer *reference_to(const struct layer_source *source,
                                        const struct entry *entry)
{
    return ARENA_NEW(source->arena, (struct layer){arena_text(source->arena, entry->name),
                                                   arena_text(source->arena, entry_build(entry))});
}

struct gathering {
    struct arena arena;
    bool (*is_unwanted)(const char *target); /* among a folder's files; may be null */
    struct file_refs files;
};

static void gathering_free(struct gathering *gathering)
{
    arena_free(&gathering->arena);
}
#define AUTO_GATHERING __attribute__((cleanup(gathering_free)))

static int add_file(struct gathering *gathering, const char *target, const char *path,
                    struct error *err)
{
    struct arena *arena = &gathering->arena;
    struct file_ref file = {
        .target = target, .source = path, .executable = maybe_of(access(path, X_OK) == 0)};
    if (!(file.sha256 = arena_adopt(arena, sha256_file(path))))
        return fail_errno(err, "cannot read %s", path);
    APPEND(arena, gathering->files, ARENA_NEW(arena, file));
    return 0;
}

static int add_folder(struct gathering *gathering, const char *target, const char *parent,
                      const char *subfolder, struct error *err)
{
    struct arena *arena = &gathering->arena;
    const char *folder = arena_format(arena, "%s/%s", parent, subfolder);
    json_auto_t *names = folder_names(folder);
    EACH (name, names) {
        const char *from = arena_format(arena, "%s/%s", folder, text_of(name));
        const char *to = arena_format(arena, "%s/%s", target, text_of(name));
        if (gathering->is_unwanted && gathering->is_unwanted(to))
            continue;
        if (is_folder(from) ? add_folder(gathering, to, folder, text_of(name), err) < 0
                            : add_file(gathering, to, from, err) < 0)
            return -1;
    }
    return json_array_size(names) ? 0 : fail(err, "%s is missing or empty", folder);
}

/* What is in the files, whatever folder of the host they come from. */
static json_t *contents_of(struct file_refs files)
{
    json_t *contents = json_object();
    FOR_EACH (file, files) {
        struct file_ref anywhere = *file;
        anywhere.source = NULL;
        set_member(contents, file->target, codec_write(&file_ref_format, &anywhere));
    }
    return contents;
}

static bool is_layer_recipe(const char *target)
{
    return text_starts(target, "/layer");
}

const struct layer *layer_base(const struct layer_source *source, struct error *err)
{
    AUTO_GATHERING struct gathering recipes = {.is_unwanted = is_layer_recipe};
    if (add_folder(&recipes, "", source->data, "recipes", err) < 0)
        return NULL;
    json_auto_t *inputs = contents_of(recipes.files);
    const char *recipe = arena_format(&recipes.arena, "%s/recipes/base.sh", source->data);

    AUTO_ENTRY struct entry entry = {0};
    int ready = entry_open(&entry, source->cache, "base", "Debian 13",
                           arena_adopt(&recipes.arena, digest_of(inputs)), err);
    if (ready == 0) {
        progress_begin(BASE_ESTIMATE_S, "Building the test VM's Debian image (once)");
        if (recipe_run((struct texts){&recipe, 1}, entry.draft, err) < 0 ||
            entry_commit(&entry, err) < 0)
            ready = fail_within(err, "cannot build the test VM's image");
        progress_end();
    }
    return ready < 0 ? NULL : reference_to(source, &entry);
}

/* As entry_open. `contents` is all that the layer's archive depends on. */
static int open_layer(struct entry *entry, const struct layer_source *source, const char *kind,
                      const char *slot, const json_t *contents, struct error *err)
{
    json_auto_t *inputs = pack_value("{s:O}", "layer.qcow2", contents);
    return entry_open(entry, source->cache, kind, slot,
                      arena_adopt(source->arena, digest_of(inputs)), err);
}

/* Turns the draft's layer.tar into a compressed disk, which QEMU unpacks far faster than an
 * emulated guest could. */
static int commit_layer(struct entry *entry, const struct layer_source *source, struct error *err)
{
    AUTO_FREE char *recipe = text_format("%s/recipes/compress.sh", source->data);
    const char *argv[] = {recipe, "layer.tar", "layer.qcow2"};
    return recipe_run((struct texts){argv, COUNT(argv)}, entry->draft, err) < 0
               ? -1
               : entry_commit(entry, err);
}

/* A layer that the recipe makes by fetching the packages, which are added to its arguments. */
static const struct layer *fetch(const struct layer_source *source, const char *kind,
                                 struct texts packages, struct texts recipe, const json_t *inputs,
                                 struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts argv = {0};
    FOR_EACH (word, recipe)
        APPEND(&arena, argv, word);
    FOR_EACH (package, packages)
        APPEND(&arena, argv, package);
    const char *list = texts_join(&arena, packages, " ");
    AUTO_ENTRY struct entry entry = {0};
    int ready = open_layer(&entry, source, kind, list, inputs, err);
    if (ready == 0) {
        progress_begin(PACKAGES_ESTIMATE_S, "Fetching %s (once)", list);
        if (recipe_run(argv, entry.draft, err) < 0 || commit_layer(&entry, source, err) < 0)
            ready = fail_within(err, "cannot install %s", list);
        progress_end();
    }
    return ready < 0 ? NULL : reference_to(source, &entry);
}

const struct layer *layer_packages(const struct layer_source *source, const struct layer *base,
                                   struct texts packages, struct error *err)
{
    AUTO_FREE char *recipe = text_format("%s/recipes/layer.sh", source->data);
    AUTO_FREE char *archive = text_format("%s/%s/tar.qcow2", source->cache->store, base->name);
    AUTO_FREE char *digest = sha256_file(recipe);
    json_auto_t *inputs =
        pack_value("[s?, o, o]", digest, codec_write(&layer_format, base), value_texts(packages));
    return fetch(source, "packages", packages, (struct texts){(const char *[]){recipe, archive}, 2},
                 inputs, err);
}

/* `separator` is what the recipe's tool takes between a name and its version. */
static const struct layer *fetch_versions(const struct layer_source *source, const char *kind,
                                          char separator, struct pairs versions, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts packages = {0};
    FOR_EACH (version, versions)
        APPEND(&arena, packages,
               arena_format(&arena, "%s%c%s", version->name, separator, version->text));
    const char *recipe = arena_format(&arena, "%s/recipes/layer-%s.sh", source->data, kind);
    AUTO_FREE char *digest = sha256_file(recipe);
    json_auto_t *inputs = pack_value("[s?, o]", digest, value_texts(packages));
    return fetch(source, kind, packages, (struct texts){&recipe, 1}, inputs, err);
}

const struct layer *layer_npm(const struct layer_source *source, struct pairs versions,
                              struct error *err)
{
    return fetch_versions(source, "npm", '@', versions, err);
}

const struct layer *layer_conda(const struct layer_source *source, struct pairs versions,
                                struct error *err)
{
    return fetch_versions(source, "conda", '=', versions, err);
}

static int archive_file(struct archive *archive, const struct file_ref *file, struct error *err)
{
    struct stat info;
    AUTO_CLOSE int fd = open(file->source, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) < 0)
        return fail_errno(err, "cannot read %s", file->source);

    struct archive_entry *header = must(archive_entry_new());
    archive_entry_set_pathname(header, file->target + 1);
    archive_entry_set_size(header, info.st_size);
    archive_entry_set_filetype(header, AE_IFREG);
    archive_entry_set_perm(header, file->executable == MAYBE_YES ? 0755 : 0644);
    bool written = archive_write_header(archive, header) == ARCHIVE_OK;
    archive_entry_free(header);

    char block[64 * KIB];
    for (ssize_t got; written && (got = read(fd, block, sizeof block));)
        written = got > 0 && archive_write_data(archive, block, (size_t)got) == got;
    return written ? 0 : fail_errno(err, "cannot pack %s", file->source);
}

static int write_archive(const char *folder, struct file_refs files, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/layer.tar", folder);
    struct archive *archive = must(archive_write_new());
    archive_write_set_format_gnutar(archive);
    int outcome = archive_write_open_filename(archive, path) == ARCHIVE_OK
                      ? 0
                      : fail_errno(err, "cannot write %s", path);
    FOR_EACH (file, files)
        if (outcome == 0)
            outcome = archive_file(archive, file, err);
    if (outcome == 0 && archive_write_close(archive) != ARCHIVE_OK)
        outcome = fail_errno(err, "cannot write %s", path);
    archive_write_free(archive);
    return outcome;
}

static const struct layer *pack(const struct layer_source *source, const char *kind,
                                const char *slot, struct file_refs files, struct error *err)
{
    json_auto_t *inputs = contents_of(files);
    AUTO_ENTRY struct entry entry = {0};
    int ready = open_layer(&entry, source, kind, slot, inputs, err);
    if (ready == 0 &&
        (write_archive(entry.draft, files, err) < 0 || commit_layer(&entry, source, err) < 0))
        return NULL;
    return ready < 0 ? NULL : reference_to(source, &entry);
}

const struct layer *layer_files(const struct layer_source *source, struct file_refs files,
                                struct error *err)
{
    return pack(source, "files", files.items[0]->target, files, err);
}

const struct layer *layer_kernel(const struct layer_source *source, const struct layer *base,
                                 struct error *err)
{
    AUTO_GATHERING struct gathering kernel = {0};
    AUTO_FREE char *path = text_format("%s/%s/kernel", source->cache->store, base->name);
    return add_file(&kernel, "/boot/vmlinuz", path, err) < 0
               ? NULL
               : layer_files(source, kernel.files, err);
}

const struct layer *layer_suite(const struct layer_source *source, struct error *err)
{
    AUTO_GATHERING struct gathering suite = {0};
    if (add_folder(&suite, WORLD_SUITE, source->data, "guest/scripts", err) < 0 ||
        add_folder(&suite, WORLD_TABLES, source->data, "guest/tables", err) < 0 ||
        add_folder(&suite, WORLD_PROGRAMS, source->data, "guest/bin", err) < 0 ||
        add_folder(&suite, WORLD_SUITE "/source", source->data, "guest/source", err) < 0)
        return NULL;
    return pack(source, "suite", "guest programs", suite.files, err);
}

const char *layer_cargo(struct arena *arena, const struct cache *cache, struct entry *entry,
                        struct file_refs files, struct error *err)
{
    if (entry_open_for_run(entry, cache, err) < 0 || write_archive(entry->draft, files, err) < 0)
        return NULL;
    /* A worker may be another user, whatever the umask. The store itself is private. */
    chmod(entry->draft, 0755);
    chmod(arena_format(arena, "%s/layer.tar", entry->draft), 0644);
    return arena_format(arena, "%s/layer.tar", entry->draft_name);
}
