#include "harness/cli/verb.h"

#include "common/catalogue/catalogue.h"
#include "common/catalogue/filling.h"
#include "common/catalogue/releases.h"
#include "common/formats/codec.h"
#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "results/policy/policy.h"

#include <string.h>

static const struct flag list_flags[] = {
    {"json", NULL, "print an array of objects, each with \"id\"", INTO(json)},
    {0},
};

struct row {
    const char *id, *summary;
    const char *kind; /* a column between the two; null if the list has none */
    json_t *json;     /* what --json prints */
};

struct table {
    struct arena *arena;
    ARRAY(struct row *) rows;
};

/* Returns the row's object, borrowed, which has only its id so far. */
static json_t *add_row(struct table *table, const char *id, const char *kind, const char *summary)
{
    json_t *json = arena_keep(table->arena, pack_value("{s:s}", "id", id));
    APPEND(table->arena, table->rows,
           ARENA_NEW(table->arena, (struct row){id, summary, kind, json}));
    return json;
}

/* Copies those of the space-separated keys that the file has. */
static void pick(json_t *json, const struct verbatim *stored, const char *keys)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts wanted = texts_split(&arena, keys, " ");
    FOR_EACH (key, wanted)
        json_object_set(json, key, get_member(verbatim_value(stored), key));
}

static void add_profiles(struct table *table, const struct catalogue *catalogue)
{
    FOR_EACH (profile, catalogue->profiles) {
        json_t *json = add_row(table, profile->id, origin_names[profile->origin], profile->summary);
        pick(json, profile->stored, "origin summary source twin settings accepts");
        put_text(json, "command",
                 filling_script(table->arena, profile, SCRIPT_LAUNCH, WORLD_WORKSPACE));
    }
}

static void add_payloads(struct table *table, const struct catalogue *catalogue)
{
    FOR_EACH (manifest, catalogue->payloads) {
        json_t *json =
            add_row(table, manifest->id, proof_names[manifest->proof], manifest->summary);
        pick(json, manifest->stored, "category proof summary baseline needs shares_launch");
    }
}

static void add_proofs(struct table *table, const struct catalogue *catalogue)
{
    FOR_EACH (proof, catalogue->controls.proofs) {
        json_t *json = add_row(table, proof->id, NULL, proof->summary);
        put_text(json, "summary", proof->summary);
        set_member(json, "positive", value_texts(proof->positive));
        set_member(json, "negative", value_texts(proof->negative));
        put_text(json, "family", proof->family);
    }
}

static int add_policies(struct table *table, struct error *err)
{
    struct texts ids = policies_shipped(table->arena);
    FOR_EACH (id, ids) {
        const struct policy *policy = policy_load(table->arena, id, err);
        if (!policy)
            return -1;
        pick(add_row(table, id, NULL, policy->summary), policy->stored,
             "summary threat_model gates separate_kernel denial_log require allow "
             "accept_not_applicable weights");
    }
    return 0;
}

static int wider(int width, const char *text)
{
    int needed = (int)strlen(text_or(text, "")) + 2;
    return needed > width ? needed : width;
}

static void print_table(const struct table *table)
{
    int id_width = 0;
    int kind_width = 0;
    FOR_EACH (row, table->rows) {
        id_width = wider(id_width, row->id);
        kind_width = wider(kind_width, row->kind);
    }
    FOR_EACH (row, table->rows) {
        print_cell(stdout, BOLD, id_width, row->id);
        if (row->kind)
            print_cell(stdout, PLAIN, kind_width, row->kind);
        puts(row->summary);
    }
}

static json_t *table_json(const struct table *table)
{
    json_t *rows = json_array();
    FOR_EACH (row, table->rows)
        json_array_append(rows, row->json);
    return rows;
}

/* Takes over the reference. */
static void print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}

static int run(const struct request *request, struct error *err)
{
    const char *what = request->operands.items[0];
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    if (check_choice("list", what, "profiles payloads proofs policies catalogue", err) < 0 ||
        catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    if (text_equal(what, "catalogue")) {
        print_json(codec_write(&release_format, release_describe(&catalogue.arena, &catalogue)));
        return EXIT_OK;
    }

    struct table table = {.arena = &catalogue.arena};
    if (text_equal(what, "profiles"))
        add_profiles(&table, &catalogue);
    else if (text_equal(what, "payloads"))
        add_payloads(&table, &catalogue);
    else if (text_equal(what, "proofs"))
        add_proofs(&table, &catalogue);
    else if (add_policies(&table, err) < 0)
        return -1;
    if (request->json)
        print_json(table_json(&table));
    else
        print_table(&table);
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
