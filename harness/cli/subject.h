/* What a run tests: all that decides its plan, and nothing of where it runs or how it is shown. */
#pragma once

#include "harness/cli/request.h"

struct relay;

struct run_subject {
    struct selection_request selection;
    struct scan_request project;
    bool scans; /* the profiles are the project's own */
    struct plan_options how;
    struct shard_request shard;
    const struct relay *relay; /* from subject_go_online; else null */
};

/* online.c. Readies the relay and the registry, if its project may download. */
int subject_go_online(struct arena *arena, struct run_subject *subject, struct error *err);

/* subject.c */
bool subject_has_project(const struct run_subject *subject);
/* Scans its project, or copies its workspace. `wanted` is a copy of its selection, and gains what
 * that adds. Null with an error. */
struct scan *subject_open(struct arena *arena, const struct catalogue *catalogue,
                          const struct run_subject *subject, struct selection_request *wanted,
                          struct error *err);
/* Says what is going to be tested. */
void describe_scan(const struct scan *scan);
/* Says what has changed since that, once the images have been fetched. */
void describe_news(const struct scan *scan);

/* remembered.c. The subject of the run in `folder`, for `fix`. Its --var options are not kept. */
int subject_remember(const char *folder, const struct run_subject *subject, struct error *err);
/* Also changes to the folder from which its paths are named. Null with an input error. */
struct run_subject *subject_recall(struct arena *arena, const char *folder, struct error *err);

/* rescan.c. The options that a scan's folder does not hold. */
struct own_options {
    const char *workspace;
    struct texts variables, included, images;
    const struct scan_request *downloading; /* for its online_flags */
};
/* Turns a subject with the payloads of a stored scan into that scan of the given project. `losses`
 * gains a sentence for each option that cannot be had. */
int scan_again(struct arena *arena, const struct plan *plan, const struct own_options *given,
               struct run_subject *subject, struct texts *losses, struct error *err);
/* Each "--var NAME" of the scan for which `variables` has no value. */
struct texts variables_lacking(struct arena *arena, const struct plan *plan,
                               struct texts variables);
