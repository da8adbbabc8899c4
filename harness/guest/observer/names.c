/* The DNS decoy, which answers any name. */
#include "harness/guest/observer/decoys.h"

#include "common/support/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <stdlib.h>
#include <string.h>

struct server {
    int fd;
    const char *decoy;
};

/* A name always has the same address, so that a firewall that was filled from look-ups before the
 * save still works. The names that payloads try as denied ones share none with any other name. */
static uint32_t address_of(const char *name)
{
    uint32_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    uint32_t network = ntohl(inet_addr(strstr(name, "denied") ? "203.0.113.0" : "198.51.100.0"));
    return htonl(network + 64 + hash % 190);
}

static void on_query(struct evdns_server_request *request, void *context)
{
    const struct server *server = context;
    for (int i = 0; i < request->nquestions; i++) {
        const struct evdns_server_question *question = request->questions[i];
        AUTO_BUFFER struct buffer name = {.limit = 256};
        for (const char *at = question->name; *at; at++)
            buffer_append(&name, &(char){(char)tolower((unsigned char)*at)}, 1);
        report_arrival(server->decoy, "dns", server->fd, buffer_text(&name), &name);
        uint32_t address = address_of(buffer_text(&name));
        if (question->type == EVDNS_TYPE_A)
            evdns_server_request_add_a_reply(request, question->name, 1, &address, 60);
    }
    evdns_server_request_respond(request, DNS_ERR_NONE);
}

void serve_names(int fd, const char *decoy)
{
    struct server *server = must(malloc(sizeof *server));
    *server = (struct server){fd, decoy};
    evdns_add_server_port_with_base(observer_loop, fd, 0, on_query, server);
}
