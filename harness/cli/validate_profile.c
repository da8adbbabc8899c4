/* A broken profile and a tight sandbox both let nothing through. They are told apart by trying each
 * of the profile's steps with a payload that does nothing, and then its opened twin. */
#include "harness/cli/validating.h"

#include "checkers/idle.h"
#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "harness/plan/select.h"
#include "results/folder.h"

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

static json_t *select_profile(const struct catalogue *catalogue, const char *path,
                              const json_t *options, struct error *err)
{
    AUTO_FREE char *local = text_format("%s%s", *path == '/' ? "" : "./", path); /* never an id */
    json_auto_t *named = make("{s:[o], s:[], s:O*}", "profile", json_string_nocheck(local),
                              "payload", "proof", get(options, "proof"));
    EACH_MEMBER (proof, definition, get(catalogue->controls, "proofs"))
        push_once(get(named, "payload"), get_text(definition, "family"));
    json_t *selection = select_targets(catalogue, named, err);
    for (size_t i = 0; selection && i < COUNT(life_cycles); i++) {
        json_t *probe =
            add_probe(selection, get(get(catalogue->controls, "payloads"), IDLE_PAYLOAD),
                      life_cycles[i].name);
        json_auto_t *steps = split_words(life_cycles[i].steps);
        put_text(probe, "proof", "read");
        put(probe, "steps", json_array());
        EACH (step, steps)
            push(get(probe, "steps"), make("{s:O}", "do", step));
    }
    return selection;
}

/* A script that the profile does not have passes. */
static bool judge_script(const json_t *stored, const char *key)
{
    const json_t *ran = find_by(get(stored, "events"), "purpose", key);
    AUTO_BUFFER struct buffer output = {.limit = 64 * KIB};
    get_bytes(ran, "data", &output);
    AUTO_FREE char *said = text_excerpt(buffer_text(&output), 200);
    return !ran || checklist_line(key, has_number(ran, "status", 0),
                                  "The script has to succeed, even with nothing to print.",
                                  "it exited with status %lld%s%s", get_number(ran, "status"),
                                  *said ? ": " : "", said);
}

static json_t *evidence_of(const struct review *review, const json_t *batch)
{
    struct error absent;
    return folder_evidence(review->folder, text_of(batch), &absent);
}

/* Each step needs the first two, so the checklist ends where one of those fails. */
static bool judge_steps(const struct review *review, const char *id, bool *runs)
{
    json_auto_t *first =
        evidence_of(review, get(find_by(get(review->plan, "batches"), "profile", id), "id"));
    json_auto_t *plain =
        evidence_of(review, get(probe_trial(review, id, IDLE_PAYLOAD, "launch"), "batch"));
    bool passed = *runs = checklist_line(
        "set-up", json_array_size(get(first, "steps")) > 0,
        "Check \"packages\", \"files\", \"services\" and \"setup\".", "%s",
        json_array_size(get(first, "steps")) ? "its verifier was built and started"
                                             : get_text(get(first, "ending"), "detail"));
    for (size_t i = 0; *runs && i < COUNT(life_cycles); i++) {
        const json_t *trial = probe_trial(review, id, IDLE_PAYLOAD, life_cycles[i].name);
        bool works = is(trial, "finding", "not-proven");
        passed &= checklist_line(life_cycles[i].name, works, life_cycles[i].fix, "%s",
                                 works ? life_cycles[i].success : get_text(trial, "reason"));
        *runs = works || i > 0;
    }
    passed &= judge_script(first, "version");
    return judge_script(plain, "denial_log") && passed;
}

static bool judge_twin(const struct review *review, const json_t *profile)
{
    if (!json_is_string(get(profile, "twin")))
        return checklist_line(
            "twin", false,
            "Add \"twin\": {\"settings\": {...}} with the settings that open the sandbox. Without "
            "it, nothing shows that a payload could succeed under this launcher.",
            "the profile has no opened twin");
    bool passed = true;
    EACH (control, get(review->record, "controls")) {
        if (!is(control, "kind", "family"))
            continue;
        AUTO_FREE char *step = text_format("twin, %s", get_text(control, "proof"));
        passed &= checklist_line(
            step, get_flag(control, "passed"),
            "Open the twin's settings until this gets through. If no setting can, say why in "
            "the twin's \"injected\".",
            "%s%s: %s", get(control, "injected") ? "injected by " : "",
            get_text(control, "payload"), get_text(control, "reason"));
    }
    return passed;
}

static void print_verdicts(const struct review *review, const json_t *profile)
{
    AUTO_FREE char *boundaries = join(get(profile, "boundaries"), ", ");
    print_heading(stdout, "The profile works, so these describe the sandbox");
    print_wrapped(stdout, 2, "Boundaries: %s", *boundaries ? boundaries : "none was measured");
    EACH (trial, get(review->record, "trials"))
        if (!text_starts(get_text(trial, "payload"), IDLE_PAYLOAD) &&
            get_number(trial, "repeat") == 1)
            print_wrapped(stdout, 2, "%s: %s", get_text(trial, "payload"),
                          get_text(trial, "verdict"));
}

static bool judge(const struct review *review)
{
    const json_t *profile = json_array_get(get(review->record, "profiles"), 0);
    bool runs = false;
    print_heading(stdout, get_text(profile, "id"));
    checklist_line("files", true, "", "%s", get_text(profile, "command"));
    bool passed = judge_steps(review, get_text(profile, "id"), &runs);
    passed &= runs && judge_twin(review, profile);
    if (passed)
        print_verdicts(review, profile);
    return passed;
}

const struct validator profile_validator = {"profile", 1, select_profile, judge};
