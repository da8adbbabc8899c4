/* What `fix` remembers of a scan, and which run it keeps as the proof. */
#include "harness/cli/fixing.h"
#include "tests/support/stored_scans.h"

#include <stdlib.h>

#define VALUE "--var=NET=a-private-net"

Test(fixing, the_cache_holds_no_value_so_fix_takes_them_again)
{
    setenv("XDG_CACHE_HOME", scratch("cache"), 1);
    project_has(".devcontainer.json", "{" CONTAINER ", 'runArgs': ['--network=${localEnv:NET}']}");
    struct intended_run intended =
        intended_scan((struct scan_terms){.request.variables = TEXTS("'NET=a-private-net'")});
    stored_scan("first", &intended, READ("", ""));
    assert_has(with_status(0, SANDSIEVE(SMALL_SCAN, VALUE, "--list", "--reuse=first")),
               "A scan would reuse");
    with_status(0, SANDSIEVE(SMALL_SCAN, VALUE, "--reuse=first", "--out=second"));
    with_status(0, COMMAND("grep", "-r", "fs.read-home", "cache"));
    with_status(1, COMMAND("grep", "-r", "a-private-net", "cache", "second"));

    assert_has(with_status(2, SANDSIEVE("fix", "second", "-o", "patch")),
               "give --var NET=VALUE again");
    assert_has(with_status(2, SANDSIEVE("fix", "second", "-o", "patch", "--var=NET=none")),
               "is not what the run tested");
    assert_has(with_status(3, SANDSIEVE("fix", "second", "-o", "patch", VALUE)),
               "No change was kept");
    assert_has(
        with_status(2, SANDSIEVE("fix", stored_run("run", SMALL_RUN, ""), "-o", "patch", VALUE)),
        "takes no --var");
}

/* Whatever is changed, the verdicts stay. */
static int run_alike(void *folder, const struct attempt *attempt, struct error *err)
{
    (void)err;
    assert_text(pairs_find(attempt->files, ".sandbox/copy.sh"), "new");
    return COMMAND("cp", "-r", folder, attempt->out).status ? -1 : 0;
}

Test(fixing, the_proof_of_a_new_script_stays_when_every_other_change_is_dropped)
{
    struct error err;
    project_has("compose.yaml", "services:\n  a:\n" BASE);
    project_has(".sandbox/copy.sh", "git --work-tree=. apply --allow-empty \"$kept/patch\"\n");
    struct intended_run intended = intended_scan((struct scan_terms){.program = "any"});
    const char *first = stored_scan("first", &intended, READ("", ""));
    const struct setup *setup = FIRST(intended.scan->setups);
    struct change useless = {
        .setup = setup, .says = "Try.", .remedy = setup->kind->remedies.items[1]};
    struct fixing fixing = {.arena = test_arena(),
                            .run = run_alike,
                            .context = (void *)first,
                            .before = review_of(first),
                            .scan = (struct scan *)intended.scan,
                            .copy_script = "new",
                            .required = changes_required(intended.scan),
                            .out = scratch("proof"),
                            .err = &err};
    cr_assert(fixing_choose(&fixing, (struct changes){(struct change *[]){&useless}, 1}) == 0, "%s",
              err.text);
    assert_has(texts_join(test_arena(), fixing.dropped, " "), "it closed nothing");
    with_status(0, COMMAND("diff", "-r", "first", "proof"));
}
