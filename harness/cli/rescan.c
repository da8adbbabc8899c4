/* Puts the command of a stored scan together again, so that `fix` can later recall it too. */
#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/text.h"

static void add_option(struct arena *arena, struct texts *words, const char *name,
                       const char *value)
{
    if (value)
        APPEND(arena, *words, arena_format(arena, "--%s=%s", name, value));
}

static void add_options(struct arena *arena, struct texts *words, const char *name,
                        struct texts values)
{
    FOR_EACH (value, values)
        add_option(arena, words, name, value);
}

/* `option` is such as "--include" or "--var NAME". */
static bool has_option(struct arena *arena, struct texts words, const char *option)
{
    const char *start =
        arena_format(arena, "%s=", texts_join(arena, texts_split(arena, option, " "), "="));
    FOR_EACH (word, words)
        if (text_starts(word, start))
            return true;
    return false;
}

int scan_again(struct arena *arena, const struct plan *plan, struct request *request,
               const struct request *given, struct texts *losses, struct error *err)
{
    const struct scan_options first = plan->scan ? *plan->scan : (struct scan_options){0};
    struct texts words = {0};
    if (!given->scan.workspace)
        return fail_input(
            err, "a scan's folder holds none of your files; name the project with --workspace DIR");
    if (given->uplink.count || given->uplink_secret)
        return fail_input(err, "a scan takes no --uplink");
    APPEND(arena, words, scan_verb.name);
    add_option(arena, &words, "workspace", given->scan.workspace);
    add_options(arena, &words, "var", given->scan.variables);
    add_options(arena, &words, "include", given->scan.included);
    add_options(arena, &words, "image", given->selection.custom.images);
    add_option(arena, &words, "service", first.service);
    add_option(arena, &words, "editor", first.editor);
    add_options(arena, &words, "skip", first.skipped);
    add_options(arena, &words, "allow-host", first.allow_hosts);
    add_options(arena, &words, "payload", request->selection.payloads);
    add_options(arena, &words, "proof", request->selection.proofs);
    add_options(arena, &words, "work", request->selection.work);
    add_option(arena, &words, "repeat", arena_format(arena, "%lld", request->repeat));
    if (first.keeps_going)
        APPEND(arena, words, "--keep-going");
    if (request->isolate)
        APPEND(arena, words, "--isolate");
    /* A stored run may come from anyone, so its files have to lie within the project. */
    FOR_EACH (name, first.files) {
        const char *path = arena_adopt(arena, file_inside(given->scan.workspace, name, err));
        if (!path)
            return fail_within(err, "the scan named a file that the project lacks");
        APPEND(arena, words, path);
    }
    FOR_EACH (option, first.needs)
        if (!has_option(arena, words, option))
            APPEND(arena, *losses,
                   arena_format(arena, "the first scan had %s; give it again", option));
    if (!plan->scan)
        APPEND(arena, *losses,
               "the first scan is stored without its options, so this one has none");
    const struct request *parsed =
        parse_options(arena, &scan_verb, (int)words.count, (char **)words.items, err);
    if (!parsed)
        return -1;
    *request = *parsed;
    request->scan.paths = request->operands;
    request->scans = true;
    request->repeats = plan;
    request->out = given->out;
    request->private_key = given->private_key;
    request->testbed = given->testbed;
    return 0;
}
