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

struct verification {
    size_t files; /* how many were signed */
    struct texts problems;
    struct texts
        corrections;      /* what differs because a checker or a payload has been corrected since */
    struct texts notices; /* of an intact run's review */
};

/* Checks the signature and every file, and then recomputes the record. Null with an error if it
 * cannot look. */
struct verification *attest_verify(struct arena *arena, const char *folder, EVP_PKEY *key,
                                   const struct checker *checkers, struct error *err);
/* Whether the folder's statement was signed with this key. attest_check holds the files to it. */
bool attest_is_by(const char *folder, EVP_PKEY *key);
