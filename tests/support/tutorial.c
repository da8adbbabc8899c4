#include "tests/support/tutorial.h"

#include "tests/support/stored.h"

const json_t *follow_tutorial(const char *page)
{
    static const char opening[] = "\n```sh\n";
    json_t *outputs = kept(json_array());
    const char *rest = read_text(FORMAT(SOURCE_DIR "/docs/%s", page));
    while ((rest = strstr(rest, opening))) {
        rest += strlen(opening);
        const char *end = strstr(rest, "\n```\n");
        cr_assert(end, "%s has a block with no end", page);
        const char *script = FORMAT("PATH=${0%%/*}:$PATH\n%.*s", (int)(end - rest), rest);
        push(outputs,
             json_string_nocheck(with_status(0, COMMAND("sh", "-ec", script, RELEASED_PROGRAM))));
    }
    return outputs;
}

struct run run_in(const char *name)
{
    return (struct run){.folder = scratch(name),
                        .record = read_json(scratch(FORMAT("%s/results.json", name)))};
}
