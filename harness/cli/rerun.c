#include "harness/cli/verb.h"

#include "common/file.h"
#include "common/json.h"
#include "common/text.h"
#include "results/restage.h"

#include <stdio.h>
#include <stdlib.h>

static const struct flag rerun_flags[] = {
    {"out", "DIR", "a new or empty folder for the record", false},
    {NULL, NULL, NULL, false},
};

static int repeat(const struct review *before, const json_t *given, const char *stage,
                  struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    json_auto_t *options =
        catalogue_load(&catalogue, NULL, err) < 0 ? NULL : restage(before, &catalogue, stage, err);
    if (!options)
        return -1;
    const json_t *how = get(before->plan, "options");
    const json_t *losses = get(options, "losses");
    if ((get(options, "payload") && !json_array_size(get(options, "payload"))) ||
        (!json_array_size(get(options, "profile")) && !get_flag(how, "controls_only"))) {
        AUTO_FREE char *why = join(losses, "; ");
        return fail_input(err, "nothing of %s can be run again: %s", before->folder, why);
    }
    json_object_update(options, (json_t *)given);
    put(options, "repeat", make_format("%lld", get_number(how, "repeat")));
    if (get_flag(how, "isolate"))
        put(options, "isolate", json_true());

    int status = run_selection(options, get_flag(how, "controls_only"), before->policy, err);
    print_sentences("Could not be had again", losses);
    putchar('\n');
    int changes = status < 0 ? -1 : show_changes(before, get_text(options, "out"), given, err);
    return changes != EXIT_OK ? changes : status;
}

static int run(const json_t *options, struct error *err)
{
    AUTO_REVIEW struct review before = {0};
    const char *temporary = getenv("TMPDIR");
    AUTO_FREE char *stage =
        text_format("%s/sandsieve-rerun-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!get(options, "out"))
        return fail_input(err, "rerun needs --out DIR, a new folder for the second run");
    if (open_review(&before, options, err) < 0)
        return -1;
    if (!mkdtemp(stage))
        return fail_errno(err, "cannot create %s", stage);
    int status = repeat(&before, options, stage, err);
    tree_remove(stage);
    return status;
}

const struct verb rerun_verb = {
    .name = "rerun",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Repeat a stored run from its own folder. It names whatever could not be had again, "
               "and compares the two runs as `diff` does.",
    .flags = {rerun_flags, key_flags, site_flags},
    .run = run,
};
