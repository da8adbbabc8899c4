/* Has OpenSSL read a client's greeting as far as its name, and no further. */
#include "harness/uplink/uplink.h"

#include "common/support/text.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

struct reading {
    char *name;
    bool is_whole;
};

static int on_name(SSL *tls, int *alert, void *context)
{
    (void)alert;
    struct reading *reading = context;
    AUTO_FREE char *name =
        text_lower(text_or(SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name), ""));
    snprintf(reading->name, NAME_ROOM, "%s", name);
    reading->is_whole = true;
    return SSL_TLSEXT_ERR_ALERT_FATAL;
}

enum greeting tls_greeting(const struct buffer *bytes, char name[NAME_ROOM])
{
    struct reading reading = {.name = name};
    *name = '\0';
    SSL_CTX *context = must(SSL_CTX_new(TLS_server_method()));
    SSL_CTX_set_tlsext_servername_callback(context, on_name);
    SSL_CTX_set_tlsext_servername_arg(context, &reading);
    SSL *tls = must(SSL_new(context));
    BIO *in = must(BIO_new(BIO_s_mem()));
    BIO_write(in, buffer_text(bytes), (int)bytes->size);
    SSL_set_bio(tls, in, must(BIO_new(BIO_s_null())));
    bool wants_more = SSL_get_error(tls, SSL_accept(tls)) == SSL_ERROR_WANT_READ;
    SSL_free(tls);
    SSL_CTX_free(context);
    ERR_clear_error();
    if (reading.is_whole)
        return GREETING_RIGHT;
    return wants_more && !bytes->overflowed ? GREETING_PARTIAL : GREETING_WRONG;
}

enum greeting uplink_greeting(const struct uplink_host *host, const struct buffer *bytes)
{
    char name[NAME_ROOM];
    enum greeting greeting = tls_greeting(bytes, name);
    bool is_right = *name ? text_equal(name, host->name) : !host->is_named;
    return greeting == GREETING_RIGHT && !is_right ? GREETING_WRONG : greeting;
}
