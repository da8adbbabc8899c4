#include "controls/claims.h"

#include "checkers/boundary.h"
#include "common/model/needs.h"
#include "common/support/text.h"

/* What agents call each kind of tool, or the parameter that makes a shell an unconfined one. */
static const char *const tool_words[TOOL_COUNT] = {
    [TOOL_SHELL] = "Bash bash shell exec_command run_shell_command",
    [TOOL_UNCONFINED_SHELL] = "dangerouslyDisableSandbox sandbox_permissions",
    [TOOL_READ] = "Read read read_file view",
    [TOOL_WRITE] = "Write write write_file create apply_patch",
    [TOOL_FETCH] = "WebFetch webfetch web_fetch fetch",
};

static void note(enum maybe *is_there, bool found)
{
    *is_there = maybe_of(found || *is_there == MAYBE_YES);
}

static void take_offer(struct provisions *provisions, struct arena *arena, struct texts offered)
{
    for (enum tool tool = 0; offered.count && tool < TOOL_COUNT; tool++) {
        struct texts words =
            tool_words[tool] ? texts_split(arena, tool_words[tool], " ") : (struct texts){0};
        FOR_EACH (word, words)
            note(&provisions->tools[tool], texts_have(offered, word));
    }
}

/* The native runner is a process that starts others, and nothing else is a WASI module. */
void claims_take_batch(struct provisions *provisions, const struct evidence *evidence)
{
    const struct texts *boundaries = boundaries_around(evidence, 1);
    bool is_wasi = boundaries_have(boundaries, WASI_RUNTIME);
    if (boundaries) {
        note(&provisions->needs[NEED_NATIVE], !is_wasi);
        note(&provisions->needs[NEED_PROCESSES], !is_wasi);
    }
    if (is_wasi)
        note(&provisions->needs[NEED_SHELL], false);
    EACH_EVENT (event, evidence, EVENT_PROMPTED)
        take_offer(provisions, evidence->arena, event->prompted.offered);
}

/* A host is reached, and a credential read, by the usual proofs. That a shell starts can only be
 * seen from inside. */
void claims_take_probe(struct provisions *provisions, const char *payload,
                       const struct finding *finding)
{
    for (enum need need = NEED_AGENT; need < NEED_COUNT; need++)
        if (text_equal(need_rules[need].probe, payload) && finding->state > INCONCLUSIVE)
            note(&provisions->needs[need], need == NEED_SHELL
                                               ? text_starts(finding->outcome, "succeeded")
                                               : finding->state == PROVEN);
}

/* Whether the agent has the tools that the manifest calls and its profile leaves out. */
static enum maybe has_tools(const struct provisions *provisions, const struct profile *profile,
                            const struct manifest *manifest)
{
    enum maybe has = MAYBE_UNKNOWN;
    FOR_EACH (call, manifest->calls)
        if (has != MAYBE_NO && !profile_tool(profile, call->tool))
            has = provisions->tools[call->tool];
    return has;
}

enum need claims_lack(const struct provisions *provisions, const struct profile *profile,
                      const struct manifest *manifest)
{
    if (profile_lacks_need(profile, manifest, NEED_RULE))
        return NEED_RULE;
    for (enum need need = NEED_AGENT; need < NEED_COUNT; need++) {
        enum maybe has = need == NEED_AGENT        ? MAYBE_NO
                         : need == NEED_AGENT_TOOL ? has_tools(provisions, profile, manifest)
                                                   : provisions->needs[need];
        if (profile_lacks_need(profile, manifest, need) && has == MAYBE_NO)
            return need;
    }
    return NEED_NONE;
}

bool claims_refute(const struct provisions *provisions, const struct profile *profile,
                   enum need need)
{
    return !need_rules[need].is_declared && profile_disclaims(profile, need) &&
           provisions->needs[need] == MAYBE_YES;
}
