#include "harness/cli/verb.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"
#include "results/signing/attest.h"

static const struct flag verify_flags[] = {
    {"key", "FILE.pub", "the signer's public key, from a source that you trust", false},
    {NULL, NULL, NULL, false},
};

static int tell(const json_t *outcome, const char *signer)
{
    if (json_array_size(get(outcome, "problems"))) {
        puts("Refused: this is not an intact, signed run.");
        print_sentences("Problems", get(outcome, "problems"));
        return EXIT_REFUSED;
    }
    bool corrected = json_array_size(get(outcome, "corrections")) > 0;
    print_wrapped(stdout, 0, "%s: the key %.16s signed all %lld files, and %s.",
                  corrected ? "Outdated" : "Verified", signer, get_number(outcome, "files"),
                  corrected ? "none has changed, but a checker has been corrected since. Rely on "
                              "`sandsieve report`, which judges the evidence afresh"
                            : "every verdict, control and score follows from the evidence");
    print_wrapped(stdout, 0,
                  "A signature shows who vouches for these files. It does not show that the signer "
                  "ran the suite honestly; `sandsieve rerun` lets you see for yourself.");
    print_sentences("About the run", get(outcome, "notices"));
    print_sentences("Changed by a corrected checker", get(outcome, "corrections"));
    return corrected ? EXIT_INCONCLUSIVE : EXIT_OK;
}

static int run(const json_t *options, struct error *err)
{
    if (!get(options, "key"))
        return fail_input(err, "verify needs --key FILE.pub, the signer's public key");
    AUTO_KEY EVP_PKEY *key = key_load(get_text(options, "key"), false, err);
    json_auto_t *outcome = key ? attest_verify(operand(options, 0), key, all_checkers, err) : NULL;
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
