#include "results/audit/audit.h"

#include "common/support/text.h"

static bool is_listed(const struct plan *plan, const struct released_manifest *known)
{
    const struct listed_payload *listed =
        FIND(known->is_for_agents ? plan->agent_catalogue : plan->catalogue, id, known->id);
    const struct listed_proof *claim = FIND(plan->shipped_proofs, id, known->id);
    return listed && listed->category == known->category && claim && claim->proof == known->proof;
}

static int check_listing(const struct plan *plan, const struct release *release, struct error *err)
{
    size_t scored = 0;
    FOR_EACH (known, release->manifests) {
        if (known->category && !is_listed(plan, known))
            return fail_input(err, "its catalogue lacks or misfiles %s", known->id);
        scored += known->category != CATEGORY_NONE;
    }
    if (plan->catalogue.count + plan->agent_catalogue.count != scored)
        return fail_input(err, "its catalogue has payloads that were never released");
    FOR_EACH (profile, plan->profiles)
        if (profile->agent && !plan->agent_catalogue.count)
            return fail_input(err, "its catalogue has no payloads for agents, and %.80s is one",
                              profile->id);
    return 0;
}

/* The suite makes some manifests as it plans: for a configuration's rules, the user's work, and
 * `validate`. */
static int check_manifests(const struct plan *plan, const struct release *release,
                           struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    FOR_EACH (manifest, plan->payloads) {
        const struct released_manifest *known = FIND(release->manifests, id, manifest->id);
        bool is_own = !manifest->shipped || manifest->made_for != MADE_FOR_NONE || manifest->probe;
        if (known ? !text_equal(known->sha256, manifest_digest(&arena, manifest)) : !is_own)
            return fail_input(err, "its manifest of %.80s is not the one that was released",
                              manifest->id);
    }
    return 0;
}

/* Of releases that share a version, the complaint is about the one whose listing fits. */
const struct release *audit_catalogue(const struct plan *plan, struct error *err)
{
    long long version = catalogue_version_of(plan->catalogue_version);
    fail_input(
        err,
        "it was made with catalogue %lld, which this release does not know; use a newer sandsieve",
        version);
    FOR_EACH (release, releases_all())
        if (release->version == version && check_listing(plan, release, err) == 0)
            return check_manifests(plan, release, err) == 0 ? release : NULL;
    return NULL;
}
