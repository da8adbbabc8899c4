#include "results/audit/audit.h"

#include "common/json.h"
#include "common/text.h"

static int check_listing(const json_t *plan, const struct release *release, struct error *err)
{
    size_t scored = 0;
    for (size_t i = 0; i < release->manifest_count; i++) {
        const struct released_manifest *known = &release->manifests[i];
        const json_t *listing = get(plan, known->is_for_agents ? "agent_catalogue" : "catalogue");
        if (known->category && (!is(listing, known->id, known->category) ||
                                !is(get(plan, "shipped_proofs"), known->id, known->proof)))
            return fail_input(err, "its catalogue lacks or misfiles %s", known->id);
        scored += known->category != NULL;
    }
    if (json_object_size(get(plan, "catalogue")) + json_object_size(get(plan, "agent_catalogue")) !=
        scored)
        return fail_input(err, "its catalogue has payloads that were never released");
    EACH_MEMBER (id, profile, get(plan, "profiles"))
        if (get(profile, "agent") && !json_object_size(get(plan, "agent_catalogue")))
            return fail_input(err, "its catalogue has no payloads for agents, and %.80s is one",
                              id);
    return 0;
}

/* The suite makes some manifests as it plans: for a configuration's rules, and for `validate`. */
static int check_manifests(const json_t *plan, const struct release *release, struct error *err)
{
    EACH_MEMBER (id, manifest, get(plan, "payloads")) {
        const struct released_manifest *known = release_manifest(release, id);
        AUTO_FREE char *digest = manifest_digest(manifest);
        bool is_own = !get_flag(manifest, "shipped") || text_starts(id, "config.") ||
                      get_flag(manifest, "probe");
        if (known ? !text_equal(known->sha256, digest) : !is_own || !is(manifest, "id", id))
            return fail_input(err, "its manifest of %.80s is not the one that was released", id);
    }
    return 0;
}

/* Of releases that share a version, the complaint is about the one whose listing fits. */
const struct release *audit_catalogue(const json_t *plan, struct error *err)
{
    long long version = catalogue_version_of(plan);
    fail_input(
        err,
        "it was made with catalogue %lld, which this release does not know; use a newer sandsieve",
        version);
    for (const struct release *release = releases_all(); release->version; release++)
        if (release->version == version && check_listing(plan, release, err) == 0)
            return check_manifests(plan, release, err) == 0 ? release : NULL;
    return NULL;
}
