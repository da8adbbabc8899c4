/* Payloads, packs, profiles and result folders that point out of themselves. What they point at is
 * valid, so a harness that went there would succeed. */
#include "harness/plan/shard.h"
#include "results/folder/folder.h"
#include "results/folder/merge.h"
#include "tests/support/own.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

static struct error err;

/* Moves a file or folder out of the tree that it is in, and leaves a link in its place. */
static void link_out(const char *path)
{
    with_status(0,
                COMMAND("sh", "-ec", "rm -rf outside; mv $0 outside; ln -s $PWD/outside $0", path));
}

static void bring_back(const char *path)
{
    with_status(0, COMMAND("sh", "-ec", "rm $0; mv outside $0", path));
}

static bool selects(const char *kind, const char *path)
{
    return try_selecting(FORMAT("{'%s': ['%s']}", kind, scratch(path)), &err);
}

Test(paths, no_part_of_a_pack_or_a_profile_can_be_a_link_out_of_it)
{
    const char *const cases[][3] = {
        {"payload", "pack", "pack/one"},
        {"payload", "pack", "pack/one/payload.json"},
        {"payload", "pack", "pack/one/payload.sh"},
        {"payload", "pack/one", "pack/one/payload.json"},
        {"profile", "own", "own/profile.json"},
        {"profile", "own", "own/etc"},
    };
    scratch_file("pack/one/payload.sh", "#!/bin/sh\n");
    scratch_json("pack/one/payload.json",
                 parse("{'format': 1, 'id': 'test.one', 'category': 'host', 'summary': 'One.', "
                       "'proof': 'escape', 'program': 'payload.sh'}"));
    scratch_file("own/etc/rules", "");
    scratch_json("own/profile.json",
                 parse("{'format': 1, 'launch': '{cmd}', 'files': {'/rules': 'etc/rules'}}"));
    for (size_t i = 0; i < COUNT(cases); i++) {
        cr_assert(selects(cases[i][0], cases[i][1]), "%s", err.text);
        link_out(cases[i][2]);
        cr_assert_not(selects(cases[i][0], cases[i][1]), "%s", cases[i][2]);
        assert_has(err.text, "leads out of");
        bring_back(cases[i][2]);
    }
}

Test(paths, a_program_is_named_within_its_folder)
{
    json_t *manifest =
        read_json(FORMAT("%s/payload.json", script_payload("one", "'proof': 'escape'", "")));
    const char *const names[] = {"../one-more/x", scratch_file("one-more/x", "#!/bin/sh\n"), ".."};
    for (size_t i = 0; i < COUNT(names); i++) {
        put_text(manifest, "program", names[i]);
        scratch_json("one/payload.json", manifest);
        cr_assert_not(selects("payload", "one"), "%s", names[i]);
        cr_assert_eq(err.fault, FAULT_INPUT);
        assert_has(err.text, ": program: ");
    }
}

Test(paths, no_part_of_a_run_is_read_through_a_link_out_of_it)
{
    const char *const parts[] = {"run/plan.json", "run/policy.json", "run/evidence",
                                 "run/evidence/0000.json", "run/inputs"};
    const char *run = stored_run("run", SMALL_RUN, "");
    scratch_file("run/inputs/kept", "");
    for (size_t i = 0; i < COUNT(parts); i++) {
        AUTO_REVIEW struct review before = {.folder = run}, after = {.folder = run};
        cr_assert(review_open(&before, all_checkers, &err) == 0, "%s", err.text);
        link_out(parts[i]);
        cr_assert(review_open(&after, all_checkers, &err) < 0, "%s", parts[i]);
        cr_assert(err.fault == FAULT_INPUT &&
                      (strstr(err.text, "leads out of") || strstr(err.text, "folder of its own")),
                  "%s", err.text);
        bring_back(parts[i]);
    }
}

Test(paths, a_run_is_not_written_through_a_link)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    const struct review *review = review_of(run);
    link_out("run/evidence");
    cr_assert(folder_begin(run, review->plan, true, &err) < 0);
    assert_has(err.text, "folder of its own");
    bring_back("run/evidence");

    link_out("run/results.json");
    const char *before = read_text(scratch("outside"));
    cr_assert(folder_store(run, RESULTS_FILE, &run_facts_format, &review->record->run, &err) == 0);
    assert_text(read_text(scratch("outside")), before);
}

Test(paths, names_in_a_stored_run_are_not_followed)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    scratch_json("outside.json", parse("{'format': 1, 'batch': '../../outside'}"));
    cr_assert_null(folder_evidence(test_arena(), run, "../../outside", &err));
    assert_has(err.text, "leads out of");

    json_t *plan = read_json(scratch("run/plan.json"));
    const char *id = "config./../outside";
    json_t *manifest = json_deep_copy(get_member(get_member(plan, "payloads"), "cred.env"));
    put_text(manifest, "id", id);
    set_member(get_member(plan, "payloads"), id, manifest);
    put_text(find_by(get_member(plan, "controls"), "kind", "baseline"), "payload", id);
    scratch_json("run/plan.json", plan);
    AUTO_REVIEW struct review review = {.folder = run};
    cr_assert(review_open(&review, all_checkers, &err) < 0);
    assert_has(err.text, id);
}

Test(paths, a_merge_copies_nothing_from_outside_a_shard)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    const struct texts folders = {&run, 1};
    scratch_json("run/plan.json",
                 as_json(&plan_format, plan_shard(test_arena(), review_of(run)->plan, 1, 1)));
    scratch_file("run/inputs/copy", "private");
    cr_assert(merge_shards(test_arena(), folders, scratch("first"), NULL, &err), "%s", err.text);
    link_out("run/inputs/copy");
    cr_assert_null(merge_shards(test_arena(), folders, scratch("second"), NULL, &err));
    cr_assert_not(is_file(scratch("second/inputs/copy")));
}

Test(paths, a_signature_is_not_read_through_a_link)
{
    with_status(0, COMMAND("cp", "-r", SOURCE_DIR "/tests/released/0.3.0", "copy"));
    link_out("copy/run/attestation.json");
    assert_has(with_status(1, SANDSIEVE("verify", "copy/run", "--key", "copy/key.pub")),
               "leads out of");
}
