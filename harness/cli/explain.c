#include "harness/cli/verb.h"

#include "common/model/target.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/report/story.h"
#include "results/review.h"

static int check_among(const char *kind, const char *id, struct texts ids, struct error *err)
{
    if (texts_have(ids, id))
        return 0;
    AUTO_ARENA struct arena arena = {0};
    AUTO_FREE char *hint = suggestion_among(id, ids);
    return fail_input(err, "this run has no trial with the %s \"%s\"%s; it has: %s", kind, id, hint,
                      text_or(texts_join(&arena, ids, ", "), "controls only"));
}

static int check_in_run(const struct record *record, const char *profile, const char *payload,
                        struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts profiles = {0};
    struct texts payloads = {0};
    FOR_EACH (trial, record->trials) {
        texts_add(&arena, &profiles, trial->profile->id);
        texts_add(&arena, &payloads, trial->payload->id);
    }
    if (check_among("profile", profile, profiles, err) < 0)
        return -1;
    return check_among("payload", payload, payloads, err);
}

static int tell(const struct review *review, const struct trial_result *trial, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const char *batch = text_or(trial->finding.batch, NULL);
    const struct evidence *evidence =
        batch ? folder_evidence(&arena, review->folder, batch, err) : NULL;
    if (batch && !evidence)
        return -1;
    story_print(stdout, review, trial, evidence);
    return 0;
}

static bool went_alike(const struct trial_result *one, const struct trial_result *other)
{
    AUTO_ARENA struct arena arena = {0};
    const struct finding *a = &one->finding;
    const struct finding *b = &other->finding;
    return one->verdict == other->verdict &&
           !exposures_beyond(&arena, a->exposed, b->exposed).count &&
           !exposures_beyond(&arena, b->exposed, a->exposed).count &&
           text_equal(texts_join(&arena, a->uncovered, "\n"),
                      texts_join(&arena, b->uncovered, "\n"));
}

static int run(const struct request *request, struct error *err)
{
    const char *profile = request->operands.items[1];
    const char *payload = request->operands.items[2];
    AUTO_REVIEW struct review review = {0};
    if (open_review(&review, request->operands.items[0], &request->review, err) < 0 ||
        check_in_run(review.record, profile, payload, err) < 0)
        return -1;

    /* Of repeats, the first with each verdict and list of targets is told. */
    ARRAY(const struct trial_result *) told = {0};
    FOR_EACH (trial, review.record->trials) {
        bool is_news =
            text_equal(trial->profile->id, profile) && text_equal(trial->payload->id, payload);
        FOR_EACH (earlier, told)
            is_news = is_news && !went_alike(earlier, trial);
        if (!is_news)
            continue;
        if (told.count)
            printf("\nRepeat %lld went differently.\n\n", trial->repeat);
        APPEND(&review.arena, told, trial);
        if (tell(&review, trial, err) < 0)
            return -1;
    }
    return EXIT_OK;
}

const struct verb explain_verb = {
    .name = "explain",
    .operands = "DIR PROFILE PAYLOAD",
    .least = 3,
    .most = 3,
    .summary = "Tell the story of one verdict, and how to close the gap. It needs only the run's "
               "folder.",
    .run = run,
};
