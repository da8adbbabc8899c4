/* Changes to a user's files, and the patch that carries them. */
#include "scan/fix/changes.h"
#include "scan/fix/patch.h"
#include "tests/support/scans.h"

/* Applies every remedy and takes out every entry that may go, through `git apply`. */
static const char *with_every_change(const char *name, const char *text)
{
    const char *path = project_has(name, text);
    const struct scan *scan =
        try_scanning((struct scan_request){0}, (struct customisation){0})->scan;
    const struct setup *setup = FIRST(scan->setups);
    struct changes changes = {0};
    struct pairs files = {0};
    struct error err;
    FOR_EACH (risk, setup->risks)
        if (!risk->is_needed)
            APPEND(test_arena(), changes,
                   ARENA_NEW(test_arena(), (struct change){.setup = setup, .risk = risk}));
    FOR_EACH (remedy, setup->kind->remedies)
        if (remedy->gaps.count && !remedy->needs_proxy)
            APPEND(test_arena(), changes,
                   ARENA_NEW(test_arena(), (struct change){.setup = setup, .remedy = remedy}));
    cr_assert(changes_apply(scan, changes, "#!/bin/sh\n", &files));
    const char *patch = patch_make(test_arena(), scan->project->root, files, &err);
    cr_assert(patch, "%s", err.text);
    GIT("apply", "--whitespace=nowarn", scratch_file("fix.patch", patch));
    only_setup();
    return read_text(path);
}

Test(changes, a_dev_container_keeps_its_comments_and_order)
{
    const char *text = with_every_change(
        ".devcontainer.json",
        "// first\n{\n  'runArgs': ['--init', '-v', '/etc:/host', '--network=host'], // second\n"
        "  'mounts': [\n    // third\n    'source=/srv,target=/srv,type=bind'\n  ],\n"
        "  'initializeCommand': 'true',\n  'image': 'localhost/sandsieve-base'\n}\n");
    assert_has(text, "// first\n{\n  \"runArgs\": [\"--init\", \"--read-only\", ");
    assert_has(text, "\"--network=none\"], // second\n  \"mounts\": [\n    // third\n  ],\n");
    assert_has(text, "\"true; sh .sandbox/copy.sh open\"");
    assert_has(text, "source=${localWorkspaceFolder}/.sandbox/work,");
    assert_text(read_text(scratch("project/.sandbox/.gitignore")), "/work\n");
}

Test(changes, a_compose_file_keeps_its_comments_and_line_endings)
{
    const char *text = with_every_change(
        "compose.yaml",
        "# first\r\nservices:\r\n  agent:\r\n    image: x # second\r\n    privileged: true\r\n"
        "    volumes:\r\n      - ./:/work\r\n      - ~/.aws:/aws:ro\r\n    environment:\r\n      "
        "TOKEN: ${TOKEN}\r\n");
    assert_has(text, "# first\r\nservices:\r\n  agent:\r\n    image: x # second\r\n    "
                     "volumes:\r\n      - ./.sandbox/work:/work\r\n    read_only: true\r\n");
    assert_has(text, "    network_mode: none\r\nx-sandsieve:\r\n");
    assert_lacks(text, "TOKEN");
}

Test(changes, a_dev_container_in_a_subfolder_gets_a_copy_of_the_whole_repository)
{
    project_has("README", "");
    GIT("init", "--quiet");
    const char *text = with_every_change("services/api/.devcontainer.json", "{" CONTAINER "}");
    assert_has(text,
               "source=${localWorkspaceFolder}/.sandbox/repository,target=/workspaces/project,");
    assert_has(text, "\"/workspaces/project/services/api\"");
    cr_assert(is_file(scratch("project/services/api/.sandbox/copy.sh")));
    assert_text(left_out_of(only_setup()), "");
}

Test(changes, the_clone_gets_the_folders_that_were_included)
{
    struct pairs files = {0};
    struct changes changes = {0};
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has(".sandbox/include", "/own/\n");
    project_has(".gitignore", "deps\n");
    project_has("deps/a", "");
    const struct scan *scan = scanned((struct scan_request){.included = TEXTS("'deps'")});
    const struct setup *setup = FIRST(scan->setups);
    APPEND(test_arena(), changes,
           ARENA_NEW(
               test_arena(),
               (struct change){.setup = setup, .remedy = FIND(setup->kind->remedies, id, "copy")}));
    cr_assert(changes_apply(scan, changes, "", &files));
    assert_text(pairs_find(files, ".sandbox/include"), "/deps/\n/own/\n");
}

Test(changes, the_script_that_lost_work_is_named_and_replaced)
{
    struct pairs files = {0};
    project_has("compose.yaml", "services:\n  a:\n" BASE);
    project_has(
        ".sandbox/copy.sh",
        "git --git-dir=\"$kept/git\" --work-tree=. apply --allow-empty \"$kept/patch\"\r\n");
    const struct scan *scan = scanned((struct scan_request){0});
    assert_has(texts_join(test_arena(), scan->remarks, " "), ".sandbox/copy.sh is an old version");
    cr_assert(changes_apply(scan, changes_required(scan), "new", &files));
    assert_text(pairs_find(files, ".sandbox/copy.sh"), "new");
    project_has(".sandbox/copy.sh", read_text(SOURCE_DIR "/families/docker/everyday/copy.sh"));
    cr_assert_eq(changes_required(scanned((struct scan_request){0})).count, 0);
}

Test(changes, a_unit_and_settings_take_theirs_too)
{
    const char *const cases[][3] = {
        {"a.service", "[Service]\n# why\nProtectSystem=full\nExecStart=/a\n\n[Install]\n",
         "# why\nProtectSystem=strict\nExecStart=/a\nProtectHome=yes\n"},
        {".codex/config.toml", "# why\nsandbox_mode = 'danger-full-access'\n",
         "# why\nsandbox_mode = \"workspace-write\"\n"},
        {".claude/settings.json", "{\n  'env': {'A': 'x'}\n}\n",
         "\"allowUnsandboxedCommands\": false"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *text = with_every_change(cases[i][0], cases[i][1]);
        assert_has(text, cases[i][2]);
        remove(scratch(FORMAT("project/%s", cases[i][0])));
    }
}

Test(changes, a_patch_names_files_from_the_top_of_the_repository)
{
    struct pairs files = {0};
    struct error err;
    project_has("sub/a file", "old\n");
    GIT("init", "--quiet");
    pairs_set(test_arena(), &files, "a file", "new\n");
    const char *patch = patch_make(test_arena(), scratch("project/sub"), files, &err);
    GIT("-C", "sub", "apply", scratch_file("fix.patch", patch));
    assert_text(read_text(scratch("project/sub/a file")), "new\n");
}
