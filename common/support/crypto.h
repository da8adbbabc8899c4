/* Random tokens, digests and their encodings. Strings returned are the caller's to free. */
#pragma once

#include "common/support/buffer.h"

char *hex_encode(const void *bytes, size_t size);
char *base64_encode(const void *bytes, size_t size);
/* Appends the decoded bytes. False, with `out` untouched, if the text is not padded base64. */
bool base64_decode(const char *text, size_t length, struct buffer *out);

/* `size` bytes from OpenSSL's generator, in hexadecimal. Aborts if the generator fails. */
char *random_hex(size_t size);

char *sha256_hex(const void *bytes, size_t size);
/* Null, with errno set, if the file cannot be read. */
char *sha256_file(const char *path);
