#include "common/support/crypto.h"
#include "common/support/template.h"
#include "common/support/terminal.h"
#include "common/verifier/frames.h"
#include "tests/support/support.h"

static const char *printable(const char *text)
{
    return kept_text(text_printable(text, strlen(text)));
}

Test(text, printable_leaves_no_control_or_invalid_byte)
{
    assert_text(printable("a\033[2Jb\r\n\t"), "a\\x1b[2Jb\\x0d\\n\\t");
    assert_text(printable("## ##[error] ##vso[x]"), "## \\x23#[error] \\x23#vso[x]");
    assert_text(printable("##teamcity[x] ##VSO[x]"), "\\x23#teamcity[x] \\x23#VSO[x]");
    assert_text(printable("  ::error::x"), "  \\x3a:error::x");
    assert_text(printable("listens on ::1"), "listens on ::1");
    assert_text(printable("caf\xc3\xa9 \xf0\x9f\x99\x82"), "caf\xc3\xa9 \xf0\x9f\x99\x82");
    assert_text(printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xf0\x9f"),
                "\\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xf0\\x9f");
    assert_text(printable(FORMAT("%c%c%c", 0xe2, 0x80, 0xae)), "\\xe2\\x80\\xae");
}

Test(text, a_shell_word_comes_back_whole)
{
    EACH (text, kept(pack_value("[s, s, s, s]", "", "plain/path", "it's a $(test) `x` \\", "a\nb")))
        assert_text(
            COMMAND("sh", "-c", FORMAT("printf %%s %s", kept_text(text_shell_word(text_of(text)))))
                .out,
            text_of(text));
}

Test(text, a_command_in_backticks_is_never_wrapped)
{
    const char *const commands[] = {
        "`docker build -t ./hello.sh --file 'my  project/Dockerfile' .`",
        "`sandsieve scan 'it'\\''s a` b `c d' --skip x`"};
    const char *const openings[] = {"Run", "A stray ` here, and", "It's `this` or"};
    for (size_t i = 0; i < COUNT(commands) * COUNT(openings); i++) {
        const char *command = commands[i % COUNT(commands)];
        for (int indent = 0; indent < 100; indent++) {
            AUTO_FREE char *text = NULL;
            size_t size = 0;
            FILE *memory = must(open_memstream(&text, &size));
            print_wrapped(memory, indent, "%s %s, %0100d end", openings[i / COUNT(commands)],
                          command, 0);
            fclose(memory);
            assert_has(text, command);
            assert_has(text, ",\n");
        }
    }
}

Test(buffer, never_grows_past_its_limit)
{
    AUTO_BUFFER struct buffer buffer = {.limit = 5};
    AUTO_BUFFER struct buffer line = {.limit = 5};
    buffer_append(&buffer, "ab\ncdefg", 8);
    cr_assert(buffer.overflowed);
    cr_assert(buffer_take_line(&buffer, &line));
    assert_text(buffer_text(&line), "ab");
    assert_text(buffer_text(&buffer), "cd");
    cr_assert_not(buffer_take_line(&buffer, &line));
}

Test(base64, decodes_what_it_encodes_and_refuses_the_rest)
{
    for (size_t size = 0; size < 8; size++) {
        AUTO_BUFFER struct buffer bytes = {.limit = 64};
        const char *text = kept_text(base64_encode("\0\xff\x10 abcd", size));
        cr_assert(base64_decode(text, strlen(text), &bytes));
        cr_assert(bytes.size == size && memcmp(buffer_text(&bytes), "\0\xff\x10 abcd", size) == 0);
    }
    EACH (text, parse("['abc', 'a!cd', '====', '    ']")) {
        AUTO_BUFFER struct buffer bytes = {.limit = 64};
        cr_expect_not(base64_decode(text_of(text), strlen(text_of(text)), &bytes), "%s",
                      text_of(text));
    }
}

Test(template, fills_once_and_leaves_the_shells_braces)
{
    const json_t *values = parse("{'a': '{b}', 'b': 'B', 'none': '', 'n': 7, 'list': ['x']}");
    assert_text(kept_text(template_fill("{a} {b} ${b} {c} { {none} {n}", values)),
                "{b} B ${b} {c} { 7");
    cr_assert(json_equal(kept(template_fill_all(parse("['{list}', '{n}', 'p{n}']"), values)),
                         parse("[['x'], 7, 'p7']")));
}

static size_t count_frames(const char *text, bool *intact)
{
    AUTO_BUFFER struct buffer stream = {.limit = KIB};
    buffer_append(&stream, text, strlen(text));
    struct frames frames = frames_parse(test_arena(), &stream, "m");
    *intact = frames.intact;
    return frames.all.count;
}

Test(frames, are_found_among_a_launchers_own_output)
{
    bool intact = false;
    cr_assert_eq(count_frames("noise @sandsieve1 m 0 alive - 2 aGk=\r\n@sandsieve1 other 7 "
                              "x\n@sandsieve1 m 1 end - 0 \n",
                              &intact),
                 2);
    cr_assert(intact);
}

Test(frames, end_at_the_first_that_is_damaged)
{
    EACH (second, parse("['2 end - 0 \\n', '1 end - 3 aGk=\\n', '1 end - 2 a!k=\\n', '1 end -\\n', "
                        "'1 end - 3 aG']")) {
        bool intact = true;
        cr_assert_eq(
            count_frames(FORMAT("@sandsieve1 m 0 alive - 0 \n@sandsieve1 m %s", text_of(second)),
                         &intact),
            1);
        cr_assert_not(intact);
    }
}
