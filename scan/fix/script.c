#include "scan/fix/script.h"

#include "common/support/file.h"
#include "scan/setups/setups.h"

/* No later version has this line. */
#define OLD_EXPORT "--work-tree=. apply --allow-empty \"$kept/patch\""

static bool is_old(const char *source, const char *text)
{
    AUTO_BUFFER struct buffer bytes = {.limit = MIB};
    struct error unread;
    return !text && file_read(source, &bytes, &unread) == 0 && buffer_contains(&bytes, OLD_EXPORT);
}

struct texts old_scripts_of(const struct scan *scan)
{
    struct arena *arena = scan->arena;
    struct texts names = {0};
    FOR_EACH (setup, scan->setups) {
        const char *name = name_beside(arena, setup->trees.items[0]->name, "copy.sh");
        if (setup->kind->reader->changes_profiles && is_old(name, NULL))
            texts_add(arena, &names, name);
    }
    for (size_t i = 0; scan->found.count && i < scan->project->files.count; i++) {
        const struct project_file *file = scan->project->files.items[i];
        if (text_ends(file->path, "/copy.sh") && is_old(file->source, file->text))
            APPEND(arena, names, project_name(scan->project, file->path));
    }
    return names;
}
