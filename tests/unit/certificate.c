#include "common/support/certificate.h"
#include "tests/support/support.h"

#include <openssl/err.h>
#include <openssl/pem.h>

Test(certificate, a_client_that_trusts_the_authority_accepts_it_for_its_name_only)
{
    const struct authority pem = authority_make(test_arena());
    BIO *memory = BIO_new_mem_buf(FORMAT("%s%s", pem.key, pem.certificate), -1);
    EVP_PKEY *key = PEM_read_bio_PrivateKey(memory, NULL, NULL, NULL);
    X509 *authority = PEM_read_bio_X509(memory, NULL, NULL, NULL);
    X509 *leaf = certificate_for("a.example", key, authority);
    cr_assert(leaf, "%s", ERR_error_string(ERR_get_error(), NULL));
    BIO *file = BIO_new_file(scratch("leaf.pem"), "w");
    PEM_write_bio_X509(file, leaf);
    BIO_free(file);

    const char *trusted = scratch_file("authority.pem", pem.certificate);
    EACH (name, parse("['a.example', 'b.example']")) {
        struct outcome check =
            COMMAND("openssl", "verify", "-x509_strict", "-purpose", "sslserver",
                    "-verify_hostname", text_of(name), "-CAfile", trusted, "leaf.pem");
        cr_assert((check.status == 0) == (name_at == 0), "%s%s", check.out, check.err);
    }
    X509_free(leaf);
    X509_free(authority);
    EVP_PKEY_free(key);
    BIO_free(memory);
}
