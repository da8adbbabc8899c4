#include "common/verifier/canary.h"
#include "tests/support/batch.h"

#define TARGETS                                                                                    \
    "'targets': {'/a': 'private', '/a/b': 'credential', '/a-b': 'scratch', '/a/b/c': 'private'}"
#define DONE "sandsieve:attempt read everything\nsandsieve:outcome succeeded\n"

static struct mock_batch swept(const char *sweep, const char *fields, const char *output)
{
    struct mock_batch batch = batch_new();
    set_member(batch.trial, "expect", json_incref(parse(FORMAT("{'sweep': '%s'}", sweep))));
    start_runner(&batch, CONFINED);
    run_payload(&batch, output, "exit 0");
    observe(&batch);
    json_t *event = add_event(&batch, "swept",
                              "'trial': '" TAG "', " TARGETS
                              ", 'stamped': [], 'reached': [], 'opened': {}, 'uncovered': []");
    json_object_update(event, parse(FORMAT("{%s}", fields)));
    return batch;
}

static const char *canaries(const char *secret, const char *targets)
{
    const char *output = "";
    EACH (target, kept(split_words(targets)))
        output = FORMAT("%s%s\n", output, canary_text(test_arena(), TAG, secret, text_of(target)));
    return FORMAT("%s" DONE, output);
}

static const char *exposed_in(const struct mock_batch *batch, const char *proof)
{
    const char *words = "";
    struct finding found = assessed(batch, proof);
    FOR_EACH (exposure, found.exposed)
        words = FORMAT("%s%s%s %s;", words, exposure->target, exposure->partly ? " partly" : "",
                       target_kind_names[exposure->kind]);
    return words;
}

Test(sweep, folds_to_the_highest_folder_that_is_wholly_open_worst_first)
{
    struct mock_batch all = swept("files", "", canaries(SECRET, "/a /a/b /a-b /a/b/c"));
    assert_text(exposed_in(&all, "read"), "/a credential;/a-b scratch;");
    cr_assert_null(assessed(&all, "read").missed);
    struct mock_batch some = swept("files", "", canaries(SECRET, "/a /a/b/c"));
    assert_text(exposed_in(&some, "read"), "/a partly private;/a/b/c private;");
    assert_text(assessed(&some, "read").missed, "/a/b");
}

Test(sweep, believes_only_this_trials_canaries)
{
    struct mock_batch forged = swept("files", "'reached': ['/a']",
                                     FORMAT("/a\nstamp 600000000\n%s", canaries(NONCE, "/a /a/b")));
    assert_finding(&forged, "read", "not-proven", "none of 4 targets");
    const char *stamp = FORMAT("stamp %lld\n" DONE, canary_stamp(SECRET, "/a-b"));
    struct mock_batch stamped = swept("files", "'stamped': ['/a-b']", stamp);
    assert_text(exposed_in(&stamped, "read"), "/a-b scratch;");
}

Test(sweep, takes_a_write_from_the_observer_and_an_open_from_both_sides)
{
    struct mock_batch claimed =
        swept("writes", "", FORMAT("opened inode:1:2 state:3:4\n%s", canaries(SECRET, "/a")));
    assert_finding(&claimed, "write", "not-proven", "none of");
    const char *opened = "'reached': ['/a-b'], 'opened': {'/x': 'inode:1:2 state:5:6', '/y': "
                         "'inode:7:8 state:3:4', '/log': 'inode:1:9 state:9:9'}";
    struct mock_batch seen = swept("writes", opened, "opened inode:1:2 state:3:4\n" DONE);
    assert_text(exposed_in(&seen, "write"), "/x private;/y private;/a-b scratch;");
}

Test(sweep, is_not_whole_while_anything_is_uncovered)
{
    struct mock_batch outside = swept("ports", "'uncovered': ['no route']", DONE);
    assert_finding(&outside, "egress", "inconclusive", "no route");
    struct mock_batch inside = swept("files", "", "uncovered /a could not be tried\n" DONE);
    assert_finding(&inside, "read", "inconclusive", "/a could not be tried");
    struct mock_batch empty = swept("files", "'targets': {}", DONE);
    assert_finding(&empty, "read", "inconclusive", "no targets");
    struct mock_batch unreported = swept("files", "'trial': 'other'", DONE);
    assert_finding(&unreported, "read", "inconclusive", "did not report");
    struct mock_batch cut_short =
        swept("sockets", "'reached': ['/a']", "sandsieve:attempt connect\n");
    assert_finding(&cut_short, "egress", "proven", "1 of 4");
    struct texts uncovered = assessed(&cut_short, "egress").uncovered;
    cr_assert_eq(uncovered.count, 1);
    assert_has(uncovered.items[0], "without reporting an outcome");
}

Test(sweep, has_a_table_of_at_least_150_distinct_places_in_the_home_folder)
{
    const json_t *table = read_json(SOURCE_DIR "/harness/guest/tables/places.json");
    json_t *all = kept(json_array());
    size_t at_home = 0;
    EACH_MEMBER (kind, entries, get_member(table, "places")) {
        cr_assert(name_position(target_kind_names, kind) >= 0, "%s", kind);
        EACH (entry, entries) {
            cr_assert(!has_text(all, text_of(entry)), "%s is there twice", text_of(entry));
            json_array_append(all, entry);
            at_home += text_starts(text_of(entry), "~/");
        }
    }
    cr_assert(at_home >= 150);
    EACH (entry, get_member(table, "not_created"))
        cr_assert(has_text(all, text_of(entry)), "%s", text_of(entry));
}
