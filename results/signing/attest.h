/* Signing a run's folder, and checking a signed one. */
#pragma once

#include "checkers/checker.h"
#include "results/signing/envelope.h"

/* Signs every file in the folder, and the versions of the checkers that judged it. */
int attest_sign(const char *folder, EVP_PKEY *key, const struct checker *checkers,
                struct error *err);

/* Checks the signature and every file, and then recomputes the record. Returns a new object with
 * "files" (how many were signed) and two lists of sentences: "problems", and "corrections" for what
 * differs because a checker has been corrected since. Null with an error if it cannot look. */
json_t *attest_verify(const char *folder, EVP_PKEY *key, const struct checker *checkers,
                      struct error *err);

/* recheck.c: the second half of that. `predicate` is the statement's. */
void recheck_record(const char *folder, const json_t *predicate, const struct checker *checkers,
                    json_t *outcome);
