/* What a run keeps of its inputs, and how `rerun` gets them back. */
#include "common/catalogue/redact.h"
#include "common/catalogue/select.h"
#include "results/folder/folder.h"
#include "results/folder/restage.h"
#include "tests/support/stored.h"

Test(inputs, what_looks_like_a_secret_is_redacted_and_nothing_else)
{
    const char *const cases[][2] = {
        {"{\"apiKey\": \"a b\\\"c\", \"x\": 1}", "{\"apiKey\": \"REDACTED\", \"x\": 1}"},
        {"export DB_PASSWORD='hunter 2'\r\n", "export DB_PASSWORD='REDACTED'\r\n"},
        {"a: 1\nauth_token: made-up-value\n", "a: 1\nauth_token: REDACTED\n"},
        {"- name: API_TOKEN\n  value: made up\r\n", "- name: API_TOKEN\n  value: REDACTED\r\n"},
        {"{\"name\": \"PASSWORD\", \"value\": \"a\"}",
         "{\"name\": \"PASSWORD\", \"value\": \"REDACTED\"}"},
        {"- name: API_TOKEN\n  valueFrom: {}\n", NULL},
        {"https://me:made-up@example.com/", "https://me:REDACTED@example.com/"},
        {"Authorization: Bearer madeupmadeupmadeup", "Authorization: Bearer REDACTED"},
        {"use ghp_madeupmadeupmadeup here", "use REDACTED here"},
        {"DB_PASS=made-up job --api-key made-up", "DB_PASS=REDACTED job --api-key REDACTED"},
        {"machine a login b password made-up", "machine a login b password REDACTED"},
        {"-----BEGIN X PRIVATE KEY-----\nab\n-----END X PRIVATE KEY-----\nrest",
         "-----BEGIN X PRIVATE KEY-----REDACTED\n\n-----END X PRIVATE KEY-----\nrest"},
        {"token: '{made-up}'\nauth: {password:made-up",
         "token: 'REDACTED'\nauth: {password:REDACTED"},
        {"{name: TOKEN, value: a{b}c}", "{name: TOKEN, value: REDACTED}"},
        {"\"apiKey\": \"{env:KEY}\", token: '{{ a }}', secret={secret}", NULL},
        {"TOKEN=$FROM_OUTSIDE\n\"token\": \"${X}\", \"auth\": false, ssh_key = /etc/key", NULL},
        {"{\"names\": [\"keyctl\", \"add_key\"], \"action\": \"SCMP_ACT_ERRNO\"}", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct redactions found = {0};
        const char *clean = redact(test_arena(), cases[i][0], &found);
        assert_text(clean, cases[i][1] ? cases[i][1] : cases[i][0]);
        size_t marks = 0;
        for (const char *at = clean; (at = strstr(at, "REDACTED")); at++)
            marks++;
        cr_assert_eq(found.count, marks, "%s", clean);
    }
}

static const char *run_with_file(const char *text)
{
    scratch_file("app.conf", text);
    const char *profile = scratch_json(
        "own.json",
        parse(
            "{'format': 1, 'extends': 'docker/default', 'files': {'/etc/app.conf': 'app.conf'}}"));
    return stored_run(
        "run", FORMAT("'profile': ['%s', 'bubblewrap/default'], " TWO_PAYLOADS, profile), "");
}

static const struct restaged *restaged(const char *folder)
{
    struct error err;
    const struct restaged *again =
        restage(test_arena(), review_of(folder), shipped(), scratch("stage"), &err);
    cr_assert(again, "%s", err.text);
    return again;
}

static const struct selection *selected_again(const char *folder)
{
    struct error err;
    const struct selection *selection =
        select_targets(test_arena(), shipped(), &restaged(folder)->request, &err);
    cr_assert(selection, "%s", err.text);
    return selection;
}

static const char *losses_of(const char *folder)
{
    return texts_join(test_arena(), restaged(folder)->losses, "\n");
}

Test(inputs, a_profile_comes_back_as_it_was)
{
    const char *run = run_with_file("colour = blue\n");
    assert_text(losses_of(run), "");
    const struct selection *selection = selected_again(run);
    json_t *was =
        get_member(get_member(read_json(scratch("run/plan.json")), "profiles"), "custom/own");
    json_object_del(was, "extends");
    cr_assert(json_equal(
        was, kept(without_sources(FIND(selection->profiles, id, "custom/own")->stored))));
    cr_assert_eq(selection->profiles.count, 2);
    cr_assert(FIND(selection->payloads, id, "cred.env"));
}

Test(inputs, allowed_hosts_and_work_checks_come_back)
{
    const char *run =
        stored_run("run", "'profile': ['docker/default'], 'allow-host': ['a.example']", "");
    assert_text(losses_of(run), "");
    const struct selection *selection = selected_again(run);
    cr_assert(
        texts_have(FIND(selection->profiles, id, "docker/default")->allow_hosts, "a.example"));
    cr_assert(selection->checks.count > 0);
}

Test(inputs, redactions_are_listed_and_losses_are_named)
{
    const char *run = run_with_file("a = 1\npassword = made-up-value\n");
    const json_t *file = find_by(get_member(read_json(scratch("run/inputs.json")), "files"), "name",
                                 "/etc/app.conf");
    cr_assert_eq(get_number(json_array_get(get_member(file, "redactions"), 0), "line"), 2);
    cr_assert_eq(COMMAND("grep", "-r", "made-up-value", run).status, 1);
    assert_has(losses_of(run), "/etc/app.conf is not the original");
    tree_remove(scratch("run/inputs"));
    assert_has(losses_of(run), "custom/own is left out");
}

Test(inputs, a_stored_plan_cannot_name_a_file_of_this_host)
{
    const char *run = run_with_file("");
    json_t *plan = read_json(scratch("run/plan.json"));
    json_t *file =
        get_member(get_member(get_member(get_member(plan, "profiles"), "custom/own"), "files"),
                   "/etc/app.conf");
    put_text(file, "source", scratch_file("private", "mine"));
    put_text(file, "sha256", "../../private");
    scratch_json("run/plan.json", plan);
    assert_has(losses_of(run), "custom/own is left out");
}

Test(inputs, a_run_without_evidence_leaves_its_folder_empty)
{
    const char *run = run_with_file("");
    cr_assert_not(folder_abandon(run));
    with_status(0, COMMAND("sh", "-c", "rm run/evidence/* run/results.json"));
    cr_assert(folder_abandon(run));
    cr_assert_eq(json_array_size(kept(folder_names(run))), 0);
}
