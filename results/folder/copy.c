#include "results/folder/copy.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

int folder_copy_file(const char *from, const char *to, const char *name, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = STORED_FILE_LIMIT};
    AUTO_FREE char *source = file_inside(from, name, err);
    AUTO_FREE char *target = text_format("%s/%s", to, name);
    if (!source || file_read(source, &bytes, err) < 0)
        return -1;
    return file_write(target, buffer_text(&bytes), bytes.size, 0644, err);
}

int folder_copy_inputs(const char *from, const char *to, struct error *err)
{
    AUTO_FREE char *source = text_format("%s/" INPUTS_FOLDER, from);
    AUTO_FREE char *target = text_format("%s/" INPUTS_FOLDER, to);
    json_auto_t *names = folder_names(source);
    EACH (name, names) {
        AUTO_FREE char *path = text_format(INPUTS_FOLDER "/%s", text_of(name));
        if (folder_make(target, 0777, err) < 0 || folder_copy_file(from, to, path, err) < 0)
            return -1;
    }
    return folder_copy_file(from, to, INPUTS_FILE, err);
}

int folder_copy_evidence(const char *from, const char *to, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts batches = folder_batches(&arena, from);
    FOR_EACH (batch, batches)
        if (folder_copy_file(from, to, arena_format(&arena, "evidence/%s.json", batch), err) < 0)
            return -1;
    return 0;
}

int folder_copy(const char *from, const char *to, struct error *err)
{
    json_auto_t *names = folder_names(from);
    if (folder_claim(to, err) < 0 || folder_copy_evidence(from, to, err) < 0 ||
        folder_copy_inputs(from, to, err) < 0)
        return -1;
    EACH (name, names)
        if (text_ends(text_of(name), ".json") && folder_copy_file(from, to, text_of(name), err) < 0)
            return -1;
    return 0;
}
