#include "harness/cli/verb.h"

#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "harness/testbed/machines.h"

#include <time.h>

static const struct flag image_flags[] = {
    {"profile", "ID|GLOB|DIR|all", "build: also what these profiles need",
     INTO(selection.profiles)},
    {"all", NULL, "prune: remove every image, not only stale ones", INTO(all)},
    {0},
};

static int build(const struct request *request, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    AUTO_TESTBED struct testbed testbed = {0};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    struct selection *selection = select_targets(&arena, &catalogue, &request->selection, err);
    if (!selection || open_testbed(&testbed, catalogue.folder, &request->testbed, err) < 0)
        return -1;
    FOR_EACH (profile, catalogue.controls.profiles)
        if (!FIND(selection->profiles, id, profile->id))
            APPEND(&arena, selection->profiles, profile);
    struct all_prepared all = {0};
    if (prepare_machines(&testbed, selection->profiles, &all, err) < 0)
        return -1;
    FOR_EACH (prepared, all)
        if (prepared->unavailable)
            return fail(err, "%s: %s", prepared->id, prepared->unavailable);
    print_wrapped(stdout, 0, "The images are ready in %s.", testbed.cache.root);
    return EXIT_OK;
}

static long long print_entries(const json_t *entries)
{
    long long total = 0;
    EACH (entry, entries) {
        char used[32];
        time_t when = get_number(entry, "used");
        strftime(used, sizeof used, "%F %R", localtime(&when));
        total += get_number(entry, "bytes");
        print_cell(stdout, PLAIN, 31, get_text(entry, "name"));
        printf("%5lld MiB  used %s  ", get_number(entry, "bytes") / (long long)MIB, used);
        print_cell(stdout, PLAIN, 0, get_text(entry, "slot"));
        putchar('\n');
    }
    return total / (long long)MIB;
}

static int run(const struct request *request, struct error *err)
{
    const char *action = request->operands.items[0];
    bool prunes = text_equal(action, "prune");
    if (check_choice("image", action, "build list prune", err) < 0)
        return -1;
    if (request->all && !prunes)
        return fail_input(err, "--all goes with `image prune`; to build all, say --profile all");
    if (text_equal(action, "build"))
        return build(request, err);
    if (request->selection.profiles.count)
        return fail_input(err, "--profile goes with `image build`");

    AUTO_CACHE struct cache cache = {0};
    if (cache_open(&cache, err) < 0)
        return -1;
    json_auto_t *entries = prunes ? cache_prune(&cache, request->all, err) : cache_list(&cache);
    if (!entries)
        return -1;
    long long total = print_entries(entries);
    print_wrapped(stdout, 0, "%lld MiB %s %s, which keeps at most %lld MiB", total,
                  prunes ? "removed from" : "in", cache.root, cache.limit / (long long)MIB);
    return EXIT_OK;
}

const struct verb image_verb = {
    .name = "image",
    .operands = "build|list|prune",
    .least = 1,
    .most = 1,
    .summary = "Manage the cached test VM images. A run builds what it needs by itself; prune "
               "removes images that a newer one has replaced or that have gone unused for 30 days.",
    .flags = {image_flags, testbed_flags},
    .run = run,
};
