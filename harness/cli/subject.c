#include "harness/cli/subject.h"

#include "common/model/record.h"
#include "common/support/json.h"
#include "common/support/terminal.h"
#include "results/report/printable.h"

bool subject_has_project(const struct run_subject *subject)
{
    return subject->scans || subject->project.workspace || subject->project.included.count;
}

struct scan *subject_open(struct arena *arena, const struct catalogue *catalogue,
                          const struct run_subject *subject, struct selection_request *wanted,
                          struct error *err)
{
    const struct scan_request *project = arena_copy(arena, &subject->project, sizeof *project);
    return subject->scans ? scan_project(arena, catalogue, project, wanted, err)
                          : scan_workspace(arena, catalogue, project, wanted, err);
}

static void describe_untested(const struct found_setup *found)
{
    print_phrase(stdout, 0, "%s: %s (%s). %s", found->skipped ? "Skipped" : "Not tested",
                 found->file, found->kind, found->reason);
}

void describe_news(const struct scan *scan)
{
    FOR_EACH (found, scan->found) {
        const struct found_setup *before = FIND(scan->announced->found, file, found->file);
        if (!found->tested && (!before || before->tested))
            describe_untested(found);
    }
    fflush(stdout);
}

void describe_scan(const struct scan *scan)
{
    bool downloads = false;
    print_wrapped(stdout, 0, "This is what the files declare. None of it is proven yet.");
    FOR_EACH (setup, scan->setups) {
        const json_t *scanned = json_object_get(setup->profile, "scanned");
        size_t rules = json_array_size(json_object_get(setup->profile, "rules"));
        downloads |= setup->downloads;
        print_phrase(stdout, 0, "%s: %s", setup->id, get_text(setup->profile, "summary"));
        FOR_EACH (risk, setup->risks)
            print_phrase(stdout, 2, "%s %s",
                         place_in_words(scan->arena, risk->cause->file, risk->cause->line),
                         risk->cause->text);
        if (rules)
            print_wrapped(stdout, 2, "Rules: %zu.", rules);
        FOR_EACH (note, setup->notes)
            print_phrase(stdout, 2, "%s", note);
        EACH (sentence, get_member(scanned, "cautions"))
            print_phrase(stdout, 2, "%s", text_of(sentence));
        EACH (sentence, get_member(scanned, "left_out"))
            print_phrase(stdout, 2, "Left out: %s", text_of(sentence));
    }
    FOR_EACH (found, scan->found)
        if (!found->tested)
            describe_untested(found);
    if (downloads && scan->request->registry)
        print_wrapped(
            stdout, 0,
            "While the sandboxes are built and started, the project's own commands can "
            "send out whatever is in its copy, to %s. The relay closes before any payload runs.",
            scan->request->online.to_any ? "any public host" : "the hosts that you named");
    FOR_EACH (remark, scan->remarks)
        print_phrase(stdout, 0, "%s", remark);
    FOR_EACH (note, scan->project->notes)
        print_phrase(stdout, 0, "%s", note);
    fflush(stdout);
}
