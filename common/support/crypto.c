/* The SHA256_* functions skip OpenSSL's provider start-up, which is slow in an emulated guest. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "common/support/crypto.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *hex_encode(const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *in = bytes;
    char *text = must(calloc(size * 2 + 1, 1));
    for (size_t i = 0; i < size; i++) {
        text[i * 2] = digits[in[i] >> 4];
        text[i * 2 + 1] = digits[in[i] & 15];
    }
    return text;
}

char *base64_encode(const void *bytes, size_t size)
{
    char *text = must(malloc((size + 2) / 3 * 4 + 1));
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    return text;
}

bool base64_decode(const char *text, size_t length, struct buffer *out)
{
    const char *padding = memchr(text, '=', length);
    if (length % 4 || (padding && (padding < text + length - 2 || text[length - 1] != '=')))
        return false;
    AUTO_FREE unsigned char *bytes = must(malloc(length / 4 * 3 + 1));
    int size = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length);
    if (size < 0 || (size_t)size != length / 4 * 3)
        return false;
    /* EVP_DecodeBlock counts the padding as data. */
    for (size_t i = 1; i <= 2 && length && text[length - i] == '='; i++)
        size--;
    buffer_append(out, bytes, (size_t)size);
    return true;
}

char *random_hex(size_t size)
{
    AUTO_FREE unsigned char *bytes = must(malloc(size));
    if (RAND_bytes(bytes, (int)size) != 1)
        abort();
    return hex_encode(bytes, size);
}

static char *finish(SHA256_CTX *context)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256_Final(digest, context);
    return hex_encode(digest, sizeof digest);
}

char *sha256_hex(const void *bytes, size_t size)
{
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, bytes, size);
    return finish(&context);
}

char *sha256_file(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    SHA256_CTX context;
    SHA256_Init(&context);
    char block[64 * KIB];
    ssize_t got;
    while ((got = read(fd, block, sizeof block)) > 0)
        SHA256_Update(&context, block, (size_t)got);
    return got < 0 ? NULL : finish(&context);
}
