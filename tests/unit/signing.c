#include "results/signing/attest.h"
#include "tests/support/stored.h"

#include <unistd.h>

static void sign(const struct checker *checkers)
{
    struct error err;
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert(key && attest_sign(scratch("run"), key, checkers, &err) == 0, "%s", err.text);
}

static void signed_run(void)
{
    stored_run("run", SMALL_RUN, "cred.env");
    with_status(0, SANDSIEVE("keygen", "key"));
    sign(all_checkers);
}

static const char *verify(int status)
{
    return with_status(status, SANDSIEVE("verify", "run", "--key", "key.pub"));
}

struct differing {
    size_t problems, corrections;
};

static struct differing verify_with(const struct checker *checkers)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key.pub"), false, &err);
    const struct verification *found = attest_verify(&arena, scratch("run"), key, checkers, &err);
    cr_assert(found, "%s", err.text);
    return (struct differing){found->problems.count, found->corrections.count};
}

TestSuite(signing, .init = signed_run);

Test(signing, an_intact_run_verifies_under_its_own_key_alone)
{
    assert_has(verify(0), "honestly");
    with_status(0, SANDSIEVE("keygen", "other"));
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "other.pub")), "another key");
    assert_has(with_status(2, SANDSIEVE("verify", "run", "--key", "key")), "public key");
    assert_has(with_status(2, SANDSIEVE("run", "--key", "key.pub")), "private key");
    assert_has(with_status(2, SANDSIEVE("report", "run", "-o", "run/r.txt")), "signature");
}

Test(signing, keygen_keeps_the_key_private_and_overwrites_nothing)
{
    assert_text(COMMAND("stat", "-c", "%a", "key").out, "600\n");
    with_status(2, SANDSIEVE("keygen", "key"));
    scratch_file("half.pub", "mine");
    with_status(2, SANDSIEVE("keygen", "half"));
    cr_assert_not(is_file(scratch("half")));
    verify(0);
}

static void set_byte(const char *path, long at, int byte)
{
    FILE *file = fopen(path, "r+");
    cr_assert(file && fseek(file, at, SEEK_SET) == 0 && fputc(byte, file) != EOF);
    fclose(file);
}

/* The envelope's payload is sampled; every other byte of it, which no signature covers, is tried.
 */
Test(signing, one_changed_byte_in_any_file_is_refused)
{
    AUTO_FREE char *list = text_copy(COMMAND("find", scratch("run"), "-type", "f").out);
    size_t files = 0;
    char *rest = list;
    for (const char *path; (path = strsep(&rest, "\n")) && *path; files++) {
        const char *text = read_text(path);
        long size = (long)strlen(text);
        bool envelope = text_ends(path, "attestation.json");
        for (long at = 0; at < size; at += envelope && (at < 80 || at > size - 300) ? 1
                                           : envelope                               ? 53
                                                                                    : size / 3) {
            set_byte(path, at, text[at] == ' ' ? '\t' : text[at] ^ 1);
            cr_assert(verify_with(all_checkers).problems, "%s, byte %ld", path, at);
            set_byte(path, at, text[at]);
        }
    }
    cr_assert(files > 10);
    verify(0);
}

Test(signing, added_missing_and_linked_files_are_refused)
{
    scratch_file("run/deep/.extra", "");
    cr_assert(unlink(scratch("run/evidence/0001.json")) == 0);
    cr_assert(rename(scratch("run/plan.json"), scratch("plan.json")) == 0 &&
              symlink("../plan.json", scratch("run/plan.json")) == 0);
    const char *said = verify(1);
    assert_has(said, "deep/.extra was added");
    assert_has(said, "evidence/0001.json is missing");
    assert_has(said, "plan.json is not a readable, regular file");
    cr_assert(unlink(scratch("run/attestation.json")) == 0);
    assert_has(verify(1), "signed only with --key");
}

Test(signing, an_edited_record_that_was_signed_again_is_refused)
{
    const char *const cases[][3] = {
        {"trials", "{'verdict': 'not-applicable'}", "\"verdict\" was signed as"},
        {"trials", "{'checker': 'read/0'}", "\"checker\""},
        {"controls", "{'passed': false}", "\"passed\""},
        {"scores", "{'score': 99.0}", "\"score\""},
        {"profiles", "{'boundaries': ['own kernel']}", "\"boundaries\""},
    };
    const json_t *original = read_json(scratch("run/results.json"));
    for (size_t i = 0; i <= COUNT(cases); i++) {
        json_t *record = kept(json_deep_copy(original));
        if (i < COUNT(cases))
            json_object_update(json_array_get(get_member(record, cases[i][0]), 0),
                               parse(cases[i][1]));
        else
            json_array_remove(get_member(record, "trials"), 1);
        scratch_json("run/results.json", record);
        sign(all_checkers);
        assert_has(verify(1), i < COUNT(cases) ? cases[i][2] : "has 1 trials");
    }
}

static struct finding never(const struct evidence *evidence, const struct staged_trial *trial)
{
    (void)trial;
    return finding_of(evidence, NOT_PROVEN, "no");
}

Test(signing, a_corrected_checker_is_told_from_tampering)
{
    struct checker later[PROOF_COUNT];
    memcpy(later, all_checkers, sizeof later);
    struct checker *reader = &later[PROOF_READ];
    reader->version++;
    struct differing outcome = verify_with(later);
    cr_assert(!outcome.problems && !outcome.corrections);
    reader->check = never;
    outcome = verify_with(later);
    cr_assert(!outcome.problems && outcome.corrections);
    sign(later);
    assert_has(verify(1), "which this release does not know");
    reader->version--;
    sign(all_checkers);
    cr_assert(verify_with(later).problems);
}

Test(signing, the_recipe_in_the_docs_verifies_with_openssl)
{
    const char *start = strstr(read_text(SOURCE_DIR "/docs/signing.md"), "set -e\n");
    cr_assert(start);
    const char *recipe = FORMAT("%.*s", (int)(strstr(start, "```") - start), start);
    assert_has(with_status(0, COMMAND("sh", "-c", recipe)), "Signature Verified Successfully");
    with_status(0, COMMAND("sh", "-c", "echo >>run/plan.json"));
    assert_has(with_status(1, COMMAND("sh", "-c", recipe)), "plan.json");
    sign(all_checkers);
    with_status(0, COMMAND("sh", "-c",
                           "openssl genpkey -algorithm ed25519 | openssl pkey -pubout >key.pub"));
    with_status(1, COMMAND("sh", "-c", recipe));
}
