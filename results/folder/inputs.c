#include "results/folder/inputs.h"

#include "common/catalogue/redact.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define COPY_LIMIT (64 * MIB)

/* Nothing here names the machine or its user. */
static struct host_facts host_facts(struct arena *arena)
{
    struct utsname host = {0};
    uname(&host);
    return (struct host_facts){arena_format(arena, "%s %s", host.sysname, host.release),
                               arena_text(arena, host.machine), sysconf(_SC_NPROCESSORS_ONLN),
                               sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / (long)MIB};
}

static int write_copy(const char *folder, const char *digest, const char *bytes, size_t size,
                      struct error *err)
{
    AUTO_FREE char *inputs = text_format("%s/" INPUTS_FOLDER, folder);
    AUTO_FREE char *path = text_format("%s/%s", inputs, digest);
    return folder_make(inputs, 0777, err) < 0 ? -1 : file_write(path, bytes, size, 0644, err);
}

/* Binary data cannot be searched for secrets, so of that only programs are kept. */
static int keep(struct arena *arena, const char *folder, const struct file_ref *file,
                bool is_payload, struct kept_file *entry, struct error *err)
{
    struct stat info;
    AUTO_BUFFER struct buffer bytes = {.limit = COPY_LIMIT};
    entry->sha256 = file->sha256;
    if (stat(file->source, &info) == 0 && (size_t)info.st_size > COPY_LIMIT)
        return 0;
    if (file_read(file->source, &bytes, err) < 0)
        return blame_input(err);
    const char *text = buffer_text(&bytes);
    if (is_payload || text_starts(text, "\177ELF")) {
        entry->kept = "whole";
        return write_copy(folder, file->sha256, text, bytes.size, err);
    }
    if (strlen(text) != bytes.size)
        return 0;
    const char *clean = redact(arena, text, &entry->redactions);
    entry->kept = entry->redactions.count ? "redacted" : "whole";
    return write_copy(folder, file->sha256, clean, strlen(clean), err);
}

static struct kept_file *add_entry(struct arena *arena, struct inputs *inputs, const char *owner,
                                   const char *name)
{
    struct kept_file *entry =
        ARENA_NEW(arena, (struct kept_file){.of = owner, .name = name, .kept = "no"});
    APPEND(arena, inputs->files, entry);
    return entry;
}

int inputs_keep(const char *folder, const struct plan *plan, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct inputs inputs = {.format = FORMAT_VERSION, .host = host_facts(&arena)};
    FOR_EACH (profile, plan->profiles) {
        FOR_EACH (file, profile->files) {
            struct kept_file *entry = add_entry(&arena, &inputs, profile->id, file->target);
            entry->sha256 = file->sha256;
            /* A scan is repeated from the user's own files. */
            if (!plan->scan && keep(&arena, folder, file, false, entry, err) < 0)
                return -1;
        }
    }
    FOR_EACH (manifest, plan->payloads) {
        const char *name = arena_format(&arena, "%s%s", manifest->program,
                                        *manifest->executable.compiled_from ? ", compiled" : "");
        if (!manifest->shipped && keep(&arena, folder, &manifest->executable, true,
                                       add_entry(&arena, &inputs, manifest->id, name), err) < 0)
            return -1;
    }
    return folder_store(folder, INPUTS_FILE, &inputs_format, &inputs, err);
}

int inputs_read(const char *folder, const char *digest, struct buffer *out)
{
    struct error absent;
    AUTO_FREE char *name = text_format(INPUTS_FOLDER "/%s", digest);
    AUTO_FREE char *path = file_inside(folder, name, &absent);
    out->limit = COPY_LIMIT;
    if (!path || file_read(path, out, &absent) < 0)
        return -1;
    AUTO_FREE char *found = sha256_hex(buffer_text(out), out->size);
    return !text_equal(found, digest);
}
