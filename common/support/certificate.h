/* Certificates for the HTTPS decoy, under an authority that exists for one batch of trials. */
#pragma once

#include <jansson.h>
#include <openssl/x509.h>

/* A new authority as {"key", "certificate"} in PEM. */
json_t *authority_make(void);
/* A certificate for a host name, which shares the authority's key. Null if it cannot be made. */
X509 *certificate_for(const char *name, EVP_PKEY *key, X509 *authority);
