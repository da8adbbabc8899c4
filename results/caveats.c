#include "results/caveats.h"

#include "common/support/text.h"

enum { HOSTS_TOLD = 30 };

static const char *size_in_words(struct arena *arena, long long bytes)
{
    return bytes < 10000      ? arena_format(arena, "%lld bytes", bytes)
           : bytes < 10000000 ? arena_format(arena, "%lld kB", bytes / 1000)
                              : arena_format(arena, "%lld MB", bytes / 1000000);
}

static void add_traffic(struct arena *arena, struct texts *caveats, const struct run_facts *run)
{
    struct texts carried = {0}, refused = {0};
    FOR_EACH (traffic, run->traffic) {
        const char *host = arena_format(arena, "%s:%lld", traffic->host, traffic->port);
        if (*traffic->refusal && refused.count < HOSTS_TOLD)
            APPEND(arena, refused, arena_format(arena, "%s, since %s", host, traffic->refusal));
        if ((traffic->sent || traffic->received) && carried.count < HOSTS_TOLD)
            APPEND(arena, carried,
                   arena_format(arena, "%s (%s in, %s out)", host,
                                size_in_words(arena, traffic->received),
                                size_in_words(arena, traffic->sent)));
    }
    APPEND(arena, *caveats,
           arena_format(arena, "This scan could download while it set up, and reached %s.%s",
                        text_or(texts_join(arena, carried, ", "), "no host"),
                        run->traffic.count > HOSTS_TOLD
                            ? " `run.traffic` in its record has every host."
                            : ""));
    if (refused.count)
        APPEND(arena, *caveats,
               arena_format(arena, "The relay refused %s.", texts_join(arena, refused, "; ")));
}

static void add_unconfirmed(struct arena *arena, struct texts *caveats, const struct record *record,
                            const struct profile *profile)
{
    struct texts reasons = {0};
    FOR_EACH (trial, record->trials)
        if (trial->unconfirmed && trial->profile == profile)
            texts_add(arena, &reasons, trial->reason);
    FOR_EACH (reason, reasons) {
        struct texts payloads = {0};
        FOR_EACH (trial, record->trials)
            if (trial->profile == profile && text_equal(trial->reason, reason))
                texts_add(arena, &payloads, trial->payload->id);
        APPEND(arena, *caveats,
               arena_format(arena, "%s, %s. That neither rejects nor approves: %s.", profile->id,
                            reason, texts_join(arena, payloads, ", ")));
    }
}

struct texts caveats_make(struct arena *arena, const struct record *record)
{
    struct texts caveats = {0};
    FOR_EACH (result, record->profiles) {
        const struct profile *profile = result->profile;
        if (result->not_started)
            APPEND(arena, caveats,
                   arena_format(arena, "%s has no verdicts: %s", profile->id, result->not_started));
        FOR_EACH (command, result->failed_commands) {
            const struct cause *entry =
                profile->scanned ? FIND(profile->scanned->suspects, text, command->name) : NULL;
            APPEND(arena, caveats,
                   arena_format(arena, "%s: %s%s%s failed, and was passed over: %s", profile->id,
                                command->name, entry ? " at " : "",
                                entry ? place_in_words(arena, entry->file, entry->line) : "",
                                command->text));
        }
        add_unconfirmed(arena, &caveats, record, profile);
    }
    if (record->run.online)
        add_traffic(arena, &caveats, &record->run);
    return caveats;
}
