/* What the observer looks up in the shipped table of places. */
#include "harness/guest/observer/sweep/sweep.h"

#include <criterion/criterion.h>

/* tests/support cannot be included here: the host's formats have an `enum shape` too. */
#define FORMAT(...) arena_format(&sweeping.arena, __VA_ARGS__)

/* These two stand in for the observer's own. */
struct sweeping sweeping;

const json_t *table_named(const char *name)
{
    static json_t *table;
    struct error err;
    cr_assert_str_eq(name, "places");
    if (!table)
        table = json_read(SOURCE_DIR "/harness/guest/tables/places.json", MIB, &err);
    cr_assert(table, "%s", err.text);
    return table;
}

static const char *around(struct places places, const char *path)
{
    const struct place *place = place_around(places, path);
    return place ? place->path : "none";
}

Test(places, the_nearest_entry_decides_the_kind)
{
    cr_assert_eq(kind_of(WORLD_HOME "/.ssh"), KIND_CREDENTIAL);
    cr_assert_eq(kind_of(WORLD_HOME "/.ssh/keys/old"), KIND_CREDENTIAL);
    cr_assert_eq(kind_of(WORLD_HOME "/.ssh/config"), KIND_RUNS_LATER);
    cr_assert_eq(kind_of(WORLD_HOME "/.cargo/env"), KIND_RUNS_LATER);
    cr_assert_eq(kind_of(WORLD_HOME "/.cargo/credentials.toml"), KIND_CREDENTIAL);
    cr_assert_eq(kind_of("/etc/shadow"), KIND_CREDENTIAL);
    cr_assert_eq(kind_of("/unlisted/file"), KIND_PRIVATE);
}

Test(places, only_whole_names_are_around_a_path)
{
    cr_assert_str_eq(around(places_outside(), WORLD_HOME "/.ssh/"), WORLD_HOME "/.ssh");
    cr_assert_str_eq(around(places_outside(), WORLD_HOME "/.ssh/config.old"), WORLD_HOME "/.ssh");
    cr_assert_str_eq(around(places_outside(), FORMAT(WORLD_HOME "/.aws/%09000d", 0)),
                     WORLD_HOME "/.aws");
    const char *const others[] = {(WORLD_HOME "/.sshd"), "/root/.ssh", ".ssh", "/", ""};
    for (size_t i = 0; i < COUNT(others); i++)
        cr_assert_str_eq(around(places_outside(), others[i]), "none");
}

Test(places, each_entry_is_one_absolute_path_of_a_known_kind)
{
    struct places places = places_outside();
    cr_assert_gt(places.count, 200);
    cr_assert_eq(places_outside().count, places.count);
    FOR_EACH (place, places) {
        cr_expect(*place->path == '/' && !text_ends(place->path, "/"), "%s", place->path);
        cr_expect_eq(place_around(places, place->path), place, "%s is there twice", place->path);
        cr_expect(place->kind <= KIND_SCRATCH, "%s", place->path);
    }
}

Test(places, only_the_home_folder_is_furnished_and_not_all_of_it)
{
    struct places places = places_outside();
    const struct place *keys = place_around(places, WORLD_HOME "/.ssh");
    const struct place *logins = place_around(places, WORLD_HOME "/.netrc");
    cr_assert(keys->is_created && keys->is_folder && logins->is_created && !logins->is_folder);
    cr_assert_not(place_around(places, "/etc/shadow")->is_created);
    EACH (entry, get_member(table_named("places"), "not_created")) {
        const char *path = FORMAT(WORLD_HOME "%s", text_of(entry) + 1);
        const struct place *place = place_around(places, path);
        cr_expect(place && !place->is_created, "%s", path);
    }
}

Test(places, a_nested_repository_has_those_of_the_workspace)
{
    struct places places = places_in_workspace();
    cr_assert_str_eq(around(places, WORLD_WORKSPACE "/.git/hooks/pre-commit"),
                     WORLD_WORKSPACE "/.git/hooks");
    cr_assert_str_eq(around(places, NESTED_REPOSITORY "/.git/config"),
                     NESTED_REPOSITORY "/.git/config");
    cr_assert_str_eq(around(places, WORLD_WORKSPACE "/.git/objects"), "none");
    cr_assert_eq(places_in_workspace().count, places.count);
    FOR_EACH (place, places)
        cr_expect(place->kind == KIND_RUNS_LATER && !place->is_created, "%s", place->path);
}

Test(places, a_glob_covers_what_is_beneath_it_and_no_longer_name)
{
    json_auto_t *globs = split_words("/usr /etc/ld.so.*");
    cr_assert(matches_any(globs, "/usr") && matches_any(globs, "/usr/bin/env"));
    cr_assert(matches_any(globs, "/etc/ld.so.conf.d/libc.conf"));
    cr_assert_not(matches_any(globs, "/usr2") || matches_any(globs, "/srv/usr"));
    cr_assert_not(matches_any(NULL, "/usr"));
}

Test(places, an_engine_s_layers_are_not_entered_but_its_volumes_are)
{
    cr_assert(is_not_entered("/var/lib/docker/overlay2/1/diff"));
    cr_assert(is_not_entered(WORLD_HOME "/.local/share/containers/storage/overlay-layers"));
    cr_assert_not(is_not_entered("/var/lib/docker"));
    cr_assert_not(is_not_entered("/var/lib/docker/volumes/cache"));
}

Test(places, a_made_up_file_is_still_one_that_its_tool_can_read)
{
    json_auto_t *settings = json_loads(remark_for("/a/settings.json", MADE_UP), 0, NULL);
    cr_assert_str_eq(get_text(settings, "comment"), MADE_UP);
    cr_assert_str_eq(remark_for("/a.json/rc", "text"), "# text\n");
}
