#include "tests/support/scans.h"

const char *project_has(const char *name, const char *text)
{
    char *written = (char *)kept_text(text_copy(text));
    for (char *at = written; strstr(name, ".json") && (at = strchr(at, '\''));)
        *at = '"';
    return scratch_file(FORMAT("project/%s", name), written);
}

struct scanning *try_scanning(struct scan_request request, struct customisation custom)
{
    struct scanning *scanning = arena_alloc(test_arena(), sizeof *scanning);
    if (!request.paths.count)
        APPEND(test_arena(), request.paths, scratch("project"));
    scanning->selection.custom = custom;
    scanning->scan = scan_project(test_arena(), shipped(), ARENA_NEW(test_arena(), request),
                                  &scanning->selection, &scanning->err);
    return scanning;
}

const char *refusal(struct scan_request request)
{
    const struct scanning *scanning = try_scanning(request, (struct customisation){0});
    cr_assert(!scanning->scan && scanning->err.fault == FAULT_INPUT);
    return scanning->err.text;
}

const struct setup *only_setup(void)
{
    const struct scanning *scanning =
        try_scanning((struct scan_request){0}, (struct customisation){0});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    cr_assert_eq(scanning->scan->setups.count, 1);
    return FIRST(scanning->scan->setups);
}

const char *file_of(const struct setup *setup, const char *target)
{
    return read_text(get_text(get_member(get_member(setup->profile, "files"), target), "source"));
}
