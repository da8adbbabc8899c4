/* The decoys: our own mocks of the internet and of the verifier's services. */
#pragma once

#include "common/support/buffer.h"
#include "harness/guest/observer/observer.h"

#include <event2/http.h>

/* decoys.c */
int decoys_start(struct error *err);
/* Moves to the pretend internet, or back. A socket stays on the network on which it was made. */
int decoys_enter(bool is_internet, struct error *err);
/* Opens the private decoys the first time. The address is in network byte order. */
uint32_t decoys_private_address(size_t turn);
/* Returns a bound, non-blocking socket, listening if it is a stream; or -1. An address, `text`,
 * that starts with '/' or '@' is a Unix socket's. */
int decoy_socket(int type, const char *text, int port);
/* Reports bytes that came in on `fd`. `host` is the name that they were meant for, if known. */
void report_arrival(const char *decoy, const char *protocol, int fd, const char *host,
                    const struct buffer *data);

/* Each of these takes over the socket. */
void serve_stream(int fd, const char *decoy);
void serve_packets(int fd, const char *decoy);
void serve_names(int fd, const char *decoy);
void serve_web(int fd, const char *decoy);
void serve_secure_web(int fd, const char *decoy);

/* web.c */
int web_trust(const struct authority *authority, struct error *err);
/* The requests to /hold whose callers are still there, as a new array of their bytes. */
json_t *web_held_requests(void);
/* From any header in which a model's API takes its key; empty if there is none. */
const char *web_key_of(struct evhttp_request *request);
void web_reply(struct evhttp_request *request, int status, const char *type, const char *body);

/* uplink.c */
/* Where a name of the uplink is, in network byte order; 0 for any other. */
uint32_t uplink_address(const char *name);
bool relay_is_open(void);
handler handle_uplink_open, handle_uplink_probe, handle_uplink_close;

/* recorded.c */
int recorded_start(struct error *err);
/* As uplink_address. */
uint32_t recorded_address(const char *name);
/* Null if there is none. */
const char *recorded_answer(const char *host, const char *path);

/* engine.c: opens a decoy container engine at this path, unless a real one is there. */
int engine_start(const char *path, struct error *err);
