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

const struct scan *scanned(struct scan_request request)
{
    const struct scanning *scanning = try_scanning(request, (struct customisation){0});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    return scanning->scan;
}

const struct setup *only_setup(void)
{
    const struct scan *scan = scanned((struct scan_request){0});
    cr_assert_eq(scan->setups.count, 1);
    return FIRST(scan->setups);
}

const char *causes_of(const struct setup *setup)
{
    const char *text = "";
    FOR_EACH (risk, setup->risks)
        text = FORMAT("%s%lld %s %s\n", text, risk->cause->line, risk->cause->text,
                      text_or(risk->cause->path, ""));
    return text;
}

const char *left_out_of(const struct setup *setup)
{
    return texts_join(test_arena(), setup->left_out, " ");
}

const char *setting_of(const struct setup *setup, const char *name)
{
    return get_text(get_member(setup->profile, "settings"), name);
}

const char *file_of(const struct setup *setup, const char *target)
{
    const json_t *files = get_member(setup->profile, "files");
    if (get_member(files, target))
        return read_text(get_text(get_member(files, target), "source"));
    EACH_MEMBER (name, file, files) {
        struct outcome placed = COMMAND("tar", "-xOf", get_text(file, "source"), target + 1);
        if (text_ends(name, ".tar") && placed.status == 0)
            return placed.out;
    }
    cr_assert_fail("%s has no file %s", setup->id, target);
    return "";
}
