#include "harness/cli/verb.h"

#include "common/support/terminal.h"
#include "results/signing/envelope.h"

static int run(const struct request *request, struct error *err)
{
    const char *path = request->operands.items[0];
    if (key_generate(path, err) < 0)
        return -1;
    print_wrapped(stdout, 0, "Wrote %s, to keep secret, and %s.pub, for those who verify.", path,
                  path);
    return EXIT_OK;
}

const struct verb keygen_verb = {
    .name = "keygen",
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Make a key to sign runs with. FILE gets the private Ed25519 key, for --key, and "
               "FILE.pub the public one, for `verify`.",
    .run = run,
};
