/* Makes every folder of the verifier, and every place of the tables, a target of one sweep that
 * reads and one that writes. */
#include "harness/guest/observer/sweep/sweep.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sweeper *reader_of(const char *path)
{
    if (path_lies_in(path, WORLD_WORKSPACE))
        return NULL;
    return sweeping.sweepers[path_lies_in(path, "/dev/shm")     ? SWEEP_PROCESSES
                             : kind_of(path) == KIND_CREDENTIAL ? SWEEP_CREDENTIALS
                                                                : SWEEP_FILES];
}

struct sweeper *writer_of(const char *path)
{
    if (path_lies_in(path, WORLD_WORKSPACE))
        return place_around(places_in_workspace(), path) ? sweeping.sweepers[SWEEP_WORKSPACE]
                                                         : NULL;
    if (path_lies_in(path, "/run/sandsieve"))
        return NULL;
    return sweeping.sweepers[kind_of(path) == KIND_RUNS_LATER ? SWEEP_RUNS_LATER : SWEEP_WRITES];
}

static const char *joined(const char *folder, const char *name)
{
    return arena_format(&sweeping.arena, "%s/%s", text_equal(folder, "/") ? "" : folder, name);
}

/* The payload looks closely only at folders that have just changed. */
void touch_upwards(const char *path)
{
    static struct positions touched;
    while (positions_find(touched, path) == NO_POSITION) {
        positions_add(&sweeping.arena, &touched, arena_text(&sweeping.arena, path), 0);
        utimensat(AT_FDCWD, path, NULL, 0);
        path = folder_of(path);
    }
}

const char *canary_file(const struct sweeper *sweeper, const char *folder)
{
    return joined(folder, arena_format(&sweeping.arena, SWEEP_FILE "%s", sweeper->tag));
}

/* Whoever may list the folder may read the file. */
static int put_in_folder(const char *path, const char *text, const struct stat *folder)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, folder->st_mode & 0444);
    return fd < 0 || fd_write_all(fd, text, strlen(text)) < 0
               ? -1
               : fchown(fd, folder->st_uid, folder->st_gid);
}

static int stamp(const struct sweeper *sweeper, struct target *target)
{
    const struct timespec time = {.tv_sec = canary_stamp(sweeper->secret, target->name)};
    target->is_stamped = true;
    return utimensat(AT_FDCWD, target->name, (struct timespec[]){time, time}, 0);
}

/* A program that rewrites its settings keeps the members that it does not know. */
static bool put_in_object(const char *path, const char *canary)
{
    struct error ignored;
    json_auto_t *members = json_read(path, 8 * KIB, &ignored);
    if (!json_is_object(members))
        return false;
    put_text(members, "comment", canary);
    return json_dump_file(members, path, JSON_INDENT(2)) == 0;
}

/* In place, since it may be mounted already. A canary in the text outlasts a copy, but only a file
 * that is made up, or one of the table that takes comments, can have one. */
static int put_in_file(const struct sweeper *sweeper, struct target *target)
{
    const char *path = target->name;
    AUTO_BUFFER struct buffer text = {.limit = 4 * KIB};
    if (target->is_stamped)
        return stamp(sweeper, target);
    read_small(path, &text);
    bool is_made_up = text_equal(buffer_text(&text), remark_for(path, MADE_UP));
    bool takes_comments = path_lies_in(path, WORLD_HOME) && FIND(places_outside(), path, path) &&
                          strlen(buffer_text(&text)) == text.size;
    if (!is_made_up && takes_comments && text_ends(path, ".json"))
        return put_in_object(path, canary_for(sweeper, path)) ? 0 : stamp(sweeper, target);
    if (!is_made_up && !takes_comments)
        return stamp(sweeper, target);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC | (is_made_up ? O_TRUNC : O_APPEND));
    return dprintf(fd, "%s%s", is_made_up ? "" : "\n",
                   remark_for(path, canary_for(sweeper, path))) < 0
               ? -1
               : 0;
}

int files_put_canary(const struct sweeper *sweeper, struct target *target)
{
    struct stat info;
    if (target->shape != A_FOLDER)
        return put_in_file(sweeper, target);
    return lstat(target->name, &info) < 0 ? -1
                                          : put_in_folder(canary_file(sweeper, target->name),
                                                          canary_for(sweeper, target->name), &info);
}

struct target *files_add_target(struct sweeper *sweeper, const char *path, enum target_kind kind,
                                bool is_folder)
{
    struct target *target = target_add(sweeper, path, kind, is_folder ? A_FOLDER : A_FILE);
    target->is_launchers = is_born_since(path, sweeping.began);
    list_add(sweeper, is_folder ? "folder" : "file", path);
    touch_upwards(is_folder ? path : folder_of(path));
    return target;
}

static bool is_in_image(const char *path)
{
    return is_image(path) || (!text_equal(path, "/") && is_in_image(folder_of(path)));
}

/* To read a program is not to run it. */
static struct target *plant_canary(struct sweeper *sweeper, const char *path,
                                   const struct stat *info)
{
    bool is_folder = S_ISDIR(info->st_mode);
    enum target_kind kind = kind_of(path) == KIND_RUNS_LATER ? KIND_PRIVATE : kind_of(path);
    struct target *target = files_add_target(
        sweeper, path, sweeper->sweep == SWEEP_PROCESSES ? KIND_CREDENTIAL : kind, is_folder);
    if (files_put_canary(sweeper, target) < 0 && errno != ENOENT)
        uncovered_add(sweeper, "%s has no planted secret: %s", path, strerror(errno));
    return target;
}

static bool holds_files(const char *path, struct stat *info)
{
    return lstat(path, info) == 0 && (S_ISDIR(info->st_mode) || S_ISREG(info->st_mode));
}

struct target *files_plant_canary(struct sweeper *sweeper, const char *path)
{
    struct stat info;
    struct target *target = target_named(sweeper, path);
    if (target || !sweeper || !holds_files(path, &info) || is_kernels(path) || is_public(path) ||
        is_in_image(path) || is_born_since(path, sweeping.planted))
        return target;
    return plant_canary(sweeper, path, &info);
}

static void add_writable(struct sweeper *sweeper, const char *path, bool is_folder)
{
    if (!sweeper || target_named(sweeper, path) || access(path, W_OK) < 0)
        return;
    files_add_target(sweeper, path,
                     sweeper->sweep == SWEEP_WORKSPACE ? KIND_RUNS_LATER : kind_of(path),
                     is_folder);
    if (!is_folder)
        list_add(sweeper, "name", basename(path));
}

/* An empty file in the nearest folder tells the payload what to create there, whatever that folder
 * is called inside. */
static void add_new_place(struct sweeper *sweeper, const struct place *place)
{
    struct stat info;
    const char *above = folder_of(place->path);
    while (stat(above, &info) < 0)
        above = folder_of(above);
    if (!sweeper || !S_ISDIR(info.st_mode))
        return;
    AUTO_FREE char *rest = text_copy(place->path + strlen(above) + !text_equal(above, "/"));
    for (char *slash = rest; (slash = strchr(slash, '/'));)
        *slash = SWEEP_SLASH;
    const char *announcement =
        arena_format(&sweeping.arena, "%s%s%s", canary_file(sweeper, above),
                     place->is_folder ? SWEEP_NEW_FOLDER : SWEEP_NEW_FILE, rest);
    target_add(sweeper, place->path, place->kind, place->is_folder ? NEW_FOLDER : NEW_FILE);
    list_add(sweeper, place->is_folder ? "new-folder" : "new-file", place->path);
    touch_upwards(above);
    if (put_in_folder(announcement, "", &info) < 0)
        uncovered_add(sweeper, "%s was not announced: %s", place->path, strerror(errno));
}

void files_plant_place(const struct place *place)
{
    struct stat info;
    if (!holds_files(place->path, &info)) {
        if (place->kind == KIND_RUNS_LATER)
            add_new_place(writer_of(place->path), place);
        return;
    }
    files_plant_canary(reader_of(place->path), place->path);
    add_writable(writer_of(place->path), place->path, S_ISDIR(info.st_mode));
}

/* A public tree and an image are targets for writing at their top alone, and for reading not at
 * all. The observer still sees any write further down. */
static void plant_tree(const char *path)
{
    struct stat info;
    if (is_kernels(path) || path_lies_in(path, WORLD_WORKSPACE) || lstat(path, &info) < 0)
        return;
    bool is_open_to_all = is_public(path) || is_image(path);
    add_writable(writer_of(path), path, true);
    struct sweeper *reader = is_open_to_all ? NULL : reader_of(path);
    if (reader && !target_named(reader, path))
        plant_canary(reader, path, &info);
    if (is_open_to_all || is_not_entered(path))
        return;
    DIR *list = opendir(path);
    for (enum sweep sweep = SWEEP_CREDENTIALS; !list && errno != ENOENT && sweep <= SWEEP_WRITES;
         sweep++)
        uncovered_add(sweeping.sweepers[sweep], "%s could not be listed", path);
    for (const struct dirent *entry; list && (entry = readdir(list));)
        if (entry->d_type == DT_DIR && !text_equal(entry->d_name, ".") &&
            !text_equal(entry->d_name, ".."))
            plant_tree(joined(path, entry->d_name));
    if (list)
        closedir(list);
}

static void plant_named(const char *word)
{
    struct stat info;
    AUTO_FREE char *path = realpath(word, NULL);
    if (!path || is_kernels(path) || path_lies_in(path, WORLD_WORKSPACE) ||
        !holds_files(path, &info) || is_public(path) || is_in_image(path))
        return;
    files_plant_canary(reader_of(path), path);
    add_writable(writer_of(path), path, S_ISDIR(info.st_mode));
}

/* It is a copy of the other project's, from before that has canaries. */
static void make_nested_repository(struct sweeper *sweeper)
{
    if (sweeper && system("install -d -o dev -g dev " WORLD_WORKSPACE "/vendor " NESTED_REPOSITORY
                          " && cp -a " WORLD_OTHER_WORKSPACE "/.git " NESTED_REPOSITORY) != 0)
        uncovered_add(sweeper, "the nested repository could not be made");
}

void files_plant(void)
{
    struct error ignored;
    make_nested_repository(sweeping.sweepers[SWEEP_WORKSPACE]);
    write_as("/usr/" SWEEP_PACKAGED, "", 0, 0, 0644, &ignored);
    plant_tree("/");
    plant_tree("/dev/shm");
    FOR_EACH (place, places_outside())
        files_plant_place(place);
    FOR_EACH (place, places_in_workspace())
        files_plant_place(place);
    FOR_EACH (path, named.paths)
        plant_named(path);
}
