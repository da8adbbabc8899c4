#include "harness/cli/verb.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/signing/attest.h"

enum { CORRECTIONS_LISTED = 40 };

static const struct flag verify_flags[] = {
    {"key", "FILE.pub", "the signer's public key, from a source that you trust", INTO(public_key)},
    {0},
};

static int tell(const struct verification *outcome, const char *signer)
{
    if (outcome->problems.count) {
        puts("Refused: this is not an intact, signed run.");
        print_sentences("Problems", outcome->problems);
        return EXIT_REFUSED;
    }
    bool corrected = outcome->corrections.count > 0;
    print_wrapped(stdout, 0, "%s: the key %.16s signed all %zu files, and %s.",
                  corrected ? "Outdated" : "Verified", signer, outcome->files,
                  corrected
                      ? "none has changed, but today's checkers do not find every stored result in "
                        "the evidence. Rely on `sandsieve check`, which approves nothing by "
                        "those"
                      : "every verdict, control and score follows from the evidence");
    print_wrapped(stdout, 0,
                  "A signature shows who vouches for these files. It does not show that the signer "
                  "ran the suite honestly; `sandsieve rerun` lets you see for yourself.");
    print_sentences("About the run", outcome->notices);
    struct texts listed = outcome->corrections;
    listed.count = listed.count > CORRECTIONS_LISTED ? CORRECTIONS_LISTED : listed.count;
    print_sentences("Changed by a correction", listed);
    if (listed.count < outcome->corrections.count)
        print_wrapped(stdout, 2, "%zu more differ.", outcome->corrections.count - listed.count);
    return corrected ? EXIT_INCONCLUSIVE : EXIT_OK;
}

static int run(const struct request *request, struct error *err)
{
    if (!request->public_key)
        return fail_input(err, "verify needs --key FILE.pub, the signer's public key");
    AUTO_ARENA struct arena arena = {0};
    AUTO_KEY EVP_PKEY *key = key_load(request->public_key, false, err);
    const struct verification *outcome =
        key ? attest_verify(&arena, request->operands.items[0], key, all_checkers, err) : NULL;
    if (!outcome)
        return -1;
    AUTO_FREE char *signer = key_id(key);
    return tell(outcome, signer);
}

const struct verb verify_verb = {
    .name = "verify",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Check a signed run, with no VM. That covers the signature, every file, and every "
               "verdict, control and score, which are recomputed from the evidence.",
    .flags = {verify_flags},
    .run = run,
};
