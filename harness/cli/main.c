#include "harness/cli/verb.h"

#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "common/version.h"

#include <string.h>

static const struct verb *const verbs[] = {
    &scan_verb,    &fix_verb,    &run_verb,    &controls_verb, &list_verb,
    &explain_verb, &report_verb, &check_verb,  &diff_verb,     &merge_verb,
    &rerun_verb,   &keygen_verb, &verify_verb, &new_verb,      &validate_verb,
    &shell_verb,   &doctor_verb, &image_verb,  NULL,
};

static void print_help(FILE *out)
{
    fputs("sandsieve shows, with evidence, what gets through a sandbox.\n\n"
          "usage: sandsieve COMMAND [OPTIONS]\n\n",
          out);
    for (size_t i = 0; verbs[i]; i++)
        fprintf(out, "  %-10s %.*s\n", verbs[i]->name, (int)strcspn(verbs[i]->summary, "."),
                verbs[i]->summary);
    fputs("\n`sandsieve COMMAND --help` lists a command's options. To begin:\n"
          "  sandsieve scan .\n  sandsieve run --profile bubblewrap/default\n",
          out);
}

static const struct verb *find_verb(const char *name, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts names = {0};
    for (size_t i = 0; verbs[i]; i++) {
        if (text_equal(verbs[i]->name, name))
            return verbs[i];
        APPEND(&arena, names, verbs[i]->name);
    }
    AUTO_FREE char *hint = suggestion_among(name, names);
    fail_input(err, "no command is called \"%s\"%s; see `sandsieve --help`", name, hint);
    return NULL;
}

static int dispatch(int argc, char **argv, struct error *err)
{
    bool help =
        text_equal(argv[0], "--help") || text_equal(argv[0], "-h") || text_equal(argv[0], "help");
    if (text_equal(argv[0], "--version")) {
        puts("sandsieve " SANDSIEVE_VERSION);
        return EXIT_OK;
    }
    if (argc == 0 || (help && argc == 1)) {
        print_help(help ? stdout : stderr);
        return help ? EXIT_OK : EXIT_USAGE;
    }
    const struct verb *verb = find_verb(argv[help], err);
    if (!verb)
        return -1;
    if (!help) {
        AUTO_ARENA struct arena arena = {0};
        const struct request *request = parse_options(&arena, verb, argc, argv, err);
        if (!request)
            return -1;
        if (!request->help)
            return verb->run(request, err);
    }
    print_verb_help(verb);
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    struct error err = {0};
    int status = dispatch(argc - 1, argv + 1, &err);
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        status = fail_errno(&err, "cannot write the output");
    if (status < 0) {
        progress_note("sandsieve: %s", err.text);
        status = err.fault == FAULT_INPUT ? EXIT_USAGE : EXIT_BROKEN;
    }
    interrupt_honour();
    return status;
}
