/* Ed25519 keys in PEM files, and DSSE envelopes around in-toto statements. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

#include <openssl/types.h>

void key_free(EVP_PKEY **key);
#define AUTO_KEY __attribute__((cleanup(key_free)))

/* Writes a new private key to `path` and its public half to PATH.pub. Neither may exist. */
int key_generate(const char *path, struct error *err);
/* Null, with an input error, unless the file holds an Ed25519 key of that kind. */
EVP_PKEY *key_load(const char *path, bool private, struct error *err);
/* The SHA-256 of the public key in DER, for the caller to free. */
char *key_id(EVP_PKEY *key);

/* The public half in base64, for the caller to free, and back; null if the text is no key. */
char *key_encode(EVP_PKEY *key);
EVP_PKEY *key_decode(const char *text);

/* The text of an envelope around `statement`, for the caller to free. */
char *envelope_seal(const char *statement, EVP_PKEY *key);
/* Appends the statement to `out` whoever signed it, and says whether the envelope names this key,
 * which may be null. */
int envelope_peek(const struct buffer *envelope, EVP_PKEY *key, bool *names_key, struct buffer *out,
                  struct error *err);
/* Appends the statement to `out` if this key signed it and no byte of the envelope has changed. */
int envelope_open(const struct buffer *envelope, EVP_PKEY *key, struct buffer *out,
                  struct error *err);
