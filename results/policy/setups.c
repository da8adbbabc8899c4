#include "results/policy/setups.h"

#include "common/support/text.h"

#include <string.h>

/* A glob for the file that can be shown, pasted, and not be taken for an option. A byte that would
 * be shown as something else, or end the code in a report, is left to a wildcard. */
static const char *glob_for(struct arena *arena, const char *file)
{
    AUTO_FREE char *shown = text_printable(file, strlen(file));
    bool is_printable = text_equal(shown, file);
    char *glob = arena_alloc(arena, 2 * strlen(file) + 1);
    char *to = glob;
    for (const char *at = file; *at; at++) {
        bool is_plain = *at >= ' ' && *at <= '~' && !strchr("#:", *at);
        if (strchr("*?[\\", *at) || (at == file && *at == '-'))
            *to++ = '\\';
        if (*at != '`' && (is_plain || is_printable))
            *to++ = *at;
        else
            *to++ = '?';
    }
    return glob;
}

const char *setup_advice(struct arena *arena, const struct found_setup *setup)
{
    AUTO_FREE char *word = text_shell_word(glob_for(arena, setup->file));
    return arena_format(
        arena,
        "Remove what keeps it from being tested, and scan again. If nobody works in "
        "it, or you test it in another way, scan with `--skip %s`.",
        word);
}
