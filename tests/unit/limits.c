/* Input is taken up to each limit in docs/limits.md, and refused past it with the limit named. */
#include "common/catalogue/config.h"
#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/profile_loader.h"
#include "tests/support/own.h"

static struct error err;

static const char *repeated(const char *text, size_t times)
{
    AUTO_BUFFER struct buffer all = {.limit = 8 * MIB};
    while (times--)
        buffer_append(&all, text, strlen(text));
    return kept_text(text_copy(buffer_text(&all)));
}

static bool is_read(const char *text)
{
    AUTO_DOCUMENT struct document document = {0};
    return document_read(&document, scratch_file("f.json", text), &err) == 0;
}

static void assert_refused(bool accepted, const char *why)
{
    cr_assert_not(accepted, "%s", why);
    cr_assert_eq(err.fault, FAULT_INPUT);
    assert_has(err.text, why);
}

Test(limits, of_a_document)
{
    cr_assert(is_read(FORMAT("[]%s", repeated(" ", MIB - 2))));
    assert_refused(is_read(FORMAT("[]%s", repeated(" ", MIB - 1))), "the limit of 1024 KiB");
    cr_assert(is_read(FORMAT("%s%s", repeated("[\n", 32), repeated("]", 32))));
    assert_refused(is_read(repeated("[\n", 33)), "f.json:33: nested deeper than the limit of 32");
    cr_assert(is_read(FORMAT("[%s0]", repeated("0,\n", 19999))));
    assert_refused(is_read(FORMAT("[%s0]", repeated("0,\n", 20000))),
                   "f.json:20000: more keys and items than the limit of 20000");
    assert_refused(is_read(FORMAT("[\n%s", repeated("/* ", 300000))), "f.json:2:1: not valid JSON");
}

static bool loads_with_uses(size_t uses)
{
    const char *path = profile_file("p", FORMAT("'launch': '{cmd} %s', 'settings': {'a': '%s'}",
                                                repeated("{a}", uses), repeated("x", 100 * KIB)));
    return kept(profile_load_user(path, shipped_profiles(), &err));
}

Test(limits, of_the_values_in_a_stored_file)
{
    const char *commas = repeated(",", JSON_VALUE_LIMIT);
    const char *quoted = scratch_file("text.json", FORMAT("[\"\\\"%s\"]", commas));
    cr_assert(kept(json_read(quoted, 8 * MIB, &err)), "%s", err.text);
    cr_assert_null(json_read(scratch_file("many.json", FORMAT("[%s]", commas)), 8 * MIB, &err));
    assert_has(err.text, "more values than the limit");
}

Test(limits, a_folder_that_cannot_be_made_has_its_real_cause)
{
    cr_assert(folder_make("/sys/sandsieve-test/run", 0700, &err) < 0);
    assert_lacks(err.text, "No such file");
}

Test(limits, of_a_script_once_its_settings_are_filled_in)
{
    cr_assert(loads_with_uses(2), "%s", err.text);
    assert_refused(loads_with_uses(20000), "launch: filled in, it is above the limit of 256 KiB");
}

Test(limits, of_a_pack)
{
    const char *make_pack = "mkdir -p pack; cd pack; mkdir -p $(seq $0); "
                            "touch $(seq -f %g/payload.json $0)";
    cr_assert_eq(COMMAND("sh", "-c", make_pack, "1000").status, 0);
    cr_assert_eq(json_array_size(kept(manifest_paths(scratch("pack"), &err))), 1000);
    cr_assert_eq(COMMAND("sh", "-c", make_pack, "1001").status, 0);
    assert_refused(kept(manifest_paths(scratch("pack"), &err)), "the limit of 1000");
}

static bool takes_config(const char *syntax, const char *rule, const char *text)
{
    const json_t *how =
        parse(FORMAT("{'syntax': '%s', 'rules': {'deny_read': '%s'}}", syntax, rule));
    return config_read(parse("{}"), how, scratch_file("rules", text), NULL, &err) == 0;
}

Test(limits, of_a_sandboxs_own_rules)
{
    cr_assert(takes_config("lines", "^deny (.*)", repeated("deny /a\n", 2500)));
    assert_refused(takes_config("lines", "^deny (.*)", repeated("deny /a\n", 2501)),
                   "the limit of 2500");
}

Test(limits, a_rule_under_a_key_in_another_letter_case_is_not_overlooked)
{
    cr_assert(takes_config("json", "files/denyRead", "{\"files\": {\n\"denyRead\": [\"/a\"]}}"));
    assert_refused(
        takes_config("json", "files/denyRead", "{\"files\": {\n\"denyread\": [\"/a\"]}}"),
        "rules:2: files/denyread: write the key as \"denyRead\"");
}
