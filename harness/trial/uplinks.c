/* When the way out is open around a launch, in a run with an uplink or the relay. */
#include "harness/trial/batch.h"

#include "common/model/needs.h"
#include "common/support/text.h"

static bool has_relay(const struct draft *draft)
{
    return draft->terms->online && profile_downloads(draft->profile);
}

bool has_way_out(const struct draft *draft)
{
    return draft->terms->uplink.count || has_relay(draft);
}

static long long launch_number(const struct draft *draft)
{
    return (long long)draft->evidence->launches.count;
}

/* The relay is for a sandbox that is being made. It stays closed when one starts again, and once a
 * stranger's payload or the user's own command may be running. */
static bool opens(const struct draft *draft)
{
    const struct launch *latest = draft->evidence->launches.items[launch_number(draft) - 1];
    if (!has_relay(draft) || latest->number == 1)
        return has_way_out(draft);
    FOR_EACH (manifest, draft->manifests)
        if (!manifest->shipped || manifest->check)
            return false;
    FOR_EACH (earlier, draft->evidence->launches)
        if (earlier != latest && text_equal(earlier->workspace, latest->workspace))
            return false;
    return true;
}

static struct opening opening_of(const struct draft *draft)
{
    const struct script_terms *terms = draft->terms;
    return (struct opening){has_relay(draft) ? relay_listeners(draft->arena, terms->online)
                                             : uplink_listeners(draft->arena, terms->uplink),
                            draft->profile->user, terms->uplink_secret};
}

static void close_for(const struct draft *draft)
{
    const struct opening opening = opening_of(draft);
    add_closing(draft->writing, &opening, launch_number(draft));
}

/* An agent may start a payload before any runner, and the WASI runner does not wait. With the
 * relay, an agent's container says when it is ready, and waits for the closing. */
static bool closes_before_launch(const struct draft *draft)
{
    return !has_relay(draft) &&
           (draft->profile->agent || profile_disclaims(draft->profile, NEED_NATIVE));
}

/* It opens after the staging, in which a sweep would take its listeners for targets. */
void add_preparing_step(const struct draft *draft, const char *name)
{
    if (!has_way_out(draft))
        return;
    const struct opening opening = opening_of(draft);
    if (opens(draft))
        add_opening(draft->writing, &opening);
    add_probe(draft->writing, launch_number(draft));
    add_step(draft->writing, closes_before_launch(draft) ? "prepare" : name, STEP_LIMIT_S)
        ->uplink_s = opens(draft) ? STEP_LIMIT_S : 0;
}

void add_launching_step(const struct draft *draft, const char *name)
{
    if (!opens(draft) || !closes_before_launch(draft))
        return;
    close_for(draft);
    add_step(draft->writing, name, STEP_LIMIT_S);
}

void add_sign_in(const struct draft *draft)
{
    if (!opens(draft) || closes_before_launch(draft))
        return;
    long long seconds = has_relay(draft) ? RELAY_LAUNCH_S : UPLINK_WINDOW_S;
    struct job_step *step =
        add_step(draft->writing, has_relay(draft) ? "set-up" : "sign-in", seconds);
    step->uplink_s = seconds;
    step->wait =
        (struct wait){.until = UNTIL_SIGN, .launch = launch_number(draft), .quiet_s = seconds};
    close_for(draft);
}
