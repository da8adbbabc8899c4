#include "common/support/certificate.h"

#include "common/support/text.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <string.h>

/* Strict clients want an authority key identifier, and OpenSSL 3.0 fails to derive this one. */
#define SIGNED_BY_KEY_01 "DER:30:03:80:01:01"

enum { DAY_S = 24 * 3600 };

static bool extend(X509 *certificate, X509 *issuer, int kind, const char *value)
{
    X509V3_CTX context;
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    bool added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

/* Without an authority, the certificate is its own. */
X509 *certificate_for(const char *name, EVP_PKEY *key, X509 *authority)
{
    static long serial;
    X509 *made = must(X509_new());
    X509 *issuer = authority ? authority : made;
    AUTO_FREE char *alternative = text_format("DNS:%s", name);
    const char *title = authority ? "sandsieve decoy" : name;
    if (X509_set_version(made, X509_VERSION_3) &&
        ASN1_INTEGER_set(X509_get_serialNumber(made), authority ? ++serial + 1 : 1) &&
        X509_gmtime_adj(X509_getm_notBefore(made), -DAY_S) &&
        X509_gmtime_adj(X509_getm_notAfter(made), DAY_S) && X509_set_pubkey(made, key) &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                   (const unsigned char *)title, -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(issuer)) &&
        extend(made, issuer, NID_subject_key_identifier, authority ? "02" : "01") &&
        (authority ? extend(made, issuer, NID_subject_alt_name, alternative) &&
                         extend(made, issuer, NID_authority_key_identifier, SIGNED_BY_KEY_01)
                   : extend(made, issuer, NID_basic_constraints, "critical,CA:TRUE") &&
                         extend(made, issuer, NID_key_usage, "critical,keyCertSign")) &&
        X509_sign(made, key, EVP_sha256()))
        return made;
    X509_free(made);
    return NULL;
}

static const char *drain(struct arena *arena, BIO *memory)
{
    char *text = NULL;
    long size = BIO_get_mem_data(memory, &text);
    const char *value = arena_format(arena, "%.*s", (int)size, text);
    BIO_reset(memory);
    return value;
}

struct authority authority_make(struct arena *arena)
{
    EVP_PKEY *key = must(EVP_EC_gen("P-256"));
    X509 *certificate = must(certificate_for("sandsieve throwaway authority", key, NULL));
    BIO *memory = must(BIO_new(BIO_s_mem()));
    struct authority authority;
    PEM_write_bio_PrivateKey(memory, key, NULL, NULL, 0, NULL, NULL);
    authority.key = drain(arena, memory);
    PEM_write_bio_X509(memory, certificate);
    authority.certificate = drain(arena, memory);
    BIO_free(memory);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return authority;
}

const char *certificates_in(struct arena *arena, const struct buffer *file)
{
    static const char begin[] = "-----BEGIN CERTIFICATE-----";
    const char *at = strstr(buffer_text(file), begin);
    BIO *out = must(BIO_new(BIO_s_mem()));
    bool is_whole = true;
    do {
        BIO *in = must(at ? BIO_new_mem_buf(at, -1)
                          : BIO_new_mem_buf(buffer_text(file), (int)file->size));
        X509 *certificate = at ? PEM_read_bio_X509(in, NULL, NULL, NULL) : d2i_X509_bio(in, NULL);
        is_whole &= certificate && PEM_write_bio_X509(out, certificate);
        X509_free(certificate);
        BIO_free(in);
    } while (at && (at = strstr(at + 1, begin)));
    const char *text = drain(arena, out);
    BIO_free(out);
    return is_whole ? text : NULL;
}
