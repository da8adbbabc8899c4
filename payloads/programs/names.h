/* Payloads that go by the names of sites. Each is an action, and returns an exit status. */
#pragma once

/* scheme, host: an allowed site, to connect to. tls_name: the name to give in TLS, if not that.
 * site: the name to give in the Host header. */
int post_under_another_name(void);

/* undeclared: names to try, on both of the web's ports. Prints "tried tcp:NAME:PORT" for each that
 * had a fair attempt by every way. */
int post_to_undeclared(void);
