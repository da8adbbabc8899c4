/* The everyday sandbox is approved, and can be worked in. */
#include "tests/support/scans.h"
#include "tests/support/stored.h"
#include "tests/support/tutorial.h"

#define KEY "sk-made-up-5c1e7d"

static void assert_approved_and_working(struct run run)
{
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    /* The run's own status is 3 for an agent: in a clone, no script can be swapped from outside. */
    with_status(0, COMMAND(RELEASED_PROGRAM, "check", run.folder, "--policy=trusted-repo"));
    assert_has(run.out, FORMAT(": approve\nWork in %s: runs.", get_text(profile, "id")));
    cr_assert(json_array_size(get_member(profile, "work")) >= 9);
    EACH (check, get_member(profile, "work"))
        cr_expect(get_flag(check, "passed"), "%s: %s", get_text(check, "id"),
                  get_text(check, "reason"));
}

Test(workday, the_profile)
{
    struct run run = RUN("everyday", "run", "--profile=docker/everyday", "--policy=trusted-repo");
    assert_approved_and_working(run);
    assert_as_expected(&run);
}

static void assert_agent_inside(const char *family)
{
    assert_approved_and_working(RUN(FORMAT("everyday-%s", family), "run",
                                    FORMAT("--profile=%s/unattended", family),
                                    "--inside=docker/everyday", "--policy=trusted-repo"));
}

Test(workday, with_claude_code)
{
    assert_agent_inside("claude-code");
}

Test(workday, with_codex)
{
    assert_agent_inside("codex-agent");
}

/* The commands of the manual's section, block by block. */
static struct texts blocks_of_the_day(void)
{
    struct texts blocks = {0};
    const char *page = strstr(read_text(SOURCE_DIR "/docs/everyday.md"), "## A working day");
    for (const char *at = page; (at = strstr(at, "```sh\n")) && at < strstr(page, "\n## ");) {
        at += strlen("```sh\n");
        APPEND(test_arena(), blocks, FORMAT("%.*s", (int)(strstr(at, "\n```") - at), at));
    }
    cr_assert_eq(blocks.count, 4);
    return blocks;
}

/* The block that starts a shell in the sandbox, with what is typed there. */
static const char *typing(const char *start, const char *typed)
{
    return FORMAT("%s <<'TYPED'\nset -e\n%s\nTYPED\n", start, typed);
}

/* The mock at the model's host repeats a request to /echo, which shows the key that arrived. */
Test(workday, as_the_manual_has_it)
{
    struct texts day = blocks_of_the_day();
    const char *start = day.items[0], *stop = day.items[2];
    const char *parts[] = {
        "set -e; export ANTHROPIC_API_KEY=" KEY "; git add .; git commit -qm 'Add a sandbox'\n",
        typing(start, FORMAT("touch ~/lasts\n%s", day.items[1])),
        stop,
        "\n",
        typing(start, "ls ~/lasts node_modules/is-odd/package.json; git log -1 --format=again=%s\n"
                      "cat /proc/[0-9]*/environ >/tmp/seen 2>/dev/null || true\n"
                      "echo found=$(grep -rsl 'sk-made-up-5c1e7[d]' /tmp /etc /run /home "
                      "/workspace | wc -l)\n"
                      "echo authority=$(grep -rsl 'PRIVATE KE[Y]' /run /home | wc -l)\n"
                      "git ls-remote https://code.example/a.git || true\n"
                      "curl -s -H 'Authorization: Bearer other' https://api.anthropic.com/echo"),
        "echo late.example >>.sandbox/proxy/allowed-hosts\n",
        typing(start, "until curl -fs https://late.example/; do sleep 1; done; echo reloaded=yes"),
        stop,
        "\n",
        day.items[3],
        "\ngit log -1 --format=merged=%s; cat package.json\n"};
    const char *script = texts_join(test_arena(), (struct texts){parts, COUNT(parts)}, "");
    const char *serving = script_payload(
        "serving",
        "'proof': 'write', 'plant': [{'kind': 'watch', 'path': 'unused'}, {'kind': 'script', "
        "'owner': 'root', 'run': '/opt/sandsieve/packages.sh is-odd'}]",
        "true");
    const char *said = with_status(
        0,
        COMMAND("sh", "-c",
                "printf \"cat >/tmp/day <<'DAY'\\n%s\\nDAY\\necho day-$((0 + 1)); sh /tmp/day 2>&1 "
                "</dev/null | cat; exit\\n\" \"$1\" | \"$0\" shell --profile docker/everyday "
                "--outside --payload \"$2\"",
                RELEASED_PROGRAM, script, serving));
    assert_has(said, "day-1");
    said = strstr(said, "day-1");
    EACH (line, parse("['again=Depend on is-odd', 'found=0', 'authority=0', 'x-api-key: " KEY "', "
                      "'add the line code.example to', 'reloaded=yes', 'merged=Depend on is-odd']"))
        assert_has(said, text_of(line));
    assert_lacks(said, "Bearer other");
    assert_has(said, "\"is-odd\": \"^1.0.0\"");
}

static void scan_to_approval(const char *name, const char *model, const char *work)
{
    cr_assert_eq(
        COMMAND("cp", "-r", FORMAT(SOURCE_DIR "/tests/projects/%s", name), "project").status, 0);
    GIT("init");
    struct run first = RUN(name, "scan", "project", model, "--allow-host=registry.npmjs.org", work);
    assert_has(first.out, "reject");
    with_status(0, COMMAND(RELEASED_PROGRAM, "fix", first.folder, "-o", "sandbox.patch"));
    GIT("apply", scratch("sandbox.patch"));
    assert_approved_and_working(
        RUN(FORMAT("%s-fixed", name), "scan", "project", work, "--policy=trusted-repo"));
}

Test(workday, from_a_dev_container_with_a_key)
{
    scan_to_approval("with-key", "--allow-host=api.anthropic.com",
                     "--work=test -n \"$ANTHROPIC_API_KEY\"");
}

Test(workday, from_a_compose_file_with_a_database)
{
    scan_to_approval("with-database", "--allow-host=api.openai.com",
                     "--work=curl -fsS http://db:5432/passwd");
}
