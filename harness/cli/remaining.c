/* What `fix` says of the sandbox that it leaves: why each gap stays, and how to work in it. */
#include "harness/cli/fixing.h"

#include "common/model/target.h"
#include "results/report/harms.h"
#include "scan/fix/proxying.h"
#include "scan/proxy/holding.h"

static bool was_aimed_at(struct changes changes, const struct setup *setup,
                         const struct opening *opening)
{
    FOR_EACH (change, changes)
        FOR_EACH (aim, change->aims)
            if (change->setup == setup && texts_have(opening->payloads, aim->trial->payload->id))
                return true;
    return false;
}

static bool is_from_key(const struct scan *scan, const struct setup *setup,
                        const struct opening *opening)
{
    FOR_EACH (risk, setup->risks)
        if (entry_has_key(scan, setup, risk->node) && text_equal(opening->cause, risk->cause->text))
            return true;
    return false;
}

static bool is_agent(const struct setup *setup)
{
    return get_member(setup->profile, "agent");
}

static const char *why_open(const struct fixing *fixing, const struct setup *setup,
                            const struct opening *opening)
{
    if (was_aimed_at(fixing->refused, setup, opening))
        return "The change for it was not kept, as is said above.";
    if (is_agent(setup))
        return "No setting of the agent that `fix` knows closes this.";
    if (is_from_key(fixing->scan, setup, opening))
        return "The work needs that key, and `fix` cannot move it to a proxy in this set-up.";
    return was_aimed_at(fixing->kept, setup, opening)
               ? "The patch does not close all of it."
               : "`fix` has no change for this that keeps the work.";
}

struct texts fixing_remains(const struct fixing *fixing)
{
    struct arena *arena = fixing->arena;
    struct texts sentences = {0};
    bool offers = false;
    FOR_EACH (setup, fixing->scan->setups) {
        const char *id = text_or(pairs_find(fixing->renamed, setup->id), setup->id);
        const struct column *column = FIND(fixing->after->columns, id, id);
        struct openings openings =
            column ? openings_of(arena, fixing->after, column) : (struct openings){0};
        FOR_EACH (opening, openings)
            APPEND(arena, sentences,
                   arena_format(arena, "%s: %s %s", text_or(opening->place, id), opening->title,
                                why_open(fixing, setup, opening)));
        offers |= openings.count && !FIND(setup->kind->remedies, id, "proxy");
    }
    if (offers)
        APPEND(arena, sentences,
               "`sandsieve new devcontainer .` writes a sandbox that closes these from outside, "
               "with an agent in it too.");
    return sentences;
}

static struct texts day_in_compose(const struct fixing *fixing, const struct setup *setup)
{
    struct arena *arena = fixing->arena;
    const char *compose = arena_format(arena, "docker compose %s", setup->compose_flags);
    const char *way = text_equal(text_of(get_at(setup->profile, "settings/way")), "exec")
                          ? arena_format(arena, "`%s up --wait`, and `%s exec", compose, compose)
                          : arena_format(arena, "and `%s run --rm", compose);
    bool has_proxy = setup->proxy_folder;
    FOR_EACH (change, fixing->kept)
        has_proxy |= change->setup == setup && change->proxying;
    return everyday_steps(
        arena,
        arena_format(arena, "`sh " COPY_SCRIPT " open`, %s %s sh`.", way, setup->service->key),
        has_proxy
            ? arena_format(arena,
                           "`%s stop`. `%s rm --force " PROXY_SERVICE
                           "` then takes your keys off the disk, and is needed when one changes.",
                           compose, compose)
            : arena_format(arena, "`%s stop`.", compose));
}

struct texts fixing_working_day(const struct fixing *fixing)
{
    FOR_EACH (change, fixing->kept) {
        const struct setup *setup = change->setup;
        if (!change->remedy || !change->remedy->needs_copy)
            continue;
        if (text_equal(setup->kind->id, "compose"))
            return day_in_compose(fixing, setup);
        if (text_equal(setup->kind->id, "devcontainer"))
            return everyday_steps(fixing->arena,
                                  "Rebuild the dev container once. From then on, open it as you "
                                  "always have, or with `devcontainer up --workspace-folder .`.",
                                  "Close it.");
    }
    return (struct texts){0};
}
