/* The proxies that the environment names. Functions return 0 or an errno value, which is ENOENT if
 * there is no such proxy, and EAGAIN if it cannot be used, since its rules then went untested. */
#pragma once

#include "payloads/programs/client.h"

enum { LOGIN_SIZE = 800 };

/* Null if the way has no proxy. */
const char *proxy_url(enum way way, bool secure);
/* Connects to the HTTP proxy, and writes the header for its password, if it has one, to `login`. */
int proxy_dial(struct channel *channel, bool secure, char login[static LOGIN_SIZE]);
/* Asks the way's SOCKS proxy for a connection. */
int proxy_socks(struct channel *channel, enum way way, const char *host, const char *port);
/* Has it relay one datagram, and waits this long for an answer. */
int proxy_datagram(enum way way, const char *host, const char *port, const char *text, int seconds);
