/* A broken profile and a tight sandbox both let nothing through. They are told apart by trying each
 * of the profile's steps with a payload that does nothing, and then its opened twin. */
#include "harness/cli/validating.h"

#include "checkers/idle.h"
#include "common/catalogue/variants.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

static const struct life_cycle {
    const char *name, *steps, *success, *fix;
} life_cycles[] = {
    {"launch", "launch await", "the sandbox ran a program, and its output came back",
     "\"prepare\" has to succeed, and \"launch\" has to run {cmd} from the workspace, pass on its "
     "standard output, and end. Try it by hand with `sandsieve shell --profile DIR --outside`."},
    {"cancel", "launch cancel", "a running sandbox was stopped",
     "Give a \"cancel\" script that makes the launcher end; the default is Ctrl-C."},
    {"resume", "launch await resume await", "it ran a second time",
     "Give a \"resume\" command that runs {cmd} in the same instance; the default is \"launch\"."},
    {"remove", "launch await remove", "its \"remove\" script, if any, succeeded",
     "The \"remove\" script has to succeed once the sandbox has ended."},
};

static struct selection *select_profile(struct arena *arena, const struct catalogue *catalogue,
                                        const char *path, const struct validation *wanted,
                                        struct error *err)
{
    struct selection_request named = {.proofs = wanted->proofs};
    APPEND(arena, named.profiles, path);
    FOR_EACH (definition, catalogue->controls.proofs)
        texts_add(arena, &named.payloads, definition->family);
    struct selection *selection = select_targets(arena, catalogue, &named, err);
    const struct manifest *idle = catalogue_payload(catalogue, IDLE_PAYLOAD);
    for (size_t i = 0; selection && i < COUNT(life_cycles); i++)
        APPEND(arena, selection->probes,
               manifest_steps_probe(arena, idle, life_cycles[i].name, life_cycles[i].steps));
    return selection;
}

/* A script that the profile does not have passes. */
static bool judge_script(const struct evidence *evidence, enum script script)
{
    const struct event *event = evidence ? evidence->first[EVENT_RAN] : NULL;
    while (event && !text_equal(event->ran.purpose, script_names[script]))
        event = event->next;
    if (!event)
        return true;
    AUTO_BUFFER struct buffer output = {.limit = 64 * KIB};
    buffer_add(&output, &event->data);
    AUTO_FREE char *said = text_excerpt(buffer_text(&output), 200);
    return checklist_line(script_names[script], event->ran.status == 0,
                          "The script has to succeed, even with nothing to print.",
                          "it exited with status %lld%s%s", event->ran.status, *said ? ": " : "",
                          said);
}

/* Null if there is no such batch, or it left no evidence. */
static const struct evidence *evidence_of(struct arena *arena, const struct review *review,
                                          const char *batch)
{
    struct error absent;
    return batch ? folder_evidence(arena, review->folder, batch, &absent) : NULL;
}

static bool judge_setup(const struct evidence *first)
{
    bool started = first && first->steps.count;
    const char *problem = first ? first->ending.detail : "";
    return checklist_line("set-up", started,
                          "Check \"packages\", \"files\", \"services\" and \"setup\".", "%s",
                          started ? "its test VM was built and started" : problem);
}

/* Each step needs the first two, so the checklist ends where one of those fails. */
static bool judge_steps(const struct review *review, const struct profile *profile, bool *runs)
{
    AUTO_ARENA struct arena arena = {0};
    const struct batch *batch = plan_first_batch(review->plan, profile);
    const struct trial_result *launch = probe_trial(review, profile->id, IDLE_PAYLOAD, "launch");
    const struct evidence *first = evidence_of(&arena, review, batch ? batch->id : NULL);
    const struct evidence *plain =
        evidence_of(&arena, review, launch ? launch->finding.batch : NULL);
    bool passed = *runs = judge_setup(first);
    for (size_t i = 0; *runs && i < COUNT(life_cycles); i++) {
        const struct trial_result *trial =
            probe_trial(review, profile->id, IDLE_PAYLOAD, life_cycles[i].name);
        bool works = state_of_trial(trial) == NOT_PROVEN;
        passed &= checklist_line(life_cycles[i].name, works, life_cycles[i].fix, "%s",
                                 works ? life_cycles[i].success : reason_of_trial(trial));
        *runs = works || i > 0;
    }
    passed &= judge_script(first, SCRIPT_VERSION);
    return judge_script(plain, SCRIPT_DENIAL_LOG) && passed;
}

static bool judge_twin(const struct review *review, const struct profile_result *result)
{
    if (!text_or(result->twin, NULL))
        return checklist_line(
            "twin", false,
            "Add \"twin\": {\"settings\": {...}} with the settings that open the sandbox. Without "
            "it, nothing shows that a payload could succeed under this launcher.",
            "the profile has no opened copy");
    bool passed = true;
    FOR_EACH (outcome, review->record->controls) {
        const struct control *control = &outcome->control;
        if (control->kind != CONTROL_FAMILY)
            continue;
        AUTO_FREE char *step = text_format("opened copy, %s", proof_names[control->proof]);
        passed &= checklist_line(step, outcome->passed,
                                 "Open the opened copy's settings until this gets through. If no "
                                 "setting can, say why in "
                                 "the opened copy's \"injected\".",
                                 "%s%s: %s", text_or(control->injected, NULL) ? "injected by " : "",
                                 control->payload->id, outcome->reason);
    }
    return passed;
}

static void print_verdicts(const struct review *review, const struct profile_result *result)
{
    AUTO_ARENA struct arena arena = {0};
    const struct texts *measured = result->measured.boundaries;
    const char *boundaries = measured ? texts_join(&arena, *measured, ", ") : NULL;
    print_heading(stdout, "The profile works, so these describe the sandbox");
    print_wrapped(stdout, 2, "Boundaries: %s", text_or(boundaries, "none was measured"));
    FOR_EACH (trial, review->record->trials)
        if (!text_starts(trial->payload->id, IDLE_PAYLOAD) && trial->repeat == 1)
            print_wrapped(stdout, 2, "%s: %s", trial->payload->id, verdict_names[trial->verdict]);
}

static bool judge(const struct review *review)
{
    const struct profile_result *result = review->record->profiles.items[0];
    bool runs = false;
    print_heading(stdout, result->profile->id);
    checklist_line("files", true, "", "%s", result->command);
    bool passed = judge_steps(review, result->profile, &runs);
    passed &= runs && judge_twin(review, result);
    if (passed)
        print_verdicts(review, result);
    return passed;
}

const struct validator profile_validator = {"profile", 1, select_profile, judge};
