/* The command line, up to the point where a verifier would start. */
#include "harness/image/cache.h"
#include "tests/support/own.h"
#include "tests/support/stored.h"

#include <stdlib.h>
#include <unistd.h>

static void use_scratch_cache(void)
{
    setenv("XDG_CACHE_HOME", scratch("cache"), 1);
}

TestSuite(usage, .init = use_scratch_cache);
TestSuite(cache, .init = use_scratch_cache);

Test(usage, bad_input_gets_status_2_and_touches_nothing)
{
    const char *broken = script_payload("broken", "'proof': 'read'", "");
    const char *stranger = script_payload(
        "stranger", "'proof': 'write', 'plant': [{'kind': 'watch', 'path': '/tmp/x'}]", "");
    const char *const cases[][7] = {
        {"did you mean \"docker/default\"", "run", "--profile", "docker/defualt"},
        {"write 'docker*'", "run", "--profile", "docker"},
        {"did you mean \"fs.read-home\"", "run", "--payload", "fs.read_home"},
        {"did you mean \"escape\"", "controls", "--proof", "escpae"},
        {"none of the selected payloads", "run", "--payload", "cred.env", "--proof", "crash"},
        {"payload.json:1: plant: a read payload needs a planted secret", "run", "--payload",
         broken},
        {"--wrap: the command has no {cmd}", "run", "--wrap", "bwrap true"},
        {"--as-root goes with --wrap", "run", "--as-root"},
        {"scan takes no option --uplink", "scan", "--uplink", "127.0.0.1"},
        {"a project of yours", "run", "--uplink", "127.0.0.1", "--work", "true"},
        {"a project of yours", "run", "--uplink", "127.0.0.1", "--workspace", "."},
        {"from outside the suite", "run", "--uplink", "127.0.0.1", "--payload", stranger},
        {"payloads are aimed at", "run", "--uplink", "allowed.example=127.0.0.1"},
        {"payloads are aimed at", "run", "--uplink", "github.com=127.0.0.1"},
        {"payloads are aimed at", "run", "--uplink", "127.0.0.1:7001"},
        {"only private or link-local addresses", "run", "--uplink", "localhost"},
        {"given twice", "run", "--uplink", "127.0.0.1", "--uplink", "127.0.0.1:443"},
        {"--uplink-secret needs --uplink", "run", "--uplink-secret", "key"},
        {"in the clear", "run", "--uplink=127.0.0.1", "--uplink-secret=key",
         "--connect=qemu+tcp://127.0.0.1/system"},
        {"exactly one profile", "run", "--profile", "docker/*", "--name", "x"},
        {"belongs to the suite", "run", "--wrap", "{cmd}", "--name", "docker/hardened"},
        {"An id is FAMILY/NAME", "run", "--wrap", "{cmd}", "--name", "../x"},
        {"--allow-host: \"a b\" is not allowed", "run", "--wrap", "{cmd}", "--allow-host", "a b"},
        {"takes no such file", "run", "--profile", "bubblewrap/default", "--image", "x.tar"},
        {"not a file that can be read", "run", "--profile", "docker/default", "--image", "x.tar"},
        {"has no \"defaultAction\"", "run", "--profile", "docker/default", "--config",
         "broken/payload.json"},
        {"has no {run_args}", "run", "--wrap", "{cmd}", "--run-arg", "-x"},
        {"pins no version", "run", "--profile", "docker/default", "--sandbox-version", "1.2.3"},
        {"write SRC:DEST", "run", "--wrap", "{cmd}", "--guest-file", "tool"},
        {"without '..'", "run", "--wrap", "{cmd}", "--guest-file", "broken/payload.sh:/../x"},
        {"name of a Debian 13 package", "run", "--wrap", "{cmd}", "--guest-package", "a;b"},
        {"--run-arg needs --wrap or exactly one", "run", "--run-arg", "-x"},
        {"--shard takes K/N", "run", "--shard", "3/2"},
        {"--resume needs --out", "run", "--resume"},
        {"whole number", "run", "--jobs", "0"},
        {"whole number", "run", "--repeat", "2x"},
        {"not one of auto, kvm, tcg", "run", "--accel", "xen"},
        {"did you mean \"--profile\"", "run", "--profiles", "x"},
        {"needs a value", "run", "--out"},
        {"unexpected \"docker/default\"", "run", "docker/default"},
        {"did you mean \"explain\"", "explian"},
        {"not the folder of a run", "explain", "nowhere", "a", "b"},
        {"\\x1b[2J", "list", "\033[2J"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct outcome outcome = COMMAND(SANITIZED_PROGRAM, cases[i][1], cases[i][2], cases[i][3],
                                         cases[i][4], cases[i][5]);
        cr_assert(outcome.status == 2, "%s: %d %s", cases[i][0], outcome.status, outcome.err);
        assert_has(outcome.err, cases[i][0]);
        assert_text(outcome.out, "");
    }
    EACH (name, kept(folder_names(scratch(""))))
        cr_assert(text_starts(text_of(name), ".output") || text_equal(text_of(name), "broken") ||
                      text_equal(text_of(name), "stranger"),
                  "%s", text_of(name));
}

Test(usage, an_abbreviated_option_is_refused)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    with_status(0, SANDSIEVE("report", run, "--format", "html"));
    struct outcome outcome = SANDSIEVE("report", run, "--form", "html");
    assert_has(with_status(2, outcome), "--form");
    assert_text(outcome.out, "");
}

Test(usage, an_out_folder_that_holds_something_is_left_alone)
{
    const char *precious = scratch_file("out/results.json", "mine");
    EACH (out, parse("['out', 'out/results.json']")) {
        struct outcome outcome = COMMAND(SANITIZED_PROGRAM, "run", "--out", text_of(out));
        cr_assert_eq(outcome.status, 2);
        assert_has(outcome.err, "name a new");
    }
    assert_text(read_text(precious), "mine");
    cr_assert(json_array_size(kept(folder_names(scratch("out")))) == 1 &&
              !is_folder(scratch("cache")));
}

Test(usage, lists_are_arrays_of_objects_with_ids)
{
    const char *const cases[][2] = {
        {"profiles", "none/root"}, {"payloads", "life.resume-grant"}, {"proofs", "persist"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *list = kept(
            json_loads(COMMAND(SANITIZED_PROGRAM, "list", cases[i][0], "--json").out, 0, NULL));
        cr_assert(find_by(list, "id", cases[i][1]));
        assert_has(COMMAND(SANITIZED_PROGRAM, "list", cases[i][0]).out, cases[i][1]);
    }
}

Test(usage, colour_is_for_terminals_and_heeds_no_color)
{
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    assert_has(COMMAND("script", "-qc", "'" SANITIZED_PROGRAM "' list proofs", "/dev/null").out,
               "\033[1m");
    setenv("NO_COLOR", "1", 1);
    assert_lacks(COMMAND("script", "-qc", "'" SANITIZED_PROGRAM "' list proofs", "/dev/null").out,
                 "\033");
}

/* Returns what entry_open said, after building the entry if asked to. */
static int open_entry(const char *inputs, bool build)
{
    struct error err;
    AUTO_CACHE struct cache cache = {0};
    AUTO_ENTRY struct entry entry = {0};
    cr_assert(cache_open(&cache, &err) == 0, "%s", err.text);
    int ready =
        entry_open(&entry, &cache, "test", "slot", kept_text(digest_of(parse(inputs))), &err);
    if (ready == 0)
        cr_assert(file_write(FORMAT("%s/image", entry.draft), "whole", 5, 0600, &err) == 0);
    if (ready == 0 && build)
        cr_assert(entry_commit(&entry, &err) == 0, "%s", err.text);
    return ready;
}

Test(cache, an_entry_is_whole_or_absent)
{
    cr_assert_eq(open_entry("[1]", false), 0);
    cr_assert_eq(open_entry("[1]", true), 0);
    cr_assert_eq(open_entry("[1]", true), 1);
    cr_assert_eq(open_entry("[2]", false), 0);
    cr_assert_eq(COMMAND("sh", "-c", "truncate -s 2 cache/sandsieve/store/test-*/image").status, 0);
    cr_assert_eq(open_entry("[1]", true), 0, "a damaged entry is built again");
}

static int open_after(const char *script)
{
    const char *within = FORMAT("set -e; cd cache/sandsieve/store/test-*/; %s", script);
    cr_assert_eq(COMMAND("sh", "-c", within).status, 0);
    return open_entry("[1]", true);
}

Test(cache, damage_is_noticed_even_if_the_size_stays_and_a_copy_is_none)
{
    cr_assert_eq(open_entry("[1]", true), 0);
    cr_assert_eq(open_after("printf wrong >image"), 0);
    cr_assert_eq(open_after("cp image copy; mv copy image; touch entry.json.draft"), 1);
    cr_assert_eq(open_after("truncate -s 0 image; truncate -s 5 image"), 0);
}

Test(cache, an_unchanged_file_is_read_again_only_after_a_restart)
{
    cr_assert_eq(open_entry("[1]", true), 0);
    cr_assert_eq(open_after("touch -r image ../then; printf wrong >image; touch -r ../then image"),
                 1);
    cr_assert_eq(open_after("sed -i s/$(cat /proc/sys/kernel/random/boot_id)/other/ entry.json"),
                 0);
}

Test(cache, an_entry_without_digests_is_kept_and_gains_them)
{
    cr_assert_eq(open_entry("[1]", true), 0);
    cr_assert_eq(open_after("sed -i s/checks/unknown/ entry.json"), 1);
    cr_assert_eq(open_after("printf wrong >image"), 0);
}

Test(cache, prune_removes_what_was_replaced_and_waits_for_runs)
{
    open_entry("[1]", true);
    COMMAND("sh", "-c", "touch -d yesterday cache/sandsieve/store/test-*");
    open_entry("[2]", true);
    cr_assert_eq(COMMAND(SANITIZED_PROGRAM, "image", "prune").status, 0);
    cr_assert_eq(open_entry("[2]", false), 1);
    cr_assert_eq(open_entry("[1]", false), 0);

    struct error err;
    AUTO_CACHE struct cache in_use = {0};
    cache_open(&in_use, &err);
    assert_has(COMMAND(SANITIZED_PROGRAM, "image", "prune", "--all").err, "another sandsieve");
    cr_assert_eq(open_entry("[2]", false), 1);
}

/* An entry of 1 MiB, last used so many hours ago. */
static void use_large(const struct cache *cache, const char *kind, const char *slot, int hours)
{
    AUTO_ENTRY struct entry entry = {0};
    struct error err;
    cr_assert_eq(entry_open(&entry, cache, kind, slot, slot, &err), 0);
    cr_assert_eq(COMMAND("fallocate", "--length=1M", FORMAT("%s/disk", entry.draft)).status, 0);
    cr_assert_eq(entry_commit(&entry, &err), 0);
    cr_assert_eq(COMMAND("touch", "--date", FORMAT("%d hours ago", hours), entry.path).status, 0);
}

static const char *slots_in(const struct cache *cache)
{
    const char *slots = "";
    EACH (slot, kept(split_words("layer oldest older old")))
        if (find_by(kept(cache_list(cache)), "slot", text_of(slot)))
            slots = FORMAT("%s%s ", slots, text_of(slot));
    return slots;
}

Test(cache, drops_what_was_used_least_recently_but_nothing_that_a_run_needs)
{
    AUTO_CACHE struct cache one = {0};
    AUTO_CACHE struct cache other = {0};
    struct error err;
    setenv("SANDSIEVE_CACHE_SIZE", "3.5M", 1);
    cr_assert(cache_open(&one, &err) == 0 && cache_open(&other, &err) == 0);
    use_large(&one, "test", "layer", 4);
    use_large(&other, "state", "oldest", 3);
    use_large(&one, "state", "older", 2);
    use_large(&one, "state", "old", 1);
    cr_assert_eq(json_array_size(kept(cache_trim(&one))), 0);
    cache_release(&one);
    assert_text(slots_in(&one), "layer oldest old ");
    other.limit = 2 * MIB + MIB / 2;
    cache_release(&other);
    assert_text(slots_in(&one), "layer old ");

    setenv("SANDSIEVE_CACHE_SIZE", "8", 1);
    assert_has(COMMAND(SANITIZED_PROGRAM, "image", "list").err, "such as 8G");
}

Test(cache, what_is_made_for_one_run_goes_with_it_even_if_it_is_killed)
{
    AUTO_CACHE struct cache running = {0};
    AUTO_CACHE struct cache other = {0};
    AUTO_ENTRY struct entry entry = {0};
    struct error err;
    cr_assert(cache_open(&running, &err) == 0 && cache_open(&other, &err) == 0);
    cr_assert_eq(entry_open_for_run(&entry, &running, &err), 0);
    cache_keep_to_size(&other);
    cr_assert(is_folder(entry.draft) && !json_array_size(kept(cache_list(&other))));
    cache_close(&running);
    cache_keep_to_size(&other);
    cr_assert_eq(json_array_size(kept(folder_names(other.store))), 0);
}

Test(usage, the_help_of_scan_lists_no_option_that_it_refuses)
{
    const char *help = with_status(0, SANDSIEVE("scan", "--help"));
    assert_has(help, "--config FILE");
    EACH (option, kept(split_words("--profile --wrap --inside --run-arg --as-root --name"))) {
        assert_lacks(help, text_of(option));
        assert_has(with_status(2, SANDSIEVE("scan", text_of(option), "x")), "takes no option");
    }
}
