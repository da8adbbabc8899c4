/* What of a project enters the verifier. */
#include "tests/support/scans.h"

#include <stdlib.h>
#include <unistd.h>

#define MARKER "secret-marker-5b1f"

static const char *packed(struct scan_request request)
{
    const struct scanning *scanning = try_scanning(request, (struct customisation){0});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    return scanning->selection.workspace->archive;
}

static const char *names_in(const char *archive)
{
    return COMMAND("tar", "-tf", archive).out;
}

Test(project, nothing_ignored_linked_or_of_the_environment_is_taken)
{
    project_has(
        "compose.yaml",
        "services:\n  app:\n    image: localhost/sandsieve-base\n"
        "    env_file: [.env, keys.txt, ../outside/keys]\n"
        "    environment: [TOKEN, 'OTHER=${TOKEN}']\n    volumes: ['.:/w', '${DATA}:/data']\n");
    project_has(".gitignore", "keys.txt\n/build/\n");
    EACH (name, parse("['.env', 'sub/.env.local', 'keys.txt', 'build/out', 'excluded', "
                      "'sub/hidden', '../outside/keys']"))
        project_has(text_of(name), MARKER);
    project_has("sub/.gitignore", "hidden\n");
    cr_assert(symlink("../outside", scratch("project/folder")) == 0 &&
              symlink(scratch("outside/keys"), scratch("project/file")) == 0);
    GIT("init", "--quiet");
    project_has(".git/info/exclude", "excluded\n");
    GIT("config", "remote.origin.url", "https://" MARKER "@git.example");
    setenv("TOKEN", MARKER, 1);
    setenv("DATA", "/" MARKER, 1);

    const struct scanning *scanning =
        try_scanning((struct scan_request){0}, (struct customisation){0});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    cr_assert_eq(COMMAND("grep", "-r", MARKER, scanning->scan->stage).status, 1);
    assert_lacks(kept_text(json_dumps(scanning->selection.scanned, 0)), MARKER);
    assert_has(COMMAND("tar", "-tvf", scanning->selection.workspace->archive).out,
               "project/folder -> ../outside");
    assert_has(texts_join(test_arena(), scanning->scan->project->notes, " "),
               "not followed: file, folder");
}

Test(project, no_program_that_a_repository_names_is_run)
{
    const char *command = FORMAT("touch %s", scratch("ran"));
    project_has(".devcontainer.json", FORMAT("{'image': 'x', 'initializeCommand': '%s'}", command));
    project_has(".gitattributes", "* filter=own\n");
    GIT("init", "--quiet");
    GIT("add", ".");
    EACH (key, parse("['core.fsmonitor', 'filter.own.clean', 'core.pager']"))
        GIT("config", text_of(key), command);
    assert_has(names_in(packed((struct scan_request){0})), ".gitattributes");
    cr_assert(!is_file(scratch("ran")));
}

Test(project, ignore_files_count_outside_a_repository_and_tracked_files_are_never_ignored)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has(".gitignore", "out/\n");
    project_has("out/kept", "");
    project_has("out/made", "");
    assert_lacks(names_in(packed((struct scan_request){0})), "out/");
    GIT("init", "--quiet");
    GIT("add", "--force", "out/kept");
    const char *names = names_in(packed((struct scan_request){0}));
    assert_has(names, "out/kept");
    assert_lacks(names, "out/made");
}

Test(project, an_excludes_file_counts_wherever_git_finds_it)
{
    const char *const cases[][3] = {
        {".gitconfig", "[includeIf \"hasconfig:remote.*.url:https://git.example/**\"]\npath=own",
         ""},
        {".gitconfig", "[includeIf \"hasconfig:remote.*.url:https://other.example/**\"]\npath=own",
         ""},
        {".gitconfig", "[includeIf \"gitdir:project/\"]\npath=~/own", ""},
        {".gitconfig", "[includeIf \"gitdir:other/\"]\npath=~/own", ""},
        {".config/git/config", "[includeIf \"onbranch:work\"]\npath=~/own", ""},
        {"project/.git/config.worktree", "[include]\npath=~/own", ""},
        {"moved", "[include]\npath=own", "GIT_CONFIG_GLOBAL"}};
    size_t ignored = 0;
    setenv("HOME", scratch(""), 1);
    unsetenv("XDG_CONFIG_HOME");
    scratch_file("own", "[core]\nexcludesFile=~/rules\n");
    scratch_file("rules", "keys.service\n");
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has("keys.service", "[Service]\n");
    GIT("init", "--quiet", "--initial-branch=work");
    GIT("commit", "--quiet", "--allow-empty", "--message=First");
    GIT("config", "extensions.worktreeConfig", "true");
    GIT("remote", "add", "origin", "https://git.example/team/project");
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = scratch_file(cases[i][0], cases[i][1]);
        if (*cases[i][2])
            setenv(cases[i][2], path, 1);
        bool is_ignored =
            COMMAND("git", "-C", "project", "check-ignore", "keys.service").status == 0;
        /* libgit2 reads HOME once, so this takes a process of its own. */
        assert_has(COMMAND(RELEASED_PROGRAM, "scan", "project", "--list").out,
                   is_ignored ? "keys.service (systemd). git ignores it" : "from keys.service");
        ignored += is_ignored;
        remove(path);
    }
    cr_assert_eq(ignored, 5);
}

Test(project, include_adds_what_is_ignored_but_never_an_env_file)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has(".gitignore", "deps/\n");
    EACH (name, parse("['deps/a/code', 'deps/a/.env', 'deps/b/code']"))
        project_has(text_of(name), "");
    const char *names =
        names_in(packed((struct scan_request){.included = texts_from(parse("['deps/a']"))}));
    assert_has(names, "deps/a/code");
    assert_lacks(names, ".env");
    assert_lacks(names, "deps/b");
    assert_has(try_scanning((struct scan_request){.included = texts_from(parse("['deps/a/.env']"))},
                            (struct customisation){0})
                   ->err.text,
               "never copied");
}

Test(project, the_same_files_give_the_same_archive)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    const char *first = packed((struct scan_request){0});
    COMMAND("touch", "-d", "2001-02-03", scratch("project/.devcontainer.json"));
    const char *second = packed((struct scan_request){0});
    cr_assert_eq(COMMAND("cmp", first, second).status, 0);
}
