#include "tests/fuzz/fuzz.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "results/report/report.h"
#include "tests/mutation/mutation.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In memory, since the code under test syncs what it writes. */
static char own_folder[] = "/dev/shm/sandsieve-fuzz-XXXXXX";
static const char *corpus;

static void remove_own_folder(void)
{
    tree_remove(own_folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    corpus = (*argv)[*argc - 1];
    require(*argc > 1 && *corpus == '/', "the last word is the absolute path of a corpus or input");
    require(mkdtemp(own_folder) && chdir(own_folder) == 0, "a scratch folder can be made");
    atexit(remove_own_folder);
    sow();
    return 0;
}

static size_t change_bytes(unsigned char *bytes, size_t size, size_t room)
{
    return LLVMFuzzerMutate(bytes, size, room);
}

size_t LLVMFuzzerCustomMutator(unsigned char *bytes, size_t size, size_t room, unsigned seed)
{
    json_auto_t *root = seed % 8 ? json_loadb((const char *)bytes, size, 0, NULL) : NULL;
    if (!root)
        return LLVMFuzzerMutate(bytes, size, room);
    mutate_json(root, &(struct mutation){seed, change_bytes});
    size_t needed = json_dumpb(root, (char *)bytes, room, JSON_COMPACT);
    return needed < room ? needed : room;
}

void require(bool holds, const char *property)
{
    if (holds)
        return;
    fprintf(stderr, "This does not hold: %s\n", property);
    abort();
}

const struct catalogue *shipped(void)
{
    static struct catalogue catalogue;
    struct error err;
    if (!catalogue.folder)
        require(catalogue_load(&catalogue, RELEASED_DATA, &err) == 0, err.text);
    return &catalogue;
}

void store_bytes(const char *path, const void *bytes, size_t size)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    require(fd >= 0 && fd_write_all(fd, bytes, size) == 0, "a scratch file can be written");
}

void seed_bytes(const void *bytes, size_t size)
{
    AUTO_FREE char *digest = sha256_hex(bytes, size);
    AUTO_FREE char *path = text_format("%s/%s", corpus, digest);
    if (is_folder(corpus))
        store_bytes(path, bytes, size);
}

void seed_json(const json_t *value)
{
    AUTO_FREE char *text = must(json_dumps(value, JSON_COMPACT));
    seed_bytes(text, strlen(text));
}

void seed_files(const char *pattern)
{
    glob_t found;
    struct error err;
    AUTO_FREE char *absolute = text_format(SOURCE_DIR "/%s", pattern);
    require(glob(absolute, 0, NULL, &found) == 0, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        require(file_read(found.gl_pathv[i], &bytes, &err) == 0, err.text);
        seed_bytes(buffer_text(&bytes), bytes.size);
    }
    globfree(&found);
}

void store_run(const char *folder, const json_t *files)
{
    struct error err;
    AUTO_FREE char *evidence = text_format("%s/evidence", folder);
    tree_remove(folder);
    require(folder_make(evidence, 0700, &err) == 0, err.text);
    EACH_MEMBER (name, contents, files) {
        AUTO_FREE char *path = text_format("%s/%s", folder, name);
        AUTO_FREE char *text = must(json_dumps(contents, JSON_COMPACT | JSON_ENCODE_ANY));
        if (strlen(name) < 40 && pattern_matches("^(evidence/)?[a-z0-9.]+[.]json$", name))
            store_bytes(path, text, strlen(text));
    }
}

void render(const struct review *review, size_t choice)
{
    struct error err;
    json_auto_t *formats = split_words(REPORT_FORMATS);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    report_write(memory, text_of(json_array_get(formats, choice % json_array_size(formats))),
                 review, &err);
    fclose(memory);
    for (size_t i = 0; i < size; i++)
        require((unsigned char)text[i] >= ' ' || text[i] == '\n' || text_starts(text + i, "\r\n"),
                "a report has no control character");
    json_auto_t *as_text = json_stringn(text, size);
    require(as_text, "a report is UTF-8");
    require(!strstr(text, "##[") && !strstr(text, "\n::"), "a report has no CI command");
}
