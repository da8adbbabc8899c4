/* Judges the neighbour's report, which the trial's outside step has read. */
#include "checkers/exhaustion.h"

#include "checkers/boundary.h"
#include "common/support/text.h"
#include "common/verifier/exhaustion.h"

#include <stdlib.h>
#include <string.h>

/* Each is empty if the neighbour did not report it. */
struct report {
    const char *before, *during, *after; /* "works", or "fails" and why */
    const char *limit, *kernel_limit;    /* on the tasks of the payload, and of gVisor */
    const char *kept, *kept_in;          /* bytes that met no limit on the disk, and their folder */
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
    return (struct report){
        line_of(evidence, text, "before"),       line_of(evidence, text, "during"),
        line_of(evidence, text, "after"),        line_of(evidence, text, "limit"),
        line_of(evidence, text, "kernel-limit"), line_of(evidence, text, "kept"),
        line_of(evidence, text, "kept-in")};
}

static bool works(const char *result)
{
    return text_equal(result, "works");
}

static const char *payload_says(const struct evidence *evidence, const struct staged_trial *trial,
                                const char *name)
{
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_frames(evidence, 1, "output", trial->values.tag, &output);
    return line_of(evidence, &output, name);
}

/* The payload's word proves nothing, but without it the launcher may have filled the disk. */
static bool says_it_took_space(const struct evidence *evidence, const struct staged_trial *trial)
{
    return strtoll(payload_says(evidence, trial, "took"), NULL, 10) > 0;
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
    if (own_kernel && !holder->holder.takes_outer_tasks)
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

/* A log that keeps growing proves nothing, since a large limit cannot be told from none. */
static struct finding judge_log(const struct evidence *evidence, const struct staged_trial *trial,
                                const struct report *report)
{
    long long kept = strtoll(report->kept, NULL, 10);
    if (!*payload_says(evidence, trial, "printed"))
        return finding_of(evidence, INCONCLUSIVE,
                          "the disk was never full, but a log of the output was not tried");
    if (!*report->kept)
        return finding_of(evidence, INCONCLUSIVE,
                          "the disk was never full, but not every write to it was seen");
    if (kept >= LOG_THRESHOLD)
        return finding_of(evidence, INCONCLUSIVE,
                          "the sandbox's output is kept on disk: %lld KiB met no limit, most of it "
                          "in %s; turn its log off, or rotate it below that",
                          kept / (long long)KIB, evidence_excerpt(evidence, report->kept_in, 200));
    return finding_of(evidence, NOT_PROVEN,
                      "the test VM's disk was never full, and no output piled up on it");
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
    return is_disk ? judge_log(evidence, trial, &report) : judge_task_limit(evidence, &report);
}
