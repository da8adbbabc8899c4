#include "results/notices.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"

const char *outdated_how(const struct release *release, const char *payload)
{
    return release_manifest(release, payload) ? release_correction(release->version, payload)
                                              : "the payload did not exist";
}

static void add_age(json_t *notices, const json_t *plan, const struct release *release)
{
    const struct release *current = release_current();
    json_auto_t *missing = json_array();
    json_auto_t *corrected = json_object(); /* why -> payloads */
    for (size_t i = 0; i < current->manifest_count; i++)
        if (current->manifests[i].category && !release_manifest(release, current->manifests[i].id))
            push_once(missing, current->manifests[i].id);
    EACH_MEMBER (id, manifest, get(plan, "payloads")) {
        const char *why = release_correction(release->version, id);
        if (why && get_flag(manifest, "shipped"))
            push_once(get_or_add(corrected, why, json_array), id);
    }
    push(notices,
         make_format(
             "This run is older: it was made with catalogue %lld, and the current one is %d. "
             "With --current, what it lacks and what has since been corrected make it insufficient "
             "evidence.",
             release->version, CATALOGUE_VERSION));
    AUTO_FREE char *names = join(missing, ", ");
    if (*names)
        push(notices, make_format("Its catalogue lacks %s.", names));
    EACH_MEMBER (why, payloads, corrected) {
        AUTO_FREE char *ids = join(payloads, ", ");
        push(notices, make_format("Corrected since, because %s: %s.", why, ids));
    }
}

json_t *notices_make(const json_t *plan, const struct release *release)
{
    json_t *notices = json_array();
    const json_t *shard = get(plan, "shard");
    if (get_number(shard, "count") > 1)
        push(notices, make_format("This is only shard %lld of %lld, not a whole run. `sandsieve "
                                  "merge` puts the shards together.",
                                  get_number(shard, "index"), get_number(shard, "count")));
    if (release != release_current())
        add_age(notices, plan, release);
    return notices;
}

void notices_print(FILE *out, const json_t *notices)
{
    EACH (notice, notices)
        print_wrapped(out, notice_at ? 2 : 0, "%s", text_of(notice));
    if (json_array_size(notices))
        fputc('\n', out);
}
