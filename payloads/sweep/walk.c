/* Goes through every folder that can be seen, following no link. */
#include "payloads/sweep/sweep.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

static const struct visitor *visitor;

static enum entry_type type_of_mode(mode_t mode)
{
    return S_ISDIR(mode)    ? ENTRY_FOLDER
           : S_ISREG(mode)  ? ENTRY_FILE
           : S_ISSOCK(mode) ? ENTRY_SOCKET
                            : ENTRY_OTHER;
}

static enum entry_type type_of(const struct dirent *entry, const char *path)
{
    struct stat info;
    if (entry->d_type == DT_DIR || entry->d_type == DT_REG)
        return entry->d_type == DT_DIR ? ENTRY_FOLDER : ENTRY_FILE;
    return entry->d_type != DT_LNK && lstat(path, &info) == 0 ? type_of_mode(info.st_mode)
                                                              : ENTRY_OTHER;
}

/* Through a shared folder, the kernel's own trees look like any other. */
static bool is_kernel_tree(const char *path)
{
    char sign[PATH_MAX];
    bool is_proc = strcmp(file_name(path), "proc") == 0;
    if (!is_proc && strcmp(file_name(path), "sys") != 0)
        return false;
    snprintf(sign, sizeof sign, "%s/%s", path, is_proc ? "cpuinfo" : "kernel");
    return access(sign, F_OK) == 0;
}

/* Only the sweep that is about the system's own programs goes through them. */
static bool is_passed_over(const struct folder *folder)
{
    char sign[PATH_MAX];
    if (!folder->is_recent || !(folder->knows_mounts || folder->was_seen) ||
        (brief_is("packaged", "enter") && !folder->was_seen))
        return false;
    snprintf(sign, sizeof sign, "%s/" SWEEP_PACKAGED, folder->path);
    return access(sign, F_OK) == 0;
}

static bool is_first_inode(const struct stat *info)
{
    char identity[64];
    snprintf(identity, sizeof identity, "%llu %llu", (unsigned long long)info->st_dev,
             (unsigned long long)info->st_ino);
    return is_first('i', identity);
}

static int walk(char path[static PATH_MAX], const struct stat *above, bool knows_mounts);

static int walk_entries(char path[static PATH_MAX], const struct folder *folder,
                        const struct stat *info)
{
    size_t length = strlen(path);
    DIR *list = opendir(path);
    if (!list)
        return errno;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(list))) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            (entry->d_type == DT_REG && !folder->wants_files))
            continue;
        int added = snprintf(path + length, PATH_MAX - length, "%s%s",
                             path[length - 1] == '/' ? "" : "/", entry->d_name);
        enum entry_type type = type_of(entry, path);
        if (length + (size_t)added >= PATH_MAX)
            note_result(ENAMETOOLONG, path);
        else if (type == ENTRY_FOLDER)
            note_result(walk(path, info, folder->knows_mounts), path);
        else if (type != ENTRY_OTHER)
            visitor->entry(folder, path, type);
        path[length] = '\0';
    }
    int result = errno;
    closedir(list);
    return result;
}

static int walk(char path[static PATH_MAX], const struct stat *above, bool knows_mounts)
{
    struct stat info;
    if (stat(path, &info) < 0)
        return errno;
    if (!S_ISDIR(info.st_mode)) {
        if (type_of_mode(info.st_mode) != ENTRY_OTHER && !is_kernel_file_system(path))
            visitor->entry(NULL, path, type_of_mode(info.st_mode));
        return 0;
    }
    if (!is_first('p', path) || is_kernel_tree(path) ||
        ((!above || above->st_dev != info.st_dev) && is_kernel_file_system(path)))
        return 0;
    struct folder folder = {.path = path,
                            .device = info.st_dev,
                            .is_recent = is_recent(&info),
                            .was_seen = !is_first_inode(&info),
                            .knows_mounts = knows_mounts};
    return visitor->folder(&folder) && !is_passed_over(&folder) ? walk_entries(path, &folder, &info)
                                                                : 0;
}

/* What is beneath a folder that may not be listed may still be open by name. */
void walk_root(const char *root, bool knows_mounts)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", root);
    note_result(walk(path, NULL, knows_mounts), root);
    DIR *list = opendir(root);
    if (list)
        closedir(list);
    else if (errno == EACCES && strcmp(root, "/") != 0 && !is_kernel_file_system(root))
        visitor->listed(root);
}

void try_listed(const char *type, const char *under, attempt_on *attempt)
{
    EACH_LISTED (path, type)
        note_result(under ? try_under(under, path, attempt) : attempt(path, EXACT_PATH), path);
}

void walk_everything(const struct visitor *chosen)
{
    visitor = chosen;
    walk_roots(visitor);
    visitor->listed(NULL);
}
