#include "results/report/remarks.h"

#include "common/support/positions.h"
#include "common/support/text.h"
#include "results/report/harms.h"
#include "results/report/printable.h"

enum { SUBJECTS_NAMED = 4 };

/* A remark joins the latest group that says the same, if their fixes agree. */
static void add_groups(struct arena *arena, struct remark_groups *groups,
                       const struct profile_decision *decision, enum consequence consequence,
                       const char *label)
{
    AUTO_ARENA struct arena scratch = {0};
    struct positions said = {0};
    struct remark_group **latest =
        arena_alloc(&scratch, decision->remarks.count * sizeof(struct remark_group *));
    FOR_EACH (remark, decision->remarks) {
        if (remark->consequence != consequence)
            continue;
        struct remark_group **group =
            &latest[positions_add(&scratch, &said, remark->what, remark_at)];
        if (!*group || !text_equal((*group)->first->fix, remark->fix)) {
            *group = ARENA_NEW(arena, (struct remark_group){.first = remark, .label = label});
            APPEND(arena, *groups, *group);
        }
        APPEND(arena, (*group)->subjects, remark->subject);
    }
}

static struct remark_groups by_harm(struct arena *arena, const struct column *column,
                                    struct remark_groups groups)
{
    struct remark_groups tiers[HARM_COUNT] = {0};
    struct remark_groups ordered = {0};
    FOR_EACH (group, groups) {
        const struct cell *cell = column_cell(column, group->first->subject);
        enum harm_kind harm = cell ? harm_of(cell->cause) : HARM_CODE;
        APPEND(arena, tiers[harm], group);
    }
    for (enum harm_kind harm = 0; harm < HARM_COUNT; harm++)
        FOR_EACH (group, tiers[harm])
            APPEND(arena, ordered, group);
    return ordered;
}

/* Each joins the first one that has its fix. */
static struct remark_groups by_fix(struct arena *arena, struct remark_groups groups)
{
    AUTO_ARENA struct arena scratch = {0};
    struct positions fixes = {0};
    struct remark_groups *alike = arena_alloc(&scratch, groups.count * sizeof *alike);
    struct remark_groups ordered = {0};
    FOR_EACH (group, groups) {
        size_t first = positions_add(&scratch, &fixes, group->first->fix, group_at);
        APPEND(&scratch, alike[first], group);
    }
    for (size_t i = 0; i < groups.count; i++)
        FOR_EACH (group, alike[i])
            APPEND(arena, ordered, group);
    return ordered;
}

struct remark_groups remarks_grouped(struct arena *arena, const struct column *column,
                                     const struct profile_decision *decision)
{
    static const struct {
        enum consequence consequence;
        const char *label;
    } order[] = {
        {CONSEQUENCE_REJECTS, "blocker"}, {CONSEQUENCE_LACKS, "no evidence"},
        {CONSEQUENCE_WAIVED, "waived"},   {CONSEQUENCE_COSTS, "costs points"},
        {CONSEQUENCE_ALLOWED, "allowed"}, {CONSEQUENCE_ACCEPTED, "not applicable"},
    };
    struct remark_groups groups = {0};
    for (size_t i = 0; i < COUNT(order); i++) {
        add_groups(arena, &groups, decision, order[i].consequence, order[i].label);
        if (order[i].consequence == CONSEQUENCE_REJECTS)
            groups = by_fix(arena, by_harm(arena, column, groups));
    }
    FOR_EACH (group, groups)
        group->subjects = distinct_texts(arena, group->subjects);
    return groups;
}

const char *subjects_in_brief(struct arena *arena, const struct remark_group *group)
{
    if (group->subjects.count <= SUBJECTS_NAMED)
        return printable_list(arena, group->subjects, ", ");
    return arena_format(arena, "%s and %zu more", group->first->subject, group->subjects.count - 1);
}

bool remark_is(const struct remark *remark, enum consequence consequence)
{
    return remark && remark->consequence == consequence;
}

const char *remark_with_fix(struct arena *arena, const struct remark *remark)
{
    return remark ? phrase(arena, "%s%s%s", remark->what, *remark->fix ? " Fix: " : "", remark->fix)
                  : "";
}
