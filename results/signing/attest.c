#include "results/signing/attest.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/version.h"
#include "results/folder/folder.h"
#include "results/signing/recheck.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATEMENT_TYPE "https://in-toto.io/Statement/v1"
#define PREDICATE_TYPE "urn:sandsieve:run:1"
#define ENVELOPE_LIMIT (64 * MIB)

/* Adds each file under `prefix` as name -> digest. What is no regular file, or cannot be read, gets
 * null: a link could show the signed bytes today and others tomorrow. */
static void digest_tree(const char *folder, const char *prefix, json_t *digests)
{
    AUTO_FREE char *here = text_format("%s/%s", folder, prefix);
    json_auto_t *names = folder_names(here);
    EACH (entry, names) {
        struct stat info = {0};
        AUTO_FREE char *name = text_format("%s%s", prefix, text_of(entry));
        AUTO_FREE char *path = text_format("%s/%s", folder, name);
        lstat(path, &info);
        if (S_ISDIR(info.st_mode) && access(path, R_OK | X_OK) == 0) {
            text_append(&name, "/");
            digest_tree(folder, name, digests);
        } else if (!S_ISREG(info.st_mode) || !text_equal(name, ENVELOPE_FILE)) {
            AUTO_FREE char *digest = S_ISREG(info.st_mode) ? sha256_file(path) : NULL;
            set_member(digests, name, digest ? make_text(digest) : json_null());
        }
    }
}

int attest_sign(const char *folder, EVP_PKEY *key, const struct checker *checkers,
                struct error *err)
{
    json_auto_t *digests = json_object();
    json_auto_t *statement = pack_value("{s:s, s:[], s:s, s:{s:s, s:{}}}", "_type", STATEMENT_TYPE,
                                        "subject", "predicateType", PREDICATE_TYPE, "predicate",
                                        "suite", SANDSIEVE_VERSION, "checkers");
    digest_tree(folder, "", digests);
    EACH_MEMBER (name, digest, digests) {
        if (json_is_null(digest))
            return fail(err, "cannot sign %s/%s: it is not a readable, regular file", folder, name);
        push(get_member(statement, "subject"),
             pack_value("{s:o, s:{s:O}}", "name", make_text(name), "digest", "sha256", digest));
    }
    AUTO_FREE char *signer = key_encode(key);
    put_text(get_member(statement, "predicate"), "key", signer);
    for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++)
        set_member(get_at(statement, "predicate/checkers"), proof_names[proof],
                   json_integer(checkers[proof].version));

    AUTO_FREE char *text = must(json_dumps(statement, JSON_INDENT(1)));
    AUTO_FREE char *envelope = envelope_seal(text, key);
    AUTO_FREE char *path = text_format("%s/" ENVELOPE_FILE, folder);
    if (!envelope)
        return fail(err, "OpenSSL cannot sign with this key");
    return file_write(path, envelope, strlen(envelope), 0644, err);
}

static int read_envelope(const char *folder, struct buffer *out, struct error *err)
{
    if (!folder_is_signed(folder))
        return fail(err, "it is missing; a run is signed only with --key");
    AUTO_FREE char *real = file_inside(folder, ENVELOPE_FILE, err);
    return real ? file_read(real, out, err) : -1;
}

static json_t *parse_statement(const struct buffer *bytes, struct error *err)
{
    json_auto_t *statement = json_loadb(bytes->data, bytes->size, JSON_REJECT_DUPLICATES, NULL);
    if (member_is(statement, "_type", STATEMENT_TYPE) &&
        member_is(statement, "predicateType", PREDICATE_TYPE))
        return json_incref(statement);
    fail(err, "what was signed is not a statement about a run of sandsieve");
    return NULL;
}

static json_t *open_statement(const char *folder, EVP_PKEY *key, struct error *err)
{
    AUTO_BUFFER struct buffer envelope = {.limit = ENVELOPE_LIMIT};
    AUTO_BUFFER struct buffer bytes = {.limit = ENVELOPE_LIMIT};
    return read_envelope(folder, &envelope, err) < 0 ||
                   envelope_open(&envelope, key, &bytes, err) < 0
               ? NULL
               : parse_statement(&bytes, err);
}

/* The signature is checked with `key` if that made it, or else with the key that the statement
 * gives. That says nothing about who signed, only that the signature is not broken. */
static json_t *open_any_statement(const char *folder, EVP_PKEY *key, struct error *err)
{
    AUTO_BUFFER struct buffer envelope = {.limit = ENVELOPE_LIMIT};
    AUTO_BUFFER struct buffer bytes = {.limit = ENVELOPE_LIMIT};
    bool names_key = false;
    if (read_envelope(folder, &envelope, err) < 0 ||
        envelope_peek(&envelope, key, &names_key, &bytes, err) < 0)
        return NULL;
    json_auto_t *statement = parse_statement(&bytes, err);
    AUTO_KEY EVP_PKEY *own = key_decode(get_text(get_member(statement, "predicate"), "key"));
    return statement && (names_key || own) ? open_statement(folder, names_key ? key : own, err)
                                           : json_incref(statement);
}

/* Whether any command would read a file of this name. */
static bool is_part_of_run(const char *name)
{
    return pattern_matches(
        "^((plan|inputs|basis|policy|results|evidence/[0-9.]+)[.]json|inputs/[0-9a-f]{64})$", name);
}

/* Returns what is wrong, in sentences. */
static struct texts compare_files(struct arena *arena, const char *folder, const json_t *subjects,
                                  bool strictly)
{
    struct texts problems = {0};
    json_auto_t *digests = json_object();
    digest_tree(folder, "", digests);
    EACH (subject, subjects) {
        const char *name = get_text(subject, "name");
        const json_t *digest = get_member(digests, name);
        const char *problem = !digest                ? "is missing"
                              : json_is_null(digest) ? "is not a readable, regular file"
                              : !member_is(get_member(subject, "digest"), "sha256", text_of(digest))
                                  ? "was changed after signing"
                                  : NULL;
        if (problem)
            APPEND(arena, problems, arena_format(arena, "%s %s", name, problem));
        json_object_del(digests, name);
    }
    EACH_MEMBER (name, digest, digests)
        if (strictly || is_part_of_run(name))
            APPEND(arena, problems, arena_format(arena, "%s was added after signing", name));
    return problems;
}

int attest_check(const char *folder, EVP_PKEY *key, struct error *err)
{
    if (!folder_is_signed(folder))
        return 0;
    json_auto_t *statement = open_any_statement(folder, key, err);
    if (!statement) {
        fail_within(err, "%s/" ENVELOPE_FILE, folder);
        return blame_input(err);
    }
    AUTO_ARENA struct arena arena = {0};
    struct texts problems = compare_files(&arena, folder, get_member(statement, "subject"), false);
    return problems.count ? fail_input(err, "%s no longer matches its signature: %s", folder,
                                       problems.items[0])
                          : 0;
}

bool attest_is_by(const char *folder, EVP_PKEY *key)
{
    struct error refusal;
    json_auto_t *statement = open_statement(folder, key, &refusal);
    return statement != NULL;
}

struct verification *attest_verify(struct arena *arena, const char *folder, EVP_PKEY *key,
                                   const struct checker *checkers, struct error *err)
{
    if (!is_folder(folder)) {
        fail_input(err, "%s is not a folder", folder);
        return NULL;
    }
    struct error refusal;
    json_auto_t *statement = open_statement(folder, key, &refusal);
    struct verification *outcome = ARENA_NEW(
        arena, (struct verification){.files = json_array_size(get_member(statement, "subject"))});
    if (statement)
        outcome->problems = compare_files(arena, folder, get_member(statement, "subject"), true);
    else
        APPEND(arena, outcome->problems, arena_format(arena, ENVELOPE_FILE ": %s", refusal.text));
    json_object_del(statement, "subject");
    if (!outcome->problems.count)
        recheck_record(arena, folder, get_member(statement, "predicate"), checkers, outcome);
    return outcome;
}
