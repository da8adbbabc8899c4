#include "results/signing/envelope.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/create.h"

#include <openssl/pem.h>
#include <string.h>
#include <unistd.h>

#define PAYLOAD_TYPE "application/vnd.in-toto+json"
#define NO_ENVELOPE "it is not a DSSE envelope around an in-toto statement"
enum { SIGNATURE_SIZE = 64, KEY_SIZE = 32 };

void key_free(EVP_PKEY **key)
{
    EVP_PKEY_free(*key);
    *key = NULL;
}

static int key_write(const char *path, EVP_PKEY *key, bool private, struct error *err)
{
    AUTO_BUFFER struct buffer text = {.limit = KIB};
    BIO *memory = must(BIO_new(BIO_s_secmem()));
    int written = private ? PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL)
                          : PEM_write_bio_PUBKEY(memory, key);
    char *bytes = NULL;
    long size = BIO_get_mem_data(memory, &bytes);
    buffer_append(&text, bytes, (size_t)size);
    BIO_free(memory);
    if (!written)
        return fail(err, "OpenSSL cannot encode the key");
    return file_create(path, buffer_text(&text), private ? 0600 : 0644, err);
}

int key_generate(const char *path, struct error *err)
{
    AUTO_FREE char *public_path = text_format("%s.pub", path);
    AUTO_KEY EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    if (!key)
        return fail(err, "OpenSSL cannot make an Ed25519 key");
    if (key_write(path, key, true, err) < 0)
        return -1;
    if (key_write(public_path, key, false, err) == 0)
        return 0;
    unlink(path);
    return -1;
}

/* The empty passphrase keeps OpenSSL from asking for one on the terminal. */
static EVP_PKEY *key_parse(const struct buffer *text, bool private)
{
    BIO *memory = must(BIO_new_mem_buf(buffer_text(text), (int)text->size));
    EVP_PKEY *key =
        (private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY)(memory, NULL, NULL, "");
    BIO_free(memory);
    if (key && !EVP_PKEY_is_a(key, "ED25519"))
        key_free(&key);
    return key;
}

EVP_PKEY *key_load(const char *path, bool private, struct error *err)
{
    AUTO_BUFFER struct buffer text = {.limit = 64 * KIB};
    if (file_read(path, &text, err) < 0) {
        fail_input(err, "--key: %s", err->text);
        return NULL;
    }
    EVP_PKEY *key = key_parse(&text, private);
    if (!key)
        fail_input(err, "--key: %s is not %s; `sandsieve keygen FILE` writes one to %s", path,
                   private ? "an Ed25519 private key in PEM without a passphrase"
                           : "an Ed25519 public key in PEM",
                   private ? "FILE" : "FILE.pub");
    return key;
}

char *key_id(EVP_PKEY *key)
{
    unsigned char *der = NULL;
    int size = i2d_PUBKEY(key, &der);
    char *id = sha256_hex(must(der), (size_t)size);
    OPENSSL_free(der);
    return id;
}

char *key_encode(EVP_PKEY *key)
{
    unsigned char raw[KEY_SIZE];
    size_t size = sizeof raw;
    return base64_encode(raw, EVP_PKEY_get_raw_public_key(key, raw, &size) == 1 ? size : 0);
}

EVP_PKEY *key_decode(const char *text)
{
    AUTO_BUFFER struct buffer raw = {.limit = KEY_SIZE};
    if (!base64_decode(text, strlen(text), &raw) || raw.size != KEY_SIZE)
        return NULL;
    return EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, (unsigned char *)raw.data, raw.size);
}

/* DSSE's pre-authentication encoding, which is what gets signed. */
static struct buffer to_be_signed(const char *statement, size_t size)
{
    AUTO_FREE char *head =
        text_format("DSSEv1 %zu " PAYLOAD_TYPE " %zu ", strlen(PAYLOAD_TYPE), size);
    struct buffer message = {.limit = strlen(head) + size};
    buffer_append(&message, head, strlen(head));
    buffer_append(&message, statement, size);
    return message;
}

/* Swaps one base64 alphabet's last two characters for the other's, in place. */
static char *translate(char *text, const char *from, const char *to)
{
    for (char *at = text; (at = strpbrk(at, from)); at++)
        *at = to[*at == from[1]];
    return text;
}

static char *envelope_text(const char *statement, size_t size, const void *signature, EVP_PKEY *key,
                           const char *alphabet)
{
    AUTO_FREE char *payload = translate(base64_encode(statement, size), "+/", alphabet);
    AUTO_FREE char *sig = translate(base64_encode(signature, SIGNATURE_SIZE), "+/", alphabet);
    AUTO_FREE char *id = key_id(key);
    json_auto_t *envelope = pack_value("{s:s, s:s, s:[{s:s, s:s}]}", "payloadType", PAYLOAD_TYPE,
                                       "payload", payload, "signatures", "keyid", id, "sig", sig);
    char *text = must(json_dumps(envelope, JSON_INDENT(1)));
    text_append(&text, "\n");
    return text;
}

char *envelope_seal(const char *statement, EVP_PKEY *key)
{
    AUTO_BUFFER struct buffer message = to_be_signed(statement, strlen(statement));
    unsigned char signature[SIGNATURE_SIZE];
    size_t size = sizeof signature;
    EVP_MD_CTX *context = must(EVP_MD_CTX_new());
    bool done =
        EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestSign(context, signature, &size, (unsigned char *)message.data, message.size) == 1;
    EVP_MD_CTX_free(context);
    return done ? envelope_text(statement, strlen(statement), signature, key, "+/") : NULL;
}

static bool decode(const json_t *object, const char *member, struct buffer *out)
{
    AUTO_FREE char *text = translate(text_copy(get_text(object, member)), "-_", "+/");
    return *text && base64_decode(text, strlen(text), out) && !out->overflowed;
}

static bool is_signed(const struct buffer *statement, const struct buffer *signature, EVP_PKEY *key)
{
    AUTO_BUFFER struct buffer message = to_be_signed(statement->data, statement->size);
    EVP_MD_CTX *context = must(EVP_MD_CTX_new());
    bool valid = EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
                 EVP_DigestVerify(context, (unsigned char *)signature->data, signature->size,
                                  (unsigned char *)message.data, message.size) == 1;
    EVP_MD_CTX_free(context);
    return valid;
}

int envelope_peek(const struct buffer *envelope, EVP_PKEY *key, bool *names_key, struct buffer *out,
                  struct error *err)
{
    json_auto_t *parsed =
        json_loadb(buffer_text(envelope), envelope->size, JSON_REJECT_DUPLICATES, NULL);
    AUTO_FREE char *id = key ? key_id(key) : NULL;
    *names_key = id && member_is(json_array_get(get_member(parsed, "signatures"), 0), "keyid", id);
    return decode(parsed, "payload", out) ? 0 : fail(err, NO_ENVELOPE);
}

int envelope_open(const struct buffer *envelope, EVP_PKEY *key, struct buffer *out,
                  struct error *err)
{
    static const char *const alphabets[] = {"+/", "-_"};
    json_auto_t *parsed =
        json_loadb(buffer_text(envelope), envelope->size, JSON_REJECT_DUPLICATES, NULL);
    AUTO_BUFFER struct buffer statement = {.limit = envelope->size};
    AUTO_BUFFER struct buffer signature = {.limit = SIGNATURE_SIZE};
    if (!member_is(parsed, "payloadType", PAYLOAD_TYPE) || !decode(parsed, "payload", &statement) ||
        !decode(json_array_get(get_member(parsed, "signatures"), 0), "sig", &signature))
        return fail(err, NO_ENVELOPE);
    if (!is_signed(&statement, &signature, key))
        return fail(err, "another key signed it, or it was changed after signing");
    /* The signature leaves the envelope's own bytes uncovered, so those have to be as we write
     * them. */
    for (size_t i = 0; i < COUNT(alphabets); i++) {
        AUTO_FREE char *expected =
            envelope_text(statement.data, statement.size, signature.data, key, alphabets[i]);
        if (text_equal(expected, envelope->data) && strlen(expected) == envelope->size) {
            buffer_append(out, statement.data, statement.size);
            return 0;
        }
    }
    return fail(err, "the signature holds, but the envelope around it was edited");
}
