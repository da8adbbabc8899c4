/* Where a project has secrets and unreviewed code, which is all that the test VM learns of them. */
#include "common/verifier/ignored.h"
#include "common/formats/codec.h"
#include "tests/support/scans.h"

#include <sys/stat.h>

static const struct ignored *listed(void)
{
    struct error err;
    struct project_copy *project =
        project_open(test_arena(), scratch("project"), (struct texts){0}, &err);
    cr_assert(project, "%s", err.text);
    project_list_ignored(project);
    const char *text = project_file(project, IGNORED_LIST)->text;
    assert_lacks(text, "real-value");
    return codec_parse(test_arena(), &ignored_format, text, &err);
}

#define assert_list(list, expected) assert_text(texts_join(test_arena(), list, " "), expected)

Test(ignored, secrets_are_listed_only_where_the_project_has_one)
{
    project_has(".gitignore", ".env.local\n*.pem\nprivate/\nnode_modules/\n*.log\n");
    EACH (name,
          parse("['.env', '.env.local', '.env.test', '.env.example', 'tls/server.pem', "
                "'private/a/b/id_rsa',"
                " 'node_modules/a/test.pem', 'node_modules/a/index.js', 'last.log', 'public.key']"))
        project_has(FORMAT("%s", text_of(name)), "real-value");
    project_has("empty.pem", "");
    GIT("init");
    GIT("add", ".env.test");
    const struct ignored *ignored = listed();
    assert_list(ignored->secrets, ".env.local private/a/b/id_rsa tls/server.pem .env");
    assert_list(ignored->untracked, ".env");
    cr_assert_not(ignored->has_token);
}

Test(ignored, code_is_what_can_be_run_or_imported)
{
    project_has(".gitignore", "out/\nlogs/\nlocal.py\nbin/\n");
    project_has("env/.gitignore", "*\n");
    EACH (name,
          parse("['env/bin/activate', 'out/deep/main.js', 'logs/a.log', 'local.py', 'src/app.py']"))
        project_has(text_of(name), "");
    chmod(project_has("bin/tool", ""), 0755);
    assert_list(listed()->code, "bin/ local.py out/ env/bin/");
}

Test(ignored, a_token_is_a_password_or_a_long_name_in_a_url_or_a_header)
{
    EACH (
        text,
        parse(
            "['url = https://bot:a@x.example/a', 'url=HTTPS://ghp_0123456789abcdefghij@x.example',"
            " 'extraheader = AUTHORIZATION: basic YQ==']"))
        cr_expect(ignored_has_token(text_of(text)), "%s", text_of(text));
    EACH (text, parse("['url = https://name@x.example/a', 'url = git@x.example:a', 'url = "
                      "https://x.example:8443/a@b']"))
        cr_expect_not(ignored_has_token(text_of(text)), "%s", text_of(text));
    project_has("a", "");
    GIT("init");
    GIT("remote", "add", "origin", "https://bot:real-value@x.example/a.git");
    cr_assert(listed()->has_token);
}
