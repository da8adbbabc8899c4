/* Where a batch's time goes, from the evidence of a run. */
#include "bench/bench.h"

#include "common/support/text.h"
#include "results/folder/folder.h"

/* The other steps are the sandbox's and the payloads'. */
#define HARNESS_STEPS WORDS("restore", "connect", "plant", "observe", "destroy")

static bool is_control(const struct plan *plan, const struct evidence *evidence)
{
    const struct staged_trial *first = FIRST(evidence->trials);
    const struct trial *planned = first ? FIND(plan->work.trials, key, first->key) : NULL;
    return !planned || !planned->repeat;
}

static void show_means(struct bench *bench, const char *name, struct figures sums, double batches)
{
    double all = 0;
    double harness = 0;
    FOR_EACH (sum, sums) {
        double mean = sum->value / batches;
        bool is_harness = texts_have(HARNESS_STEPS, sum->name);
        AUTO_FREE char *label = text_format("    %s%s", sum->name, is_harness ? " (harness)" : "");
        show_time(label, mean);
        all += mean;
        harness += is_harness ? mean : 0;
    }
    AUTO_FREE char *harness_name = text_format("%s harness", name);
    show_time("    in all", all);
    set_figure(bench, name, all);
    set_figure(bench, harness_name, harness);
}

int show_steps(struct bench *bench, const char *name, const char *run, bool with_controls,
               struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct plan *plan = folder_plan(&arena, run, err);
    if (!plan)
        return -1;
    struct texts batches = folder_batches(&arena, run);
    struct figures sums = {0};
    size_t count = 0;
    size_t false_starts = 0;
    FOR_EACH (batch, batches) {
        AUTO_ARENA struct arena scratch = {0};
        const struct evidence *evidence = folder_evidence(&scratch, run, batch, err);
        if (!evidence)
            return -1;
        false_starts += evidence->false_starts.count;
        if (!with_controls && is_control(plan, evidence))
            continue;
        count++;
        /* Each branch begins with the steps of its shared launch, which count once. */
        bool counts = evidence->branch < 2;
        FOR_EACH (step, evidence->steps) {
            figure_named(&arena, &sums, step->name)->value += counts ? (double)step->ms : 0;
            counts |= text_equal(step->name, "destroy");
        }
    }
    if (!count)
        return fail(err, "%s has no evidence", run);
    printf("    mean of %zu batches; %zu test VMs had to be replaced\n", count, false_starts);
    show_means(bench, name, sums, (double)count);
    return 0;
}
