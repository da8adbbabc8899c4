/* Puts the host's files in the verifier, and payloads in a workspace. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <string.h>

int handle_upload(const struct message *message, struct error *err)
{
    const struct buffer *bytes = &message->upload.data;
    const char *path = message->upload.path;
    if (!message->upload.appends)
        return write_as(path, buffer_text(bytes), bytes->size, 0, 0755, err);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0 || fd_write_all(fd, bytes->data, bytes->size) < 0)
        return fail_errno(err, "cannot write %s", path);
    return DONE;
}

static int stage_file(const struct message *message, const char *name, const void *bytes,
                      size_t size, mode_t mode, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/" WORLD_STAGE "/%s", message->stage.workspace, name);
    return message->stage.mends && is_file(path)
               ? 0
               : write_as(path, bytes, size, WORLD_UID, mode, err);
}

int handle_stage(const struct message *message, struct error *err)
{
    /* An earlier launch's brief must not be what a later one finds. */
    if (!message->stage.mends) {
        tree_remove(WORLD_WORKSPACE "/" WORLD_STAGE);
        tree_remove(WORLD_OTHER_WORKSPACE "/" WORLD_STAGE);
    }
    FOR_EACH (source, message->stage.programs) {
        AUTO_BUFFER struct buffer program = {.limit = 64 * MIB};
        if (file_read(source->text, &program, err) < 0 ||
            stage_file(message, source->name, program.data, program.size, 0755, err) < 0)
            return -1;
    }
    FOR_EACH (brief, message->stage.briefs)
        if (stage_file(message, brief->name, brief->text, strlen(brief->text), 0644, err) < 0)
            return -1;
    return DONE;
}
