/* Puts the subject of a stored scan together again. */
#include "harness/cli/subject.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/cli/verb.h"

#include <string.h>

#define NEEDS_VARIABLE "--var "

struct texts variables_lacking(struct arena *arena, const struct plan *plan, struct texts variables)
{
    struct texts given = {0}, lacking = {0};
    FOR_EACH (setting, variables)
        APPEND(arena, given,
               arena_format(arena, NEEDS_VARIABLE "%.*s", (int)strcspn(setting, "="), setting));
    FOR_EACH (option, plan->scan ? plan->scan->needs : (struct texts){0})
        if (text_starts(option, NEEDS_VARIABLE) && !texts_have(given, option))
            APPEND(arena, lacking, option);
    return lacking;
}

static void note_losses(struct arena *arena, const struct plan *plan,
                        const struct own_options *given, struct texts *losses)
{
    if (!plan->scan) {
        APPEND(arena, *losses,
               "the first scan is stored without its options, so this one has none");
        return;
    }
    struct texts lacking = variables_lacking(arena, plan, given->variables);
    if (texts_have(plan->scan->needs, "--include") && !given->included.count)
        APPEND(arena, lacking, "--include");
    if (texts_have(plan->scan->needs, "--image") && !given->images.count)
        APPEND(arena, lacking, "--image");
    if (plan->options.online && !is_online(given->downloading))
        APPEND(arena, lacking, plan->options.online->to_any ? "--online" : "--online-host");
    if (texts_have(plan->scan->needs, "--config"))
        APPEND(arena, *losses, "the first scan had --config, which only `scan` takes");
    FOR_EACH (option, lacking)
        APPEND(arena, *losses, arena_format(arena, "the first scan had %s; give it again", option));
}

int scan_again(struct arena *arena, const struct plan *plan, const struct own_options *given,
               struct run_subject *subject, struct texts *losses, struct error *err)
{
    const struct scan_options first = plan->scan ? *plan->scan : (struct scan_options){0};
    const struct selection_request restaged = subject->selection;
    if (!given->workspace)
        return fail_input(
            err, "a scan's folder holds none of your files; name the project with --workspace DIR");
    subject->scans = true;
    subject->selection = (struct selection_request){
        .payloads = restaged.payloads,
        .proofs = restaged.proofs,
        .work = restaged.work,
        .custom = {.images = given->images, .allow_hosts = first.allow_hosts}};
    subject->project = (struct scan_request){.workspace = given->workspace,
                                             .variables = given->variables,
                                             .included = given->included,
                                             .credentials = first.credentials,
                                             .service = first.service,
                                             .editor = first.editor,
                                             .skipped = first.skipped,
                                             .keeps_going = first.keeps_going};
    /* A stored run may come from anyone, so its files have to lie within the project. */
    FOR_EACH (name, first.files) {
        const char *path = arena_adopt(arena, file_inside(given->workspace, name, err));
        if (!path)
            return fail_within(err, "the scan named a file that the project lacks");
        APPEND(arena, subject->project.paths, path);
    }
    note_losses(arena, plan, given, losses);
    return 0;
}
