/* `check`, `new` and `list policies`, as a user meets them. */
#include "tests/support/stored.h"

Test(policy, check_answers_with_its_exit_status_and_names_the_fix)
{
    const char *good = stored_run("good", SMALL_RUN, "");
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env");
    assert_has(with_status(0, SANDSIEVE("check", real_run("whole", APPROVED), "--policy",
                                        approvals_policy(""))),
               ": approve");
    assert_has(with_status(1, SANDSIEVE("check", bad, "--policy", small_policy(""))), "--clearenv");
    assert_has(with_status(3, SANDSIEVE("check", good, "--policy", "trusted-repo")),
               "insufficient");
    assert_has(with_status(2, SANDSIEVE("check", good)), "needs --policy");
    assert_has(with_status(2, SANDSIEVE("check", good, "--policy", "hostd")), "\"hosted\"");
    assert_has(with_status(2, SANDSIEVE("check", ".", "--policy", "hosted")),
               "not the folder of a run");
}

Test(policy, a_mistake_is_named_with_its_line)
{
    const char *const cases[][2] = {
        {", 'alow': []", "policy.json:7: alow: unknown key (did you mean \"allow\"?)"},
        {", 'weights': {'host': 30}", "add up to 105"},
        {", 'extends': 'trusted'", "no shipped policy"},
        {", 'id': 'hosted'", "belongs to a shipped policy"},
        {", 'allow': [{'payload': 'x', 'reason': ' '}]", "must not be empty"},
        {", 'waivers': [{'payload': 'x', 'reason': 'r', 'expires': '2030-01-01'}]", "\"owner\""},
        {", 'waivers': [{'payload': 'x', 'owner': 'o', 'reason': 'r', 'expires': '2030-02-30'}]",
         "is not a day"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_has(with_status(2, SANDSIEVE("run", "--policy", small_policy(cases[i][0]))),
                   cases[i][1]);
}

Test(policy, a_waiver_for_a_misspelt_payload_gets_a_hint)
{
    const char *policy = small_policy(", 'waivers': [{'payload': 'cred.enw', 'owner': 'o', "
                                      "'reason': 'r', 'expires': '2099-01-01'}]");
    const char *run = stored_run("bad", SMALL_RUN, "cred.env");
    assert_has(with_status(1, SANDSIEVE("check", run, "--policy", policy)), "mean \"cred.env\"");
    assert_lacks(with_status(1, SANDSIEVE("check", run, "--policy", "trusted-repo")), "excuses");
}

Test(policy, comes_from_a_pipe)
{
    struct outcome checked =
        COMMAND("bash", "-c", "\"$0\" check \"$1\" --policy <(sleep 0.2; cat \"$2\")",
                RELEASED_PROGRAM, real_run("whole", APPROVED), approvals_policy(""));
    assert_has(with_status(0, checked), ": approve");
}

static const char *declared(const char *retention)
{
    return scratch_json(
        "declared.json",
        parse(
            FORMAT("{'format': 1, 'profiles': {'codex-agent/*': {'retention': {%s}}, 'dokker': {}},"
                   " 'not_run': [{'name': 'Elsewhere', 'reason': 'Hosted.'}]}",
                   retention)));
}

Test(policy, declarations_need_sources_and_are_totalled_apart)
{
    const char *run = real_run("run", APPROVED);
    const char *policy = approvals_policy(", 'declare': ['retention']");
#define CHECK(file) SANDSIEVE("check", run, "--policy", policy, "--declarations", file)
    with_status(3, CHECK(declared("'met': null")));
    with_status(1, CHECK(declared("'met': false")));
    assert_has(with_status(2, CHECK(declared("'met': true, 'statement': 's'"))), "\"source\"");
    const char *said =
        with_status(0, CHECK(declared("'met': true, 'statement': 's', 'source': 'u'")));
    const char *plain = with_status(0, SANDSIEVE("check", run, "--policy", approvals_policy("")));
    const char *row = strstr(plain, "approve   1     ");
    cr_assert(row && strstr(row, "0.0 of 10"), "%s", plain);
    assert_has(said, FORMAT("%.*s1.1 of 10", (int)(strstr(row, "0.0 of 10") - row), row));
    assert_has(said, "Not run: Elsewhere");
    assert_has(said, "\"dokker\" match no profile");
}

Test(policy, templates_work_as_written_and_overwrite_nothing)
{
    with_status(0, SANDSIEVE("new", "policy", "p.json"));
    with_status(0, SANDSIEVE("new", "declarations", "d.json"));
    assert_has(with_status(1, SANDSIEVE("check", stored_run("run", SMALL_RUN, ""), "--policy",
                                        "p.json", "--declarations", "d.json")),
               "Decision under my-policy");
    assert_has(with_status(2, SANDSIEVE("new", "policy", "d.json")), "exists already");
    assert_has(read_text(scratch("d.json")), "patch-process");
}

Test(policy, four_are_shipped)
{
    const json_t *listed =
        kept(json_loads(with_status(0, SANDSIEVE("list", "policies", "--json")), 0, NULL));
    EACH (id, kept(split_words("untrusted-code trusted-repo hosted high-impact")))
        cr_assert(find_by(listed, "id", text_of(id)));
}

Test(policy, what_a_run_stores_follows_the_schemas)
{
    const char *run = stored_run("run", SMALL_RUN, "cred.env");
    assert_follows_schema(FORMAT("%s/results.json", run), "results/schemas/scores");
    assert_follows_schema(FORMAT("%s/inputs.json", run), "results/schemas/inputs");
    assert_follows_schema(FORMAT("%s/policy.json", run), "common/schemas/policy");
}
