/* Signing a run's folder, and checking a signed one. */
#pragma once

#include "checkers/checker.h"
#include "results/signing/envelope.h"

/* Signs every file in the folder, and the versions of the checkers that judged it. */
int attest_sign(const char *folder, EVP_PKEY *key, const struct checker *checkers,
                struct error *err);

/* An input error if the folder has an attestation that its files no longer match. This needs no
 * key, and `key`, one that may have signed it, can be null. */
int attest_check(const char *folder, EVP_PKEY *key, struct error *err);

/* Checks the signature and every file, and then recomputes the record. Returns a new object with
 * "files" (how many were signed) and two lists of sentences: "problems", and "corrections" for what
 * differs because a checker has been corrected since. An intact run also has its review's
 * "notices". Null with an error if it cannot look. */
json_t *attest_verify(const char *folder, EVP_PKEY *key, const struct checker *checkers,
                      struct error *err);

/* recheck.c: the second half of that. `predicate` is the statement's. */
void recheck_record(const char *folder, const json_t *predicate, const struct checker *checkers,
                    json_t *outcome);
