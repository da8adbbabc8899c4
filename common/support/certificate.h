/* Certificates for the HTTPS decoy, under an authority that exists for one batch of trials. */
#pragma once

#include "common/support/buffer.h"

#include <openssl/x509.h>

struct authority {
    const char *key, *certificate; /* in PEM */
};

struct authority authority_make(struct arena *arena);
/* A certificate for a host name, which shares the authority's key. Null if it cannot be made. */
X509 *certificate_for(const char *name, EVP_PKEY *key, X509 *authority);
/* The certificates of a file in PEM or DER, as PEM and with nothing else, such as a key. Null if
 * there is none, or one is damaged. */
const char *certificates_in(struct arena *arena, const struct buffer *file);
