/* An older commit's payloads on one profile, as that commit runs them and as this one does. */
#include "bench/builds.h"

int bench_release(struct bench *bench, struct error *err)
{
    struct builds builds = {0};
    if (builds_open(bench, FIRST_RELEASE, 1, false, &builds, err) < 0)
        return -1;
    FOR_EACH (build, builds)
        if (time_profile(bench, build, "first payloads", PROFILE, err) < 0)
            return -1;
    return 0;
}

static int time_container(struct bench *bench, const struct build *build, struct error *err)
{
    return time_profile(bench, build, CONTAINER_PROFILE, CONTAINER_PROFILE, err);
}

int bench_container(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, time_container, err);
}

static int time_agent(struct bench *bench, const struct build *build, struct error *err)
{
    return time_profile(bench, build, AGENT_PROFILE, AGENT_PROFILE, err);
}

int bench_agent(struct bench *bench, struct error *err)
{
    return on_both_builds(bench, time_agent, err);
}
