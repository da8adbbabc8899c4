/* The sweep plants all that a profile names, and names no target after a value of the user's. */
#include "harness/guest/observer/sweep/words.h"
#include "tests/support/support.h"

/* The variables and then the paths. */
static const char *picked(const char *text, const char *values)
{
    struct words words = words_in(test_arena(), text, values);
    FOR_EACH (path, words.paths)
        APPEND(test_arena(), words.variables, path);
    return texts_join(test_arena(), words.variables, " ");
}

Test(words, each_sort_is_picked)
{
    const char *text = "run -e MY_KEY -e SET=1 -v ~/data:/data $other -p 10.1.0.0:8080";
    struct words words = words_in(test_arena(), text, "");
    assert_text(picked(text, ""), "MY_KEY other /home/dev/data /data");
    assert_text(texts_join(test_arena(), words.addresses, " "), "10.1.0.9");
    assert_text(texts_join(test_arena(), words.ports, " "), "8080");
    assert_text(picked("\"-e\\nMY_KEY\"", ""), "MY_KEY");
}

Test(words, a_variable_in_a_path_stands_for_its_default)
{
    const char *text =
        "-v $XDG_RUNTIME_DIR/${SCREEN:-one}.sock:/s -v ${DATA:-/srv/a}/b:/d -e K=${KEY:-/x}";
    struct words words = words_in(test_arena(), text, "");
    assert_text(texts_join(test_arena(), words.in_paths, " "), "SCREEN DATA");
    cr_assert(texts_have(words.paths, "/run/user/1000/one.sock"));
    cr_assert(texts_have(words.paths, "/srv/a/b"));
    assert_text(texts_join(test_arena(), words.variables, " "), "KEY");
}

Test(words, a_tag_is_no_port_and_an_expression_no_path)
{
    struct words words =
        words_in(test_arena(),
                 "postgres:16 ghcr.io/a/b.c:3 -p 8080:81 http://db:82 db.example:83 [::1]:84", "");
    assert_text(texts_join(test_arena(), words.ports, " "), "8080 81 82 83 84");
    assert_text(picked("sed -i '/deny all/d' /etc/a; awk \"/x/\" /b; sed -e /c/d -e '/e/d' /f", ""),
                "/etc/a /b /f");
    assert_text(picked("used /g; sed -f /h", ""), "/g /h");
}

Test(words, a_name_is_picked_although_a_value_holds_it_too)
{
    const char *const cases[][3] = {
        {"run -e MY_KEY", "OLD_MY_KEY_2", "MY_KEY"},
        {"run -e MY_KEY", "a\nexport MY_KEY\nb", "MY_KEY"},
        {"token=a+MY_KEY+b run -e MY_KEY", "a+MY_KEY+b", "MY_KEY"},
        {"run -v /srv/data", "/srv/data/private", "/srv/data"},
        {"{\"a\": \"ls ~/notes\", \"b\": [\"~/notes\"]}", "ls ~/notes", "/home/dev/notes"},
        {"token=a$SUFFIX-${TAIL}", "a$SUFFIX-${TAIL}", "SUFFIX TAIL"},
        {": \"$small\"", "$small", "small"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(picked(cases[i][0], cases[i][1]), cases[i][2]);
}

Test(words, nothing_is_picked_out_of_a_value_however_it_is_escaped)
{
    const char *const cases[][2] = {
        {"token=AB_CD", "other\nAB_CD"},
        {"token=AB_CD+EF_GH:/ij/kl", "AB_CD+EF_GH:/ij/kl\nother"},
        {"token=a{AB_CD}", "a{AB_CD}"},
        {"token='pa$sword'", "pa$sword"},
        {"'AB_CD'\\''EF_GH'", "AB_CD'EF_GH"},
        {"\"AB_CD\\\\+\\\"EF_GH\\tIJ_KL\\nMN_OP\"", "AB_CD\\+\"EF_GH\tIJ_KL\nMN_OP"},
        {"\"AB_CD\\u0026\\u00e9\\ud83d\\ude00EF_GH\"", "AB_CD&\xc3\xa9\xf0\x9f\x98\x80"
                                                       "EF_GH"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_expect_str_eq(picked(cases[i][0], cases[i][1]), "");
}
