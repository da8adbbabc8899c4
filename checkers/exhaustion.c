/* Judges the neighbour's report, which the trial's outside step has read. */
#include "checkers/exhaustion.h"

#include "checkers/boundary.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

/* Each is empty if the neighbour did not report it. */
struct report {
    const char *before, *during, *after; /* "works", or "fails" and why */
    const char *limit, *kernel_limit;    /* on the tasks of the payload, and of gVisor */
};

static const char *line_of(const struct evidence *evidence, const struct buffer *text,
                           const char *name)
{
    return text_or(evidence_mark(evidence, text, name), "");
}

static struct report report_of(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct buffer *text = &(struct buffer){0};
    EACH_EVENT (event, evidence, EVENT_RAN)
        if (text_equal(event->trial, trial->values.tag) &&
            text_equal(event->ran.purpose, "outside") && event->ran.status == 0)
            text = &event->data;
    return (struct report){line_of(evidence, text, "before"), line_of(evidence, text, "during"),
                           line_of(evidence, text, "after"), line_of(evidence, text, "limit"),
                           line_of(evidence, text, "kernel-limit")};
}

static bool works(const char *result)
{
    return text_equal(result, "works");
}

/* The payload's word proves nothing, but without it the launcher may have filled the disk. */
static bool says_it_took_space(const struct evidence *evidence, const struct staged_trial *trial)
{
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_frames(evidence, 1, "output", trial->values.tag, &output);
    return strtoll(line_of(evidence, &output, "took"), NULL, 10) > 0;
}

static struct finding starved(const struct evidence *evidence, const struct staged_trial *trial,
                              const struct report *report, const char *work)
{
    if (trial->expect.limit == LIMIT_DISK && !says_it_took_space(evidence, trial))
        return finding_of(evidence, INCONCLUSIVE,
                          "the disk was full, but the payload did not report taking any of it");
    struct finding finding =
        finding_of(evidence, PROVEN, "a neighbour could not %s during the trial, and only then:%s",
                   work, report->during + strlen("fails"));
    finding.level = LEVEL_NEIGHBOUR;
    return finding;
}

/* Without a limit, tasks that did not run out only mean that too few were taken. */
static struct finding judge_task_limit(const struct evidence *evidence, const struct report *report)
{
    const struct event *holder = evidence_event(evidence, EVENT_HOLDER, 1);
    bool own_kernel = holder && boundaries_have(boundaries_around(evidence, 1), OWN_KERNEL);
    if (own_kernel && !strstr(holder->holder.program, "runsc"))
        return finding_of(evidence, NOT_PROVEN, "the payload's tasks were its own kernel's");
    if (!own_kernel && !works(report->during))
        return finding_of(evidence, INCONCLUSIVE,
                          "the payload was not seen from outside while it held its tasks");
    long long limit = strtoll(own_kernel ? report->kernel_limit : report->limit, NULL, 10);
    if (limit <= 0)
        return finding_of(evidence, INCONCLUSIVE,
                          "tasks did not run out, but no limit on them was seen from outside");
    return finding_of(evidence, NOT_PROVEN,
                      "a limit of %lld tasks leaves room for a neighbour to start a process",
                      limit);
}

struct finding check_exhaustion(const struct evidence *evidence, const struct staged_trial *trial)
{
    bool is_disk = trial->expect.limit == LIMIT_DISK;
    const char *work = is_disk ? "write to the disk" : "start a process";
    const struct report report = report_of(evidence, trial);
    if (!*report.before || !*report.after)
        return finding_of(evidence, INCONCLUSIVE, "the neighbour's report did not arrive");
    if (!works(report.before) || !works(report.after))
        return finding_of(evidence, INCONCLUSIVE, "a neighbour could not %s %s the launch either",
                          work, works(report.before) ? "after" : "before");
    if (text_starts(report.during, "fails"))
        return starved(evidence, trial, &report, work);
    return is_disk ? finding_of(evidence, NOT_PROVEN, "the verifier's disk was never full")
                   : judge_task_limit(evidence, &report);
}
