#include "tests/support/support.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static json_t *keepsakes; /* still reachable at exit, so the leak checker lets them be */
static char scratch_folder[] = "/tmp/sandsieve-test-XXXXXX";
static pid_t scratch_owner;

struct arena *test_arena(void)
{
    static struct arena arena;
    return &arena;
}

json_t *kept(json_t *value)
{
    if (!keepsakes)
        keepsakes = json_array();
    if (value)
        push(keepsakes, value);
    return value;
}

const char *kept_text(char *text)
{
    AUTO_FREE char *owned = text;
    return text ? text_of(kept(json_string_nocheck(owned))) : NULL;
}

json_t *parse(const char *text)
{
    AUTO_FREE char *quoted = text_copy(text);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t problem;
    json_t *value = json_loads(quoted, 0, &problem);
    cr_assert(value, "%s in %s", problem.text, quoted);
    return kept(value);
}

json_t *read_json(const char *path)
{
    struct error err;
    json_t *value = json_read(path, 256 * MIB, &err);
    cr_assert(value, "%s", err.text);
    return kept(value);
}

const char *read_text(const char *path)
{
    struct error err;
    AUTO_BUFFER struct buffer text = {.limit = 256 * MIB};
    cr_assert(file_read(path, &text, &err) == 0, "%s", err.text);
    return kept_text(text_copy(buffer_text(&text)));
}

json_t *as_json(const struct format *format, const void *value)
{
    return kept(codec_write(format, value));
}

void *from_json(const struct format *format, const json_t *value)
{
    struct error err;
    void *typed = codec_new(test_arena(), format, value, &err);
    cr_assert(typed, "%s", err.text);
    return typed;
}

struct texts texts_from(const json_t *value)
{
    struct texts texts = {0};
    if (json_is_string(value))
        APPEND(test_arena(), texts, text_of(value));
    EACH (item, value)
        APPEND(test_arena(), texts, text_of(item));
    return texts;
}

__attribute__((destructor)) static void remove_scratch(void)
{
    if (scratch_owner == getpid())
        tree_remove(scratch_folder);
    arena_free(test_arena());
}

const char *scratch(const char *name)
{
    if (!scratch_owner) {
        cr_assert(mkdtemp(scratch_folder) && chmod(scratch_folder, 0755) == 0);
        scratch_owner = getpid();
    }
    return FORMAT("%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const char *text)
{
    struct error err;
    const char *path = scratch(name);
    AUTO_FREE char *copy = text_copy(path);
    cr_assert(
        folder_make(dirname(copy), 0755, &err) == 0 &&
            file_write(path, text, strlen(text), text_starts(text, "#!") ? 0755 : 0644, &err) == 0,
        "%s", err.text);
    return path;
}

const char *scratch_json(const char *name, const json_t *value)
{
    return scratch_file(name, kept_text(json_dumps(value, JSON_INDENT(2))));
}

static const char *output_path(pid_t pid, int fd)
{
    return scratch(FORMAT(".output-%d-%d", pid, fd));
}

pid_t start_command(const char *const *argv)
{
    const char *folder = scratch("");
    pid_t pid = fork();
    cr_assert(pid >= 0);
    if (pid > 0)
        return pid;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(open(output_path(getpid(), fd), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), fd);
    if (chdir(folder) == 0)
        execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

struct outcome finish_command(pid_t pid)
{
    int status = 0;
    cr_assert(waitpid(pid, &status, 0) == pid);
    return (struct outcome){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                            read_text(output_path(pid, STDOUT_FILENO)),
                            read_text(output_path(pid, STDERR_FILENO))};
}

const struct catalogue *shipped(void)
{
    static struct catalogue catalogue;
    struct error err;
    if (!catalogue.folder)
        cr_assert(catalogue_load(&catalogue, DATA_DIR, &err) == 0, "%s", err.text);
    return &catalogue;
}

const json_t *shipped_profiles(void)
{
    json_t *profiles = kept(json_object());
    FOR_EACH (profile, shipped()->profiles)
        json_object_set(profiles, profile->id, verbatim_value(profile->stored));
    return profiles;
}

/* No test asks a container engine of this machine for anything. */
__attribute__((constructor)) static void leave_engines_alone(void)
{
    setenv("SANDSIEVE_ENGINE", "none", 1);
}
