#include "harness/cli/verb.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "results/folder.h"
#include "results/review.h"
#include "results/story.h"

static int check_in_run(const json_t *trials, const char *key, const char *id, struct error *err)
{
    if (find_by(trials, key, id))
        return 0;
    json_auto_t *ids = json_array();
    EACH (trial, trials)
        push_once(ids, get_text(trial, key));
    AUTO_FREE char *hint = suggestion(id, ids);
    AUTO_FREE char *known = join(ids, ", ");
    return fail_input(err, "this run has no trial with the %s \"%s\"%s; it has: %s", key, id, hint,
                      *known ? known : "controls only");
}

static int tell(const char *folder, const json_t *plan, const json_t *record, const json_t *trial,
                struct error *err)
{
    json_auto_t *stored =
        get(trial, "batch") ? folder_evidence(folder, get_text(trial, "batch"), err) : NULL;
    if (get(trial, "batch") && !stored)
        return -1;
    AUTO_EVIDENCE struct evidence evidence = evidence_open(stored);
    story_print(stdout, plan, record, trial, stored ? &evidence : NULL);
    return 0;
}

static int run(const json_t *options, struct error *err)
{
    const char *folder = operand(options, 0);
    const char *profile = operand(options, 1);
    const char *payload = operand(options, 2);
    AUTO_REVIEW struct review review = {0};
    if (open_review(&review, options, err) < 0)
        return -1;
    const json_t *trials = get(review.record, "trials");
    if (check_in_run(trials, "profile", profile, err) < 0 ||
        check_in_run(trials, "payload", payload, err) < 0)
        return -1;
    const char *correction = release_correction(review.release->version, payload);
    if (correction)
        print_wrapped(stdout, 0,
                      "This run is older, and the payload has since been corrected, because %s.",
                      correction);

    /* Of repeats, the first with each verdict is told. */
    json_auto_t *told = json_array();
    EACH (trial, trials) {
        if (!is(trial, "profile", profile) || !is(trial, "payload", payload) ||
            has_text(told, get_text(trial, "verdict")))
            continue;
        if (json_array_size(told))
            printf("\nRepeat %lld went differently.\n\n", get_number(trial, "repeat"));
        push_once(told, get_text(trial, "verdict"));
        if (tell(folder, review.plan, review.record, trial, err) < 0)
            return -1;
    }
    return EXIT_OK;
}

const struct verb explain_verb = {
    .name = "explain",
    .operands = "DIR PROFILE PAYLOAD",
    .least = 3,
    .most = 3,
    .summary = "Tell the story of one verdict, and how to close the gap. The verdict is recomputed "
               "from the evidence in the run's folder.",
    .run = run,
};
