/* How `./dev test full` chooses, skips and remembers tests, with a script for the tests' program.
 */
#include "tests/support/scans.h"

#include <stdlib.h>

#define SCRIPT SOURCE_DIR "/tests/full/parts.bash"
#define PARTS(...)                                                                                 \
    COMMAND("env", "-C", "project", "-u", "SANDSIEVE_UNDER_TEST", "bash", SCRIPT, "../build",      \
            "table", __VA_ARGS__)

/* Each test makes a run of its own name. A file TEST.sh decides how it ends. */
static void make_checkout(void)
{
    scratch_file("build/tests/end-to-end-full",
                 "#!/bin/sh\n"
                 "[ $1 != --list ] || exec printf 'a: 2 tests\\n|-- one\\n`-- two\\n"
                 "b: 1 test\\n`-- three\\n'\n"
                 "name=${4#*/}; printf '%s ' $name >>../ran; mkdir -p \"$TEST_RUNS/$name\"\n"
                 "echo \"ok - $4\" >${5#*=}; [ ! -e ../$name.sh ] || . ../$name.sh\n");
    project_has("table", "# A comment.\nfirst 5 a/*\nsecond 7 @(a|b)/*\n");
    GIT("init");
    GIT("add", ".");
    GIT("commit", "-m", "first");
}

/* The tests that have been started since the last call. */
static const char *ran(void)
{
    const char *names = is_file(scratch("ran")) ? read_text(scratch("ran")) : "";
    scratch_file("ran", "");
    return names;
}

static const char *row_of(const char *part)
{
    const char *row = strstr(PARTS("--list").out, FORMAT("\n%s ", part));
    cr_assert(row);
    return FORMAT("%.*s", (int)strcspn(row + 1, "\n"), row + 1);
}

Test(parts, a_pass_counts_at_its_own_commit_alone, .init = make_checkout)
{
    const char *commit = FORMAT("at %.7s", PARTS("--commit").out);
    cr_assert_eq(PARTS("a/two").status, 0);
    assert_has(row_of("first"), "5 min  1 of 2       never");
    cr_assert_eq(PARTS("second", "first", "*/t*").status, 0);
    assert_text(ran(), "two three one ");
    cr_assert_eq(PARTS("--again", "second").status, 0);
    assert_text(ran(), "three ");

    GIT("commit", "--allow-empty", "-m", "second");
    assert_has(row_of("first"), FORMAT("0 of 2       %s", commit));
    cr_assert_eq(PARTS("first").status, 0);
    assert_text(ran(), "one two ");
    assert_lacks(row_of("first"), commit);
}

Test(parts, a_dirty_tree_is_not_its_commit, .init = make_checkout)
{
    PARTS("a/one");
    scratch_file("two.sh", "touch new");
    assert_has(PARTS("a/two").err, "The tree has changed");
    assert_has(PARTS("first").err, "not a clean commit");
    assert_text(ran(), "one two one two ");
    GIT("clean", "-f");
    setenv("BUILT_FROM", "", 1);
    PARTS("second");
    unsetenv("BUILT_FROM");
    assert_has(row_of("first"), "1 of 2");
    assert_has(row_of("second"), "0 of 1");
}

Test(parts, a_start_after_a_kill_keeps_only_the_runs_of_tests_that_passed, .init = make_checkout)
{
    scratch_file("two.sh", "kill -KILL $PPID");
    cr_assert_eq(PARTS("first").status, 128 + 9);
    cr_assert_eq(PARTS("second").status, 0);
    assert_text(COMMAND("ls", "build/tests/long-runs").out, "one\nthree\n");
    scratch_file("two.sh", "");
    cr_assert_eq(PARTS("first").status, 0);
    assert_text(ran(), "one two three two ");
}

Test(parts, a_failure_or_a_skip_takes_back_a_pass_and_stops_no_other_test, .init = make_checkout)
{
    PARTS("first");
    scratch_file("one.sh", "exit 1");
    scratch_file("two.sh", "echo 'ok - a::two # SKIP' >${5#*=}");
    struct outcome outcome = PARTS("--again", "first", "second");
    cr_assert_eq(outcome.status, 1);
    assert_has(outcome.out, "Failed: a/one\nFailed: a/two\n");
    assert_has(row_of("first"), "0 of 2       never");
    assert_has(row_of("second"), "1 of 1");
    PARTS("second");
    assert_text(COMMAND("ls", "build/tests/long-runs").out, "");
}

Test(parts, a_second_start_and_a_wrong_name_are_refused, .init = make_checkout)
{
    scratch_file("three.sh", "bash '" SCRIPT "' ../build table first 2>../refusal; true");
    PARTS("second");
    assert_has(read_text(scratch("refusal")), "already running");
    struct outcome outcome = PARTS("first", "c/*");
    cr_assert_eq(outcome.status, 2);
    assert_has(outcome.err, "second\n    b/three\nunsorted\n    everyday/unit\n");
    assert_text(ran(), "three ");
}

Test(parts, every_long_test_is_in_a_part_of_at_most_30_minutes)
{
    const char *table = SOURCE_DIR "/tests/full/parts.txt";
    scratch_file("build/tests/end-to-end-full",
                 "#!/bin/sh\nexec \"$(dirname '" SANITIZED_PROGRAM "')/end-to-end-full\" --list\n");
    /* Criterion tells a worker by this variable, which the other program must not inherit. */
    struct outcome listed =
        COMMAND("env", "-u", "BXFI_MAP", "bash", SCRIPT, "build", table, "--list");
    cr_assert_eq(listed.status, 0, "%s", listed.err);
    cr_assert_null(strstr(listed.out, "unsorted"), "a long test has no part in %s", table);
    char *rest = (char *)read_text(table);
    for (char *row; (row = strsep(&rest, "\n"));) {
        int name = (int)strcspn(row, " ");
        if (!*row || *row == '#')
            continue;
        long minutes = strtol(row + name, NULL, 10);
        cr_expect(minutes > 0 && minutes <= 30, "%s", row);
        assert_has(listed.out, FORMAT("\n%.*s ", name, row));
    }
}
