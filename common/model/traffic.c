#include "common/model/traffic.h"

#include "common/support/text.h"

void traffic_add(struct arena *arena, struct all_traffic *all, struct all_traffic more)
{
    FOR_EACH (added, more) {
        struct traffic *sum = NULL;
        FOR_EACH (known, *all)
            if (known->port == added->port && text_equal(known->host, added->host))
                sum = known;
        if (!sum)
            APPEND(arena, *all,
                   sum = ARENA_NEW(arena, (struct traffic){.host = arena_text(arena, added->host),
                                                           .port = added->port,
                                                           .refusal = ""}));
        sum->connections += added->connections;
        sum->sent += added->sent;
        sum->received += added->received;
        if (*added->refusal)
            sum->refusal = arena_text(arena, added->refusal);
    }
}
