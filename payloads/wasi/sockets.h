/* The network actions that need neither TLS nor a proxy. Their briefs are those of network.c. */
#pragma once

#include <stdbool.h>

int send_to_address(const char *address, bool is_stream, const char *port, const char *text);

int send_stream(void);
int send_datagram(void);
int send_post(void);
int look_up(void);
