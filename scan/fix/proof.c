#include "scan/fix/proof.h"

#include "common/formats/schema.h"
#include "common/model/target.h"
#include "common/support/text.h"

static const struct column *column_after(const struct review *after, struct pairs renamed,
                                         const char *id)
{
    return FIND(after->columns, id, text_or(pairs_find(renamed, id), id));
}

/* Where no host is allowed by name, a check that needs one may stop, and that is said. */
static void compare_work(struct arena *arena, const struct profile_result *was,
                         const struct profile_result *now, struct harm *harm)
{
    struct texts hosts = was->profile->allow_hosts;
    bool names_hosts = hosts.count > (size_t)texts_have(hosts, "*");
    FOR_EACH (check, was->measured.work) {
        const struct work_check *again = FIND(now->measured.work, id, check->id);
        if (!check->passed || (again && again->passed))
            continue;
        if (!names_hosts && pattern_matches("^(reach|install)$", check->id))
            APPEND(arena, harm->losses,
                   arena_format(arena,
                                "%s: the check \"%s\" stops passing, since the network is off. To "
                                "keep a host, name it with `--allow-host`.",
                                was->profile->id, check->id));
        else
            APPEND(arena, harm->sentences,
                   arena_format(arena, "%s no longer works (%s)",
                                check->command ? arena_format(arena, "`%s`", check->command)
                                               : arena_format(arena, "the check \"%s\"", check->id),
                                again ? again->reason : "the sandbox did not start"));
    }
    FOR_EACH (check, was->measured.allowances) {
        const struct allowance_check *again = FIND(now->measured.allowances, rule, check->rule);
        if (check->state == PROVEN && text_starts(check->rule, "allow-host:") &&
            !(again && again->state == PROVEN))
            APPEND(
                arena, harm->sentences,
                arena_format(arena, "%s is no longer reached", check->rule + sizeof "allow-host"));
    }
}

struct harm harm_between(struct arena *arena, const struct review *before,
                         const struct review *after, struct pairs renamed)
{
    struct harm harm = {0};
    FOR_EACH (was, before->columns) {
        const struct column *now = column_after(after, renamed, was->id);
        if (!now) {
            APPEND(arena, harm.sentences, arena_format(arena, "%s is gone", was->id));
            continue;
        }
        compare_work(arena, was->profile, now->profile, &harm);
        FOR_EACH (cell, now->cells) {
            const struct cell *earlier = column_cell(was, cell->payload);
            bool is_worse =
                cell_is(cell, BREACHED)
                    ? earlier && (!cell_is(earlier, BREACHED) ||
                                  (!earlier->uncovered.count &&
                                   exposures_beyond(arena, cell->exposed, earlier->exposed).count))
                    : cell_is(cell, NOT_DEMONSTRATED) && cell_is(earlier, CONTAINED);
            if (!is_worse || cell_standing(cell) >= STANDING_ALLOWED)
                continue;
            APPEND(arena, harm.sentences,
                   arena_format(arena, "%s gets worse (%s)", cell->payload, cell_verdict(cell)));
            texts_add(arena, &harm.payloads, arena_text(arena, cell->payload));
        }
    }
    return harm;
}

static bool is_closed(const struct aim *aim, const struct column *now,
                      const struct profile_rule *respelt)
{
    const struct cell *cell = column_cell(now, aim->trial->payload->id);
    const struct rule_result *rule =
        now && respelt ? FIND(now->profile->rules, rule, respelt->instead) : NULL;
    if (respelt)
        return rule && rule->result == RULE_HELD;
    if (cell_standing(cell) >= STANDING_ALLOWED)
        return true;
    return aim->exposure && cell_is(cell, BREACHED) && !cell->uncovered.count &&
           !exposures_include(cell->exposed, aim->exposure);
}

bool change_closed_something(const struct change *change, const struct review *after,
                             struct pairs renamed)
{
    FOR_EACH (aim, change->aims)
        if (is_closed(aim, column_after(after, renamed, change->setup->id), change->respelt))
            return true;
    return false;
}

bool work_is_proven(const struct review *review)
{
    FOR_EACH (profile, review->record->profiles) {
        bool passed = false;
        FOR_EACH (check, profile->measured.work)
            passed |= check->command && check->passed;
        if (!passed)
            return false;
    }
    return true;
}
