#include "harness/cli/verb.h"

#include "common/catalogue.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/releases.h"
#include "common/terminal.h"
#include "common/text.h"
#include "common/world.h"
#include "results/policy/policy.h"

static const struct flag list_flags[] = {
    {"json", NULL, "print an array of objects, each with \"id\"", false},
    {NULL, NULL, NULL, false},
};

/* For each of `items`, an object with its id and those of the space-separated keys that it has. */
static json_t *pick(const json_t *items, const char *keys)
{
    json_t *rows = json_array();
    json_auto_t *wanted = split_words(keys);
    EACH_MEMBER (id, item, items) {
        json_t *row = make("{s:s}", "id", id);
        EACH (key, wanted)
            json_object_set(row, text_of(key), get(item, text_of(key)));
        push(rows, row);
    }
    return rows;
}

static json_t *profile_rows(const json_t *profiles)
{
    json_t *rows = pick(profiles, "origin summary source twin settings accepts");
    EACH (row, rows) {
        AUTO_FREE char *command =
            profile_script(get(profiles, get_text(row, "id")), "launch", WORLD_WORKSPACE);
        put_text(row, "command", command);
    }
    return rows;
}

static void print_rows(const json_t *rows, const char *keys)
{
    json_auto_t *columns = split_words(keys);
    json_auto_t *widths = json_object();
    EACH (row, rows)
        EACH_MEMBER (key, value, row)
            if ((long long)json_string_length(value) > get_number(widths, key))
                put(widths, key, json_integer((json_int_t)json_string_length(value)));
    EACH (row, rows) {
        EACH (key, columns)
            print_cell(stdout, key_at ? PLAIN : BOLD, (int)get_number(widths, text_of(key)) + 2,
                       get_text(row, text_of(key)));
        puts(get_text(row, "summary"));
    }
}

static int run(const json_t *options, struct error *err)
{
    const char *what = operand(options, 0);
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    if (check_choice("list", what, "profiles payloads proofs policies catalogue", err) < 0 ||
        catalogue_load(&catalogue, NULL, err) < 0)
        return -1;

    json_auto_t *rows = NULL;
    const char *columns = "id";
    if (text_equal(what, "profiles")) {
        rows = profile_rows(catalogue.profiles);
        columns = "id origin";
    } else if (text_equal(what, "payloads")) {
        rows = pick(catalogue.payloads, "category proof summary baseline needs shares_launch");
        columns = "id proof";
    } else if (text_equal(what, "policies")) {
        json_auto_t *policies = policies_shipped();
        rows = pick(policies, "summary threat_model gates separate_kernel denial_log require allow "
                              "accept_not_applicable weights");
    } else if (text_equal(what, "catalogue")) {
        rows = release_describe(&catalogue);
    } else {
        rows = pick(get(catalogue.controls, "proofs"), "summary positive negative family");
    }
    if (get(options, "json") || json_is_object(rows)) {
        json_dumpf(rows, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        print_rows(rows, columns);
    }
    return EXIT_OK;
}

const struct verb list_verb = {
    .name = "list",
    .operands = "profiles|payloads|proofs|policies|catalogue",
    .least = 1,
    .most = 1,
    .summary = "List what the suite ships. The catalogue is the digest of every manifest, as JSON.",
    .flags = {list_flags},
    .run = run,
};
