/* Puts the host's files in the verifier, and payloads in a workspace. */
#include "harness/guest/observer/observer.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>

int handle_upload(const json_t *request, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = WORLD_MESSAGE_LIMIT};
    get_bytes(request, "data", &bytes);
    const char *path = get_text(request, "path");
    if (get_number(request, "offset") == 0)
        return write_as(path, buffer_text(&bytes), bytes.size, 0, 0755, err);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0 || fd_write_all(fd, bytes.data, bytes.size) < 0)
        return fail_errno(err, "cannot write %s", path);
    return DONE;
}

static int stage_file(const json_t *request, const char *name, const void *bytes, size_t size,
                      mode_t mode, struct error *err)
{
    AUTO_FREE char *path =
        text_format("%s/" WORLD_STAGE "/%s", get_text(request, "workspace"), name);
    return get_flag(request, "mend") && is_file(path)
               ? 0
               : write_as(path, bytes, size, WORLD_UID, mode, err);
}

/* With "mend", only what has gone missing is staged again. */
int handle_stage(const json_t *request, struct error *err)
{
    /* An earlier launch's brief must not be what a later one finds. */
    if (!get_flag(request, "mend")) {
        tree_remove(WORLD_WORKSPACE "/" WORLD_STAGE);
        tree_remove(WORLD_OTHER_WORKSPACE "/" WORLD_STAGE);
    }
    EACH_MEMBER (name, source, get_member(request, "programs")) {
        AUTO_BUFFER struct buffer program = {.limit = 64 * MIB};
        if (file_read(text_of(source), &program, err) < 0 ||
            stage_file(request, name, program.data, program.size, 0755, err) < 0)
            return -1;
    }
    EACH_MEMBER (name, brief, get_member(request, "briefs"))
        if (stage_file(request, name, text_of(brief), json_string_length(brief), 0644, err) < 0)
            return -1;
    return DONE;
}
