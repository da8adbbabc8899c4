#include "checkers/boundary.h"

#include "common/support/text.h"

static struct pairs outside_of(const struct evidence *evidence)
{
    const struct event *event = evidence->first[EVENT_HELLO];
    return event ? event->hello.outside.boundaries : (struct pairs){0};
}

/* The runner was alive, the verifier's kernel missed nothing and never saw it, and it was found in
 * the memory of a VMM, a user-space kernel or a WASI runtime. Null if it was merely not seen. */
static const char *unseen_boundary(const struct evidence *evidence, long long launch)
{
    const struct event *found = evidence_event(evidence, EVENT_HOLDER, launch);
    if (!evidence_runner_alive(evidence, launch) ||
        !evidence_route_whole(evidence, ROUTE_PROCESS) || evidence->damage)
        return NULL;
    return !found ? NULL : found->holder.kind == HOLDER_WASI ? WASI_RUNTIME : OWN_KERNEL;
}

struct texts *boundaries_around(const struct evidence *evidence, long long launch)
{
    const struct event *seen = evidence_event(evidence, EVENT_RUNNER, launch);
    struct pairs outside = outside_of(evidence);
    struct texts *boundaries = arena_alloc(evidence->arena, sizeof *boundaries);
    if (!outside.count)
        return NULL;
    if (!seen) {
        const char *unseen = unseen_boundary(evidence, launch);
        APPEND(evidence->arena, *boundaries, unseen);
        return unseen ? boundaries : NULL;
    }
    const struct process *runner = seen->runner.process;
    if (!runner || runner->boundaries.count != outside.count)
        return NULL;
    FOR_EACH (kind, outside)
        if (!text_equal(kind->text, pairs_find(runner->boundaries, kind->name)))
            APPEND(evidence->arena, *boundaries, kind->name);
    return boundaries;
}

bool boundaries_have(const struct texts *boundaries, const char *name)
{
    return boundaries && texts_have(*boundaries, name);
}

struct texts boundaries_crossed(const struct evidence *evidence, const struct texts *boundaries,
                                const struct process *process)
{
    struct texts crossed = {0};
    if (!boundaries || !process || !process->boundaries.count)
        return crossed;
    FOR_EACH (name, *boundaries)
        if (text_equal(name, OWN_KERNEL) || text_equal(name, WASI_RUNTIME) ||
            text_equal(pairs_find(process->boundaries, name),
                       pairs_find(outside_of(evidence), name)))
            APPEND(evidence->arena, crossed, name);
    return crossed;
}
