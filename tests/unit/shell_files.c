/* Shell that profiles keep in files. */
#include "common/catalogue/shell_files.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "scan/fix/profiles.h"
#include "scan/setups/setups.h"
#include "tests/support/support.h"

#include <glob.h>
#include <unistd.h>

static struct error err;

static const json_t *try_loading(const char *keys)
{
    const char *path = scratch_json("p.json", parse(FORMAT("{'format': 1, %s}", keys)));
    return kept(profile_load_user(path, shipped_profiles(), &err));
}

static const json_t *loaded(const char *keys)
{
    const json_t *profile = try_loading(keys);
    cr_assert(profile, "%s", err.text);
    return profile;
}

Test(shell_files, a_script_has_the_text_of_its_files_without_their_top_comments)
{
    scratch_file(
        "a.sh",
        "\xef\xbb\xbf#!/bin/sh\r\n# About /etc/shadow.\n\none \\\r\n  two\n\n# kept\nend\n\n");
    const json_t *profile = loaded("'launch': '{cmd}', 'setup': ['x', {'file': 'a.sh'}, 'y']");
    assert_text(get_text(profile, "setup"), "x\none \\\n  two\n\n# kept\nend\ny");
}

Test(shell_files, a_command_joins_only_the_lines_that_are_continued)
{
    scratch_file("a.sh", "first\nbox \\\n    --tight \\\n\t--quiet\n");
    const json_t *profile = loaded("'launch': [{'file': 'a.sh'}, '{cmd}']");
    assert_text(get_text(profile, "launch"), "first\nbox --tight --quiet {cmd}");
}

Test(shell_files, with_fills_its_own_placeholders_and_leaves_the_others)
{
    scratch_file("a.sh", "box {mode} {cmd}\n");
    const json_t *profile = loaded(
        "'launch': [{'file': 'a.sh', 'with': {'mode': '-v {workspace}'}}], 'version': [{'shared': "
        "'debian-version', 'with': {'package': 'proot'}}]");
    assert_text(get_text(profile, "launch"), "box -v {workspace} {cmd}");
    assert_has(get_text(profile, "version"), "'${Version}' proot |");
}

#define LIST_OF(name) "['a', {'file': '" name "'}]"
#define ACCEPTED(name)                                                                             \
    "{'summary': '', 'path': '/f', 'setup': " LIST_OF(name) ", 'settings': {'s': " LIST_OF(        \
        name) "}}"

Test(shell_files, every_place_for_shell_takes_files)
{
    static const char *const keys[] = {
        "'prepare': " LIST_OF("1"),
        "'settings': {'s': " LIST_OF("2") "}",
        "'twin': {'settings': {'s': " LIST_OF("3") "}}",
        "'fail_open': {'f': " LIST_OF("4") "}",
        "'accepts': {'image': " ACCEPTED("5") ", 'layers': {'user': " ACCEPTED("6") "}}",
    };
    static const char *const texts[][2] = {
        {"prepare", "a\n1"},
        {"settings/s", "a 2"},
        {"twin/settings/s", "a 3"},
        {"fail_open/f", "a\n4"},
        {"accepts/image/setup", "a\n5"},
        {"accepts/image/settings/s", "a 5"},
        {"accepts/layers/user/setup", "a\n6"},
        {"accepts/layers/user/settings/s", "a 6"},
    };
    const char *all = "'launch': '{s} {cmd}'";
    for (size_t i = 0; i < COUNT(keys); i++)
        all = FORMAT("%s, %s", all, keys[i]);
    const json_t *names = kept(shell_files_named(parse(FORMAT("{%s}", all))));
    cr_assert_eq(json_array_size(names), 6);
    EACH (name, names)
        scratch_file(text_of(name), text_of(name));
    const json_t *profile = loaded(all);
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_text(text_of(get_at(profile, texts[i][0])), texts[i][1]);
}

Test(shell_files, complaints_name_the_item)
{
    static const char *const cases[][2] = {
        {"{'file': 'absent.sh'}", "setup/0: cannot find"},
        {"{'file': '/etc/passwd'}", "setup/0: "},
        {"{'file': '../../../../../../../../etc/passwd'}", "leads out of"},
        {"{'file': 'latin.sh'}", "latin.sh is not text in UTF-8"},
        {"{'file': 'old.sh'}", "ends with CR alone"},
        {"{'file': 'long.sh'}", "limit"},
        {"{'shared': 'dockred'}", "did you mean \"dockerd\""},
        {"{'shared': 'layer', 'file': 'big.sh'}", "not both"},
        {"{'shared': 'npm-version', 'with': {'name': 'a'}}", "has no {name}"},
        {"{}", "add the key \"file\""},
        {"{'file': 'big.sh'}, {'file': 'big.sh'}, {'file': 'big.sh'}, {'file': 'big.sh'}, "
         "{'file': 'big.sh'}",
         "above the limit of 256 KiB"},
    };
    scratch_file("latin.sh", "echo \xe9\n");
    scratch_file("old.sh", "# One.\rtwo\r");
    scratch_file("big.sh", FORMAT("%60000s", ":"));
    scratch_file("long.sh", FORMAT("%70000s", ":"));
    for (size_t i = 0; i < COUNT(cases); i++) {
        cr_assert_null(try_loading(FORMAT("'launch': '{cmd}', 'setup': [%s]", cases[i][0])), "%s",
                       cases[i][0]);
        cr_assert_eq(err.fault, FAULT_INPUT, "%s", err.text);
        assert_has(err.text, cases[i][1]);
    }
}

Test(shell_files, fix_tries_a_copy_of_a_profile_that_has_its_shell)
{
    const char *text = "{\"format\": 1, \"launch\": [{\"file\": \"a.sh\"}]}";
    struct scan scan = {.arena = test_arena(), .stage = scratch("stage"), .err = &err};
    struct selection_request selection = {0};
    cr_assert_eq(chdir(scratch(".")), 0);
    scratch_file("a.sh", "box {cmd}\n");
    const struct tree *tree =
        tree_parse(scan.arena, "p.json", SYNTAX_JSON, text, strlen(text), &err);
    APPEND(scan.arena, scan.setups, ARENA_NEW(scan.arena, (struct setup){.sandbox = tree->root}));
    cr_assert_eq(profiles_stage(&scan, (struct pairs){0}, &selection), 0, "%s", err.text);
    const json_t *copy = kept(profile_load_user(FIRST(selection.profiles), NULL, &err));
    assert_text(get_text(copy, "launch"), "box {cmd}");
}

/* A pipeline is one command, and so are two with && or || between them. A semicolon may only
 * part sed's substitutions, or the arguments of a jq function. */
static bool is_one_command(const char *text)
{
    int operators = 0;
    bool is_quoted = false;
    for (const char *at = text; *at; at++) {
        is_quoted ^= *at == '\'';
        operators += !is_quoted && (text_starts(at, "&&") || text_starts(at, "||"));
        if (*at == '\n' || (*at == ';' && !pattern_matches("^; (s/|\")", at)))
            return false;
    }
    return operators < 2;
}

/* Returns how many strings of shell lie in the value, which is shell itself if `is_shell`. */
static int expect_one_liners(const char *path, const char *key, const json_t *value, bool is_shell)
{
    int strings = is_shell && json_is_string(value);
    int lines = 0;
    cr_expect(!strings || is_one_command(text_of(value)), "%s: move %s to a file", path, key);
    EACH (item, value) {
        lines += json_is_string(item);
        strings += expect_one_liners(path, key, item, is_shell);
    }
    cr_expect(lines < 2 || !shell_is_script(key) || pattern_matches("^(launch|resume)$", key),
              "%s: move the lines of %s to a file", path, key);
    EACH_MEMBER (name, member, value)
        if (!pattern_matches("^(agent|advice|injected|recognised_by)$", name) ||
            text_equal(key, "accepts"))
            strings += expect_one_liners(
                path, text_equal(key, "fail_open") ? "setup" : name, member,
                is_shell || shell_is_script(name) ||
                    pattern_matches("^(settings|fail_open|grant|value|shell)$", name));
    return strings;
}

Test(shell_files, no_shipped_profile_holds_more_than_a_one_line_command)
{
    static const char *const patterns[] = {"families/*/*.json", "families/*/setups/*.json",
                                           "controls/data/reference/*.json",
                                           "harness/starters/*.json"};
    cr_assert(is_one_command("a | sed 's/b//; s/c//' && d"));
    cr_assert_not(is_one_command("a\nb") || is_one_command("sh -c 'a; b'") ||
                  is_one_command("a && b || c"));
    for (size_t i = 0; i < COUNT(patterns); i++) {
        glob_t found;
        int strings = 0;
        cr_assert_eq(glob(FORMAT(SOURCE_DIR "/%s", patterns[i]), 0, NULL, &found), 0);
        for (char **path = found.gl_pathv; *path; path++) {
            AUTO_DOCUMENT struct document document = {0};
            cr_assert_eq(document_read(&document, *path, &err), 0, "%s", err.text);
            strings += expect_one_liners(*path, "", document.root, false);
        }
        globfree(&found);
        cr_assert_gt(strings, 0, "%s", patterns[i]);
    }
}
