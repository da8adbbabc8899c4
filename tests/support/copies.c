#include "tests/support/copies.h"

#include "common/support/crypto.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

pid_t start_shell(const char *folder, const char *commands)
{
    const char *const argv[] = {
        "setpriv",
        "--bounding-set=-dac_override,-dac_read_search",
        "--inh-caps=-all",
        "env",
        "-i",
        FORMAT("PATH=%s", getenv("PATH")),
        FORMAT("HOME=%s", scratch("home")),
        FORMAT("XDG_RUNTIME_DIR=%s", scratch("run")),
        FORMAT("SCRATCH=%s", scratch("")),
        "GIT_CONFIG_NOSYSTEM=1",
        FORMAT("COPY=%s", COPY_SOURCE),
        "sh",
        "-ec",
        FORMAT("cd '%s'; copy() { sh \"$COPY\" \"$@\"; }\n%s", folder, commands),
        NULL};
    return start_command(geteuid() == 0 ? argv : argv + 3);
}

const char *shell_in(const char *folder, const char *commands)
{
    struct outcome outcome = finish_command(start_shell(folder, commands));
    cr_assert(outcome.status == 0, "%s\n%s%s", commands, outcome.out, outcome.err);
    return outcome.out;
}

const char *outside(const char *commands)
{
    return shell_in("project", commands);
}

const char *inside(const char *commands)
{
    return shell_in("project/.sandbox/work", FORMAT("cd -P .\n%s", commands));
}

void start_project(void)
{
    tree_remove(scratch("project"));
    tree_remove(scratch("home"));
    scratch_file("home/.gitconfig", "[user]\nname = test\nemail = test@test.example\n"
                                    "[init]\ndefaultBranch = main\ntemplateDir =\n"
                                    "[core]\nfsync = none\n[maintenance]\nauto = false\n"
                                    "[protocol \"file\"]\nallow = always\n");
    scratch_file("project/.sandbox/.gitignore", "/work\n");
    scratch_file("project/.gitignore", ".env\nnode_modules/\n");
    scratch_file("project/main.c", "1\n2\n3\n4\n5\n6\n7\n");
    outside("git init -q; mkdir .git/info .git/hooks; git add -A; git commit -qm Start");
}

static bool may_change(const char *path)
{
    static const char *const patterns[] = {"*/.git/*objects", "*/.git/*refs/remotes/sandbox",
                                           "*/.sandbox/work"};
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

static void add_prints(struct buffer *prints, const char *path)
{
    struct stat info;
    char target[PATH_MAX] = "";
    struct error ignored;
    cr_assert(lstat(path, &info) == 0, "%s", path);
    if (may_change(path))
        return;
    AUTO_BUFFER struct buffer contents = {.limit = 16 * MIB};
    if (S_ISREG(info.st_mode))
        file_read(path, &contents, &ignored);
    cr_assert(!S_ISLNK(info.st_mode) || readlink(path, target, sizeof target - 1) > 0);
    AUTO_FREE char *digest = sha256_hex(buffer_text(&contents), contents.size);
    AUTO_FREE char *line = text_format("%s %o %.12s %s\n", path, info.st_mode, digest, target);
    /* Git makes the folders above a ref as it needs them. */
    if (!S_ISDIR(info.st_mode) || !strstr(path, "/.git/"))
        buffer_append(prints, line, strlen(line));
    json_auto_t *names = S_ISDIR(info.st_mode) ? folder_names(path) : NULL;
    EACH (name, names) {
        AUTO_FREE char *below = text_format("%s/%s", path, text_of(name));
        add_prints(prints, below);
    }
}

const char *fingerprint(const char *folder)
{
    AUTO_BUFFER struct buffer prints = {.limit = 16 * MIB};
    add_prints(&prints, scratch(folder));
    return FORMAT("%s", buffer_text(&prints));
}

struct outcome copy_try(const char *verb)
{
    const char *before = fingerprint("project");
    struct outcome outcome = finish_command(start_shell("project", FORMAT("copy %s", verb)));
    assert_text(fingerprint("project"), before);
    return outcome;
}

const char *copy_does(const char *verb, int status)
{
    struct outcome outcome = copy_try(verb);
    cr_assert(outcome.status == status, "%s ended with %d:\n%s%s", verb, outcome.status,
              outcome.out, outcome.err);
    return FORMAT("%s%s", outcome.out, outcome.err);
}
