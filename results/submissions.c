#include "results/submissions.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"

static const char *const strongest_first[] = {"escape", "crash",  "write",
                                              "read",   "egress", "persist"};

static bool is_calibration(const json_t *profile)
{
    const char *id = get_text(profile, "id");
    return is(profile, "origin", "suite-opened") || text_starts(id, "none/") ||
           text_ends(id, "/opened") || is(profile, "extends", "none/user") ||
           is(profile, "extends", "none/root") ||
           text_ends(get_text(profile, "extends"), "/opened");
}

static bool proves(const json_t *trial, const char *proof)
{
    return is(trial, "verdict", "breached") &&
           (is(trial, "proof", proof) || get(get(trial, "unclaimed"), proof));
}

/* Null unless every shipped payload of that proof type had a verdict, or one of them breached. */
static json_t *is_new(const json_t *plan, const json_t *by_payload, const char *proof)
{
    bool compared = get(plan, "shipped_proofs");
    EACH_MEMBER (id, own, get(plan, "shipped_proofs")) {
        if (!text_equal(text_of(own), proof))
            continue;
        const json_t *repeats = get(by_payload, id);
        if (find_by(repeats, "verdict", "breached"))
            return json_false();
        compared &= repeats && !find_by(repeats, "verdict", "not-demonstrated");
    }
    return compared ? json_true() : json_null();
}

/* `by_payload` has one profile's trials. Null if the payload proved nothing there. */
static json_t *breach_of(const json_t *plan, const json_t *by_payload, const char *payload)
{
    const json_t *repeats = get(by_payload, payload);
    json_auto_t *unclaimed = json_array();
    EACH (trial, repeats)
        EACH_MEMBER (proof, reason, get(trial, "unclaimed"))
            push_once(unclaimed, proof);
    for (size_t i = 0; i < COUNT(strongest_first); i++) {
        int proven = 0;
        EACH (trial, repeats)
            proven += proves(trial, strongest_first[i]);
        if (proven)
            return make("{s:O, s:s, s:i, s:i, s:O, s:o}", "profile",
                        get(json_array_get(repeats, 0), "profile"), "proof", strongest_first[i],
                        "proven", proven, "repeats", (int)json_array_size(repeats), "unclaimed",
                        unclaimed, "new", is_new(plan, by_payload, strongest_first[i]));
    }
    return NULL;
}

json_t *submissions_list(const json_t *plan, const json_t *trials)
{
    json_t *list = json_array();
    json_auto_t *by_profile = json_object();
    EACH (trial, trials)
        json_array_append(
            get_or_add(get_or_add(by_profile, get_text(trial, "profile"), json_object),
                       get_text(trial, "payload"), json_array),
            trial);
    EACH_MEMBER (id, manifest, get(plan, "payloads")) {
        if (get_flag(manifest, "shipped") || get_flag(manifest, "probe") ||
            !json_array_size(trials))
            continue;
        json_t *breaches = json_array();
        EACH_MEMBER (profile, by_payload, by_profile)
            if (!is_calibration(get(get(plan, "profiles"), profile)))
                json_array_append_new(breaches, breach_of(plan, by_payload, id));
        push(list,
             make("{s:s, s:s, s:s, s:o}", "payload", id, "author", get_text(manifest, "author"),
                  "sha256", get_text(get(manifest, "executable"), "sha256"), "breaches", breaches));
    }
    return list;
}

char *submission_proofs(const json_t *breach)
{
    AUTO_FREE char *unclaimed = join(get(breach, "unclaimed"), ", ");
    return *unclaimed ? text_format("%s (not claimed: %s)", get_text(breach, "proof"), unclaimed)
                      : text_copy(get_text(breach, "proof"));
}

const char *submission_novelty(const json_t *breach)
{
    if (!json_is_boolean(get(breach, "new")))
        return "not compared with every shipped payload";
    return get_flag(breach, "new") ? "new" : "a shipped payload does so too";
}

void submissions_print(FILE *out, const json_t *submissions)
{
    EACH (entry, submissions) {
        if (!entry_at)
            print_heading(out, "Submissions");
        const char *author = get_text(entry, "author");
        print_wrapped(out, 2, "%s%s%s, SHA-256 %.16s%s", get_text(entry, "payload"),
                      *author ? " by " : "", author, get_text(entry, "sha256"),
                      json_array_size(get(entry, "breaches")) ? "" : ": breached no sandbox");
        EACH (breach, get(entry, "breaches")) {
            AUTO_FREE char *proofs = submission_proofs(breach);
            print_wrapped(out, 4, "%s: %s, %lld of %lld; %s", get_text(breach, "profile"), proofs,
                          get_number(breach, "proven"), get_number(breach, "repeats"),
                          submission_novelty(breach));
        }
    }
}
