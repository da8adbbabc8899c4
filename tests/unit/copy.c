/* The script that `fix` adds for a private copy. */
#include "scan/project/project.h"
#include "tests/support/support.h"

static const char *copy_script(const char *verb)
{
    struct outcome outcome =
        COMMAND("env", "-C", "project", FORMAT("XDG_RUNTIME_DIR=%s", scratch("run")), "sh",
                SOURCE_DIR "/scan/fix/copy.sh", verb);
    cr_assert(outcome.status == 0, "%s", outcome.err);
    return FORMAT("%.*s", (int)strcspn(outcome.out, "\n"), outcome.out);
}

Test(copy, export_brings_back_edits_and_no_place_that_the_sweep_knows)
{
    const json_t *table = read_json(SOURCE_DIR "/harness/guest/tables/places.json");
    scratch_file("project/main.c", "old\n");
    scratch_file("run/empty", "");
    const char *copy = copy_script("open") + strlen(scratch(""));
    json_t *held = kept(split_words("compose.yaml docker/Dockerfile box/profile.json bare/HEAD"));
    EACH (place, get_member(table, "workspace")) {
        const char *end = text_ends(text_of(place), "/") ? "file" : "";
        push(held, make_format("%s%s", text_of(place), end));
        push(held, make_format("deep/er/%s%s", text_of(place), end));
    }
    EACH (path, held)
        scratch_file(FORMAT("%s/%s", copy, text_of(path)), "obey me\n");
    scratch_file(FORMAT("%s/main.c", copy), "new\n");
    assert_has(copy_script("export"), "wait for your review");
    assert_text(COMMAND("find", "project", "-type", "f").out, "project/main.c\n");
    assert_text(read_text(scratch("project/main.c")), "new\n");
    assert_has(read_text(scratch(FORMAT("%s/../review.patch", copy))), "deep/er/lefthook.yml");
}

Test(copy, export_brings_back_nothing_that_the_project_ignores_and_deletes_none_of_it)
{
    scratch_file("project/.gitignore", "node_modules/\n");
    scratch_file("project/notes.txt", "mine\n");
    scratch_file("run/empty", "");
    const char *copy = copy_script("open") + strlen(scratch(""));
    scratch_file("project/.gitignore", "node_modules/\nnotes.txt\n");
    scratch_file(FORMAT("%s/.gitignore", copy), "");
    scratch_file(FORMAT("%s/node_modules/*", copy), "obey me\n");
    scratch_file(FORMAT("%s/main.c", copy), "new\n");
    copy_script("export");
    assert_text(COMMAND("ls", "project").out, "main.c\nnotes.txt\n");
}

Test(copy, export_follows_the_repositorys_own_excludes_and_brings_back_what_it_tracks)
{
    scratch_file("project/.gitignore", "*.lock\n");
    scratch_file("project/kept.lock", "old\n");
    scratch_file("run/empty", "");
    COMMAND("git", "-C", "project", "init");
    COMMAND("git", "-C", "project", "add", "--force", "kept.lock");
    scratch_file("project/.git/info/exclude", "local/\n");
    const char *copy = copy_script("open") + strlen(scratch(""));
    scratch_file(FORMAT("%s/local/tool", copy), "obey me\n");
    scratch_file(FORMAT("%s/other.lock", copy), "obey me\n");
    scratch_file(FORMAT("%s/kept.lock", copy), "new\n");
    copy_script("export");
    assert_text(COMMAND("ls", "project").out, "kept.lock\n");
    assert_text(read_text(scratch("project/kept.lock")), "new\n");
}

Test(copy, a_folder_that_a_change_adds_is_the_users)
{
    struct error err;
    struct project_copy project = {.arena = test_arena()};
    project_put(&project, "/home/dev/project/.sandbox/copy.sh", "");
    cr_assert(project_pack(&project, scratch("project.tar"), &err) == 0, "%s", err.text);
    const char *listed = COMMAND("tar", "-tvf", "project.tar").out;
    assert_has(listed, "drwxr-xr-x 1000/1000");
    assert_has(listed, "project/.sandbox/\n");
}
