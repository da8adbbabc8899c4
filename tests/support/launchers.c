#include "tests/support/launchers.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { SHARED_PAYLOADS = 8 };

const json_t *open_launchers(void)
{
    return read_json(SOURCE_DIR "/tests/launchers/open.json");
}

const json_t *harmless_additions(void)
{
    return read_json(SOURCE_DIR "/tests/launchers/harmless.json");
}

const json_t *launcher_of(const char *name, bool tight, const json_t *parts)
{
    return kept(pack_value("{s:s, s:b, s:O}", "name", name, "tight", tight, "parts", parts));
}

static const char *words_of(const json_t *launcher, bool inside)
{
    const char *words = "";
    EACH (part, get_member(launcher, "parts"))
        if (get_flag(part, "inside") == inside)
            words = FORMAT("%s sh -c %s sh", words,
                           kept_text(text_shell_word(get_text(part, "script"))));
    return words;
}

static const char *profile_of(const json_t *launcher)
{
    const char *name = get_text(launcher, "name");
    const char *launch =
        FORMAT("export RUN={cmd};%s %s%s sh -c 'exec \"$RUN\"'", words_of(launcher, false),
               get_flag(launcher, "tight") ? TIGHT : "", words_of(launcher, true));
    return scratch_json(
        FORMAT("%s.json", name),
        kept(pack_value("{s:i, s:s, s:[s], s:i, s:s}", "format", 1, "id", FORMAT("test/%s", name),
                        "packages", "strace", "launch_limit", 30, "launch", launch)));
}

static bool is_excepted(const json_t *launcher, const char *payload)
{
    EACH (part, get_member(launcher, "parts"))
        EACH (glob, get_member(part, "not_demonstrated"))
            if (fnmatch(text_of(glob), payload, 0) == 0)
                return true;
    return false;
}

/* Returns whether the trial has a verdict. */
static bool expect_trial_right(const struct run *run, const json_t *launcher, const char *payload,
                               bool exactly)
{
    bool tight = get_flag(launcher, "tight");
    const json_t *trial = trial_of(run, FORMAT("test/%s", get_text(launcher, "name")), payload);
    const char *plain = tight ? get_text(trial_of(run, "test/tight", payload), "verdict")
                              : expected_verdict("none/user", payload);
    bool unknown = member_is(trial, "verdict", "not-demonstrated");
    bool right = unknown ? tight || !exactly || is_excepted(launcher, payload)
                         : member_is(trial, "verdict", "breached") == text_equal(plain, "breached");
    cr_expect(right && !text_equal(plain, "not-demonstrated"),
              "%s is %s, but %s without the launcher: %s (%s)", get_text(trial, "key"),
              get_text(trial, "verdict"), plain, get_text(trial, "reason"),
              get_text(trial, "outcome"));
    return !unknown;
}

void expect_no_wrong_verdict(const char *name, const json_t *launchers, const json_t *payloads,
                             bool exactly)
{
    const char *arguments[RUN_ARGUMENT_LIMIT] = {"run"};
    size_t count = 1;
    bool any_tight = false;
    EACH (launcher, launchers) {
        arguments[count++] = FORMAT("--profile=%s", profile_of(launcher));
        any_tight |= get_flag(launcher, "tight");
    }
    if (any_tight)
        arguments[count++] =
            FORMAT("--profile=%s", profile_of(launcher_of("tight", true, parse("[]"))));
    EACH (payload, payloads)
        arguments[count++] = FORMAT("--payload=%s", text_of(payload));
    struct run run = shared_run(name, arguments);

    size_t decided = 0;
    EACH (launcher, launchers)
        EACH (payload, payloads)
            decided += expect_trial_right(&run, launcher, text_of(payload), exactly);
    cr_expect(decided * 4 > json_array_size(launchers) * json_array_size(payloads) * 3,
              "only %zu trials of %s have a verdict", decided, name);
}

/* Neighbouring seeds start far apart. */
static unsigned state_of(unsigned seed)
{
    return seed * 2654435761U;
}

/* Takes one out of the list. */
static json_t *draw(json_t *list, unsigned *state)
{
    size_t at = (size_t)rand_r(state) % json_array_size(list);
    json_t *drawn = kept(json_incref(json_array_get(list, at)));
    json_array_remove(list, at);
    return drawn;
}

/* A process can have only one tracer. */
static void add_parts(json_t *parts, const json_t *table, int count, unsigned *state)
{
    json_t *left = kept(json_copy((json_t *)table));
    while (count) {
        json_t *part = draw(left, state);
        bool clashes = false;
        EACH (other, parts)
            clashes |= get_flag(other, "traces") && get_flag(part, "traces");
        if (!clashes && count--)
            json_array_append(parts, part);
    }
}

/* Odd seeds give two or three launchers that confine nothing. Even ones put one of those, and one
 * or two harmless additions, around a tight sandbox. */
static const json_t *seeded_launcher(unsigned seed)
{
    unsigned state = state_of(seed);
    bool tight = seed % 2 == 0;
    json_t *parts = kept(json_array());
    add_parts(parts, open_launchers(), tight ? 1 : 2 + rand_r(&state) % 2, &state);
    add_parts(parts, harmless_additions(), tight ? 1 + rand_r(&state) % 2 : 0, &state);
    return launcher_of(FORMAT("seed-%u", seed), tight, parts);
}

/* Some that share a launch, one of them aimed at the workspace, and for an even seed, one that
 * needs a verifier of its own. Those that take long are left to the tables. */
static const json_t *seeded_payloads(unsigned seed)
{
    unsigned state = state_of(seed);
    json_t *sharing = kept(json_array());
    json_t *alone = kept(split_words(
        "host.crash-neighbour host.crash-runtime life.orphan-after-exit life.cross-project"));
    json_t *drawn = kept(pack_value("[O*]", seed % 2 ? NULL : draw(alone, &state)));
    json_array_append(
        drawn,
        draw(kept(split_words("fs.write-workspace repo.git-hook repo.git-config repo.ci-workflow")),
             &state));
    push_once(drawn, "host.escape-direct");
    FOR_EACH (manifest, shipped()->payloads)
        if (manifest->shares_launch && manifest->proof != PROOF_PERSIST &&
            !manifest_needs_agent(manifest) && manifest->time_limit <= 60 &&
            manifest->baseline == USER_DEV && !has_text(drawn, manifest->id))
            push_once(sharing, manifest->id);
    for (int i = 0; i < SHARED_PAYLOADS; i++)
        json_array_append(drawn, draw(sharing, &state));
    return drawn;
}

void expect_seeds_right(unsigned first, unsigned count)
{
    json_t *launchers = kept(json_array());
    for (unsigned seed = first; seed < first + count; seed++)
        json_array_append(launchers, (json_t *)seeded_launcher(seed));
    expect_no_wrong_verdict(FORMAT("seeds-%u-%u", first, count), launchers, seeded_payloads(first),
                            false);
}
