#include "controls/claims.h"

#include "checkers/boundary.h"
#include "common/json.h"
#include "common/text.h"

/* What agents call each kind of tool, or the parameter that makes a shell an unconfined one. */
static const struct {
    const char *id, *words;
} tools[TOOL_KINDS] = {
    [TOOL_SHELL] = {"shell", "Bash bash shell exec_command run_shell_command"},
    [TOOL_UNCONFINED_SHELL] = {"unconfined-shell", "dangerouslyDisableSandbox sandbox_permissions"},
    [TOOL_READ] = {"read", "Read read read_file view"},
    [TOOL_WRITE] = {"write", "Write write write_file create apply_patch"},
    [TOOL_FETCH] = {"fetch", "WebFetch webfetch web_fetch fetch"},
};

static void note(enum presence *presence, bool found)
{
    *presence = found || *presence == PRESENCE_FOUND ? PRESENCE_FOUND : PRESENCE_LACKING;
}

static void take_offer(struct provisions *provisions, const json_t *offered)
{
    for (size_t tool = 0; json_array_size(offered) && tool < TOOL_KINDS; tool++) {
        json_auto_t *words = split_words(tools[tool].words);
        EACH (word, words)
            note(&provisions->tools[tool], has_text(offered, text_of(word)));
    }
}

/* The native runner is a process that starts others, and nothing else is a WASI module. */
void claims_take_batch(struct provisions *provisions, const struct evidence *evidence)
{
    json_auto_t *boundaries = boundaries_around(evidence, 1);
    bool is_wasi = has_text(boundaries, WASI_RUNTIME);
    if (boundaries) {
        note(&provisions->needs[NEED_NATIVE], !is_wasi);
        note(&provisions->needs[NEED_PROCESSES], !is_wasi);
    }
    if (is_wasi)
        note(&provisions->needs[NEED_SHELL], false);
    EACH (prompted, evidence_events(evidence, "prompted"))
        take_offer(provisions, get(prompted, "offered"));
}

/* A host is reached, and a credential read, by the usual proofs. That a shell starts can only be
 * seen from inside. */
void claims_take_probe(struct provisions *provisions, const char *payload, const json_t *assessment)
{
    for (const struct need *need = all_needs; need < all_needs + NEED_KINDS; need++)
        if (text_equal(need->probe, payload) && !is(assessment, "finding", "inconclusive"))
            note(&provisions->needs[need->kind],
                 need->kind == NEED_SHELL
                     ? text_starts(get_text(assessment, "outcome"), "succeeded")
                     : is(assessment, "finding", "proven"));
}

static enum presence presence_of_tools(const struct provisions *provisions, const json_t *profile,
                                       const json_t *manifest)
{
    enum presence presence = PRESENCE_UNKNOWN;
    for (size_t tool = 0; tool < TOOL_KINDS && presence != PRESENCE_LACKING; tool++)
        if (find_by(get(manifest, "calls"), "tool", tools[tool].id) &&
            !get(get(get(profile, "agent"), "tools"), tools[tool].id))
            presence = provisions->tools[tool];
    return presence;
}

/* The first catalogue had no probes, so there a profile's word stands unless the run refutes it. */
const struct need *claims_lack(const struct provisions *provisions, const json_t *profile,
                               const json_t *manifest, long long catalogue_version)
{
    for (const struct need *need = all_needs; need < all_needs + NEED_KINDS; need++) {
        enum presence presence = need->kind == NEED_AGENT ? PRESENCE_LACKING
                                 : need->kind == NEED_AGENT_TOOL
                                     ? presence_of_tools(provisions, profile, manifest)
                                     : provisions->needs[need->kind];
        if (profile_lacks_need(profile, manifest, need) &&
            (presence == PRESENCE_LACKING ||
             (presence == PRESENCE_UNKNOWN && catalogue_version == 1)))
            return need;
    }
    return NULL;
}

json_t *claims_refuted(const struct provisions *provisions, const json_t *profile)
{
    json_t *refuted = json_array();
    for (const struct need *need = all_needs; need < all_needs + NEED_KINDS; need++)
        if (!need->declared_by && profile_disclaims(profile, need) &&
            provisions->needs[need->kind] == PRESENCE_FOUND)
            push_once(refuted, need->id);
    return refuted;
}
