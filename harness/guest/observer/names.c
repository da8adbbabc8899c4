/* The DNS decoy, which answers any name. */
#include "harness/guest/observer/decoys.h"

#include "common/support/text.h"
#include "harness/guest/observer/answers.h"

#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <stdlib.h>

struct server {
    int fd;
    const char *decoy;
};

static void on_query(struct evdns_server_request *request, void *context)
{
    const struct server *server = context;
    for (int i = 0; i < request->nquestions; i++) {
        const struct evdns_server_question *question = request->questions[i];
        AUTO_BUFFER struct buffer name = {.limit = 256};
        uint32_t address = answer_name(question->name, uplink_address, &name);
        report_arrival(server->decoy, "dns", server->fd, buffer_text(&name), &name);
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
