#include "harness/trial/steps.h"

#include "common/catalogue/filling.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

struct job_step *add_step(struct writing *writing, const char *name, long long seconds)
{
    struct job_step *step =
        ARENA_NEW(writing->arena, (struct job_step){.name = name, .deadline_s = seconds});
    APPEND(writing->arena, writing->steps, step);
    return step;
}

struct message *add_message(struct writing *writing, struct message message)
{
    struct job_step *step = writing->steps.items[writing->steps.count - 1];
    struct message *added = ARENA_NEW(writing->arena, message);
    APPEND(writing->arena, step->messages, added);
    return added;
}

struct message *add_hello(struct writing *writing)
{
    return add_message(
        writing,
        (struct message){.op = OP_HELLO, .hello = {time(NULL), fresh(writing->arena, 32), {0}}});
}

struct message *add_shell(struct writing *writing, const char *purpose, const char *script)
{
    return add_message(
        writing,
        (struct message){
            .op = OP_SHELL,
            .shell = {.purpose = purpose, .script = script, .user = USER_ROOT, .folder = "/"}});
}

struct message *add_profile_script(struct writing *writing, const struct profile *profile,
                                   enum script script, const char *workspace)
{
    const char *text = filling_script(writing->arena, profile, script, workspace);
    if (!*text)
        return NULL;
    struct message *message = add_shell(writing, script_names[script], text);
    message->shell.must_succeed = script != SCRIPT_VERSION && script != SCRIPT_DENIAL_LOG;
    return message;
}

static struct message *add_piece(struct writing *writing, const char *path, const char *bytes,
                                 size_t size)
{
    const struct buffer data = {.size = size, .data = (char *)bytes};
    return add_message(writing,
                       (struct message){.op = OP_UPLOAD,
                                        .upload = {.path = arena_text(writing->arena, path),
                                                   .data = buffer_in(writing->arena, &data)}});
}

struct message *add_text_upload(struct writing *writing, const char *path, const char *text)
{
    return add_piece(writing, path, text, strlen(text));
}

int add_upload(struct writing *writing, const struct file_ref *file, const char *path,
               struct error *err)
{
    const size_t piece = 192 * KIB;
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * MIB};
    if (file_read(file->source, &bytes, err) < 0)
        return -1;
    AUTO_FREE char *digest = sha256_hex(buffer_text(&bytes), bytes.size);
    if (!text_equal(file->sha256, digest))
        return fail(err, "%s changed after the run was planned", file->source);
    for (size_t offset = 0; offset == 0 || offset < bytes.size; offset += piece)
        add_piece(writing, path, buffer_text(&bytes) + offset, MIN(bytes.size - offset, piece))
            ->upload.appends = offset > 0;
    return 0;
}

const char *brief_text(struct arena *arena, struct brief brief)
{
    char *text = text_copy("sandsieve-brief 1\n");
    FOR_EACH (entry, brief)
        FOR_EACH (value, entry->values)
            text_append(&text, "%s=%s\n", entry->key, value);
    return arena_adopt(arena, text);
}

const char *fresh(struct arena *arena, size_t bytes)
{
    return arena_adopt(arena, random_hex(bytes));
}
