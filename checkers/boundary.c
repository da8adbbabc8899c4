#include "checkers/boundary.h"

#include "common/json.h"
#include "common/text.h"

static const json_t *hello_of(const struct evidence *evidence)
{
    return json_array_get(evidence_events(evidence, "hello"), 0);
}

static const json_t *outside_of(const struct evidence *evidence)
{
    return get(get(hello_of(evidence), "outside"), "boundaries");
}

static bool reports_other(const struct evidence *evidence, long long launch, const char *fact)
{
    AUTO_BUFFER struct buffer said = {.limit = KIB};
    return evidence_frames(evidence, launch, fact, "-", &said) &&
           !is(hello_of(evidence), fact, buffer_text(&said));
}

/* The first catalogue did not look for a holder, so there the runner's word has to do, unless the
 * boot id that it read gives it away. */
static const char *holder_by_word(const struct evidence *evidence, long long launch)
{
    AUTO_BUFFER struct buffer kernel = {.limit = KIB};
    AUTO_BUFFER struct buffer boot = {.limit = KIB};
    evidence_frames(evidence, launch, "kernel", "-", &kernel);
    if (text_equal(buffer_text(&kernel), "WASI"))
        return WASI_RUNTIME;
    bool differs =
        reports_other(evidence, launch,
                      evidence_frames(evidence, launch, "boot", "-", &boot) ? "boot" : "kernel");
    return differs ? OWN_KERNEL : NULL;
}

/* The runner was alive, the verifier's kernel missed nothing and never saw it, and it was found in
 * the memory of a VMM, a user-space kernel or a WASI runtime. Null if it was merely not seen. */
static const char *unseen_boundary(const struct evidence *evidence, long long launch)
{
    const json_t *holder = evidence_event(evidence, "holder", launch);
    if (!evidence_runner_alive(evidence, launch) || !evidence_route_whole(evidence, "process") ||
        evidence->damaged)
        return NULL;
    if (evidence->version == 1)
        return holder_by_word(evidence, launch);
    return is(holder, "kind", "kernel") ? OWN_KERNEL
           : is(holder, "kind", "wasi") ? WASI_RUNTIME
                                        : NULL;
}

json_t *boundaries_around(const struct evidence *evidence, long long launch)
{
    const json_t *runner = evidence_event(evidence, "runner", launch);
    const json_t *inside = get(get(runner, "process"), "boundaries");
    if (!json_object_size(outside_of(evidence)))
        return NULL;
    if (!runner)
        return unseen_boundary(evidence, launch) ? make("[s]", unseen_boundary(evidence, launch))
                                                 : NULL;
    if (json_object_size(inside) != json_object_size(outside_of(evidence)))
        return NULL;
    json_t *boundaries = json_array();
    EACH_MEMBER (name, value, outside_of(evidence))
        if (!json_equal(value, get(inside, name)))
            push_once(boundaries, name);
    return boundaries;
}

json_t *boundaries_crossed(const struct evidence *evidence, const json_t *boundaries,
                           const json_t *process)
{
    json_t *crossed = json_array();
    const json_t *measured = get(process, "boundaries");
    EACH (boundary, measured ? boundaries : NULL) {
        const char *name = text_of(boundary);
        if (text_equal(name, OWN_KERNEL) || text_equal(name, WASI_RUNTIME) ||
            json_equal(get(measured, name), get(outside_of(evidence), name)))
            json_array_append(crossed, boundary);
    }
    return crossed;
}
