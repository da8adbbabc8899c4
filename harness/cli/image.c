#include "harness/cli/verb.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "harness/plan/select.h"
#include "harness/plan/site.h"

#include <time.h>

static const struct flag image_flags[] = {
    {"profile", "ID|GLOB|DIR|all", "build: also what these profiles need", true},
    {"all", NULL, "prune: remove every image, not only stale ones", false},
    {NULL, NULL, NULL, false},
};

static int build(const json_t *options, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_SITE struct site site = {0};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    json_auto_t *selection = select_targets(&catalogue, options, err);
    if (!selection || open_site(&site, catalogue.folder, options, err) < 0)
        return -1;
    json_t *profiles = get(selection, "profiles");
    json_object_update(profiles, get(catalogue.controls, "profiles"));
    json_auto_t *machines = prepare_machines(&site, profiles, err);
    EACH_MEMBER (id, machine, machines)
        if (get(machine, "unavailable"))
            return fail(err, "%s: %s", id, get_text(machine, "unavailable"));
    if (machines)
        print_wrapped(stdout, 0, "The images are ready in %s.", site.cache.root);
    return machines ? EXIT_OK : -1;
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

static int run(const json_t *options, struct error *err)
{
    const char *action = operand(options, 0);
    bool prunes = text_equal(action, "prune");
    if (check_choice("image", action, "build list prune", err) < 0)
        return -1;
    if (get(options, "all") && !prunes)
        return fail_input(err, "--all goes with `image prune`; to build all, say --profile all");
    if (text_equal(action, "build"))
        return build(options, err);
    if (get(options, "profile"))
        return fail_input(err, "--profile goes with `image build`");

    AUTO_CACHE struct cache cache = {0};
    if (cache_open(&cache, err) < 0)
        return -1;
    json_auto_t *entries =
        prunes ? cache_prune(&cache, get(options, "all"), err) : cache_list(&cache);
    if (!entries)
        return -1;
    long long total = print_entries(entries);
    print_wrapped(stdout, 0, "%lld MiB %s %s", total, prunes ? "removed from" : "in", cache.root);
    return EXIT_OK;
}

const struct verb image_verb = {
    .name = "image",
    .operands = "build|list|prune",
    .least = 1,
    .most = 1,
    .summary = "Manage the cached verifier images. A run builds what it needs by itself; prune "
               "removes images that a newer one has replaced or that have gone unused for 30 days.",
    .flags = {image_flags, site_flags},
    .run = run,
};
