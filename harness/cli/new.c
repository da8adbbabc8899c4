#include "harness/cli/verb.h"

#include "common/text.h"
#include "results/create.h"
#include "results/policy/policy.h"
#include "results/report/inert.h"

static int run(const json_t *options, struct error *err)
{
    const char *kind = operand(options, 0);
    const char *path = operand(options, 1);
    if (check_choice("new", kind, "policy declarations", err) < 0)
        return -1;
    for (const struct embedded_file *file = embedded_templates; file->name; file++)
        if (text_equal(file->name, kind) && file_create(path, file->text, 0666, err) < 0)
            return -1;
    print_inert(stdout, 0, "Wrote %s. Edit it, then give it to `sandsieve check` as --%s.", path,
                kind);
    return EXIT_OK;
}

const struct verb new_verb = {
    .name = "new",
    .operands = "policy|declarations PATH",
    .least = 2,
    .most = 2,
    .summary = "Write a template to start from.",
    .run = run,
};
