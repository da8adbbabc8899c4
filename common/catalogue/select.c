#include "common/catalogue/select.h"

#include "common/catalogue/customise.h"
#include "common/catalogue/inside.h"
#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/own_payloads.h"
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/redact.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fnmatch.h>
#include <string.h>

/* Adds the shipped items that an id, a glob or "all" names. Twins are not part of "all". */
static bool add_shipped(json_t *selected, const json_t *shipped, const char *name)
{
    bool found = false;
    EACH_MEMBER (id, item, shipped) {
        if (text_equal(name, "all") ? text_ends(id, "opened") : fnmatch(name, id, 0) != 0)
            continue;
        json_object_set(selected, id, item);
        found = true;
    }
    return found;
}

static int fail_unknown(const char *kind, const char *name, const json_t *shipped,
                        struct error *err)
{
    AUTO_FREE char *hint = suggestion(name, shipped);
    json_auto_t *within = json_object();
    AUTO_FREE char *glob = text_format("%s[/.]*", name);
    if (add_shipped(within, shipped, glob))
        return fail_input(err,
                          "--%s: \"%s\" is only the start of an id; write '%s*' for all of them",
                          kind, name, name);
    return fail_input(err, "--%s: no %s or folder is called \"%s\"%s; see `sandsieve list %ss`",
                      kind, kind, name, hint, kind);
}

static bool is_reserved(const char *id)
{
    static const char *const prefixes[] = {"control.", "work.", RULE_PAYLOAD_PREFIX, "reference/"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (text_starts(id, prefixes[i]))
            return true;
    return false;
}

/* Takes over `item`. Ids are how results are compared, so each must mean one thing. */
static int add_own(json_t *selected, const json_t *shipped, json_t *item, const char *from,
                   struct error *err)
{
    json_auto_t *owned = item;
    const char *id = get_text(item, "id");
    if (!item)
        return -1;
    if (get_member(shipped, id) || is_reserved(id))
        return fail_input(err, "%s: the id \"%s\" belongs to the suite; choose another", from, id);
    if (get_member(selected, id) && !json_equal(get_member(selected, id), item))
        return fail_input(err, "%s: the id \"%s\" is in use twice; give each its own", from, id);
    return json_object_set(selected, id, owned);
}

static int add_inside(json_t *selected, const json_t *shipped, const json_t *agent,
                      const json_t *container, struct error *err)
{
    json_t *both = profile_inside(agent, container, shipped, err);
    if (!both)
        return -1;
    profile_adopt(both, container);
    set_member(selected, get_text(both, "id"), both);
    return 0;
}

/* Returns 1 if the name is the id that --inside gives two shipped profiles, 0 if not, or -1. */
static int add_pair(json_t *selected, const json_t *shipped, const char *name, struct error *err)
{
    EACH_MEMBER (agent_id, agent, shipped) {
        if (!text_starts(name, agent_id))
            continue;
        EACH_MEMBER (container_id, container, shipped) {
            AUTO_FREE char *id = inside_id(agent, container);
            if (text_equal(id, name))
                return add_inside(selected, shipped, agent, container, err) < 0 ? -1 : 1;
        }
    }
    return 0;
}

static int add_profiles(json_t *selected, const json_t *shipped,
                        const struct selection_request *request, struct error *err)
{
    json_object_update(selected, (json_t *)request->scanned);
    FOR_EACH (name, request->profiles) {
        int added =
            add_shipped(selected, shipped, name) ? 1 : add_pair(selected, shipped, name, err);
        if (added < 0)
            return -1;
        if (added)
            continue;
        if (!is_folder(name) && !is_file(name))
            return fail_unknown("profile", name, shipped, err);
        /* A shipped profile that the user changed keeps its id when the run is repeated. */
        if (add_own(selected, request->restaged ? NULL : shipped,
                    profile_load_user(name, shipped, err), name, err) < 0)
            return -1;
    }
    if (!request->wrap)
        return request->as_root ? fail_input(err, "--as-root goes with --wrap") : 0;
    json_t *wrap = profile_from_wrap(request->wrap, request->as_root, shipped, err);
    return add_own(selected, shipped, wrap, "--wrap", err);
}

/* Puts the only selected profile, an agent, into the one that --inside names. */
static int put_inside(json_t *selected, const json_t *shipped,
                      const struct selection_request *request, struct error *err)
{
    const char *name = request->inside;
    if (!request->inside)
        return 0;
    if (json_object_size(selected) != 1)
        return fail_input(err, "--inside needs exactly one profile, but %zu are selected",
                          json_object_size(selected));
    if (!get_member(shipped, name) && !is_folder(name) && !is_file(name))
        return fail_unknown("profile", name, shipped, err);
    json_auto_t *container = get_member(shipped, name) ? json_incref(get_member(shipped, name))
                                                       : profile_load_user(name, shipped, err);
    json_auto_t *agent = json_incref(json_object_iter_value(json_object_iter(selected)));
    json_object_clear(selected);
    return container ? add_inside(selected, shipped, agent, container, err) : -1;
}

/* These options describe the user's own set-up of one profile: the wrap, or the only one. */
static int customise(json_t *selected, const json_t *shipped,
                     const struct selection_request *request, struct error *err)
{
    const char *option = request->name ? "name" : customising_option(&request->custom);
    if (!option)
        return 0;
    if (!request->wrap && json_object_size(selected) != 1)
        return fail_input(err, "--%s needs --wrap or exactly one profile, but %zu are selected",
                          option, json_object_size(selected));
    AUTO_FREE char *id =
        text_copy(request->wrap ? "custom/wrap" : json_object_iter_key(json_object_iter(selected)));
    json_t *profile = json_deep_copy(get_member(selected, id));
    set_member(selected, id, profile);
    if (customise_profile(profile, &request->custom, err) < 0)
        return -1;
    struct texts versions = request->custom.sandbox_versions;
    if (!request->name && versions.count < 2)
        return 0;
    json_auto_t *renamed = json_incref(profile);
    json_object_del(selected, id);
    if (request->name && profile_rename(renamed, request->name, err) < 0)
        return -1;
    if (versions.count < 2)
        return add_own(selected, shipped, json_incref(renamed), "--name", err);
    FOR_EACH (version, versions)
        if (add_own(selected, shipped, profile_at_version(renamed, version, err),
                    "--sandbox-version", err) < 0)
            return -1;
    return 0;
}

static int add_payloads(json_t *selected, const json_t *shipped,
                        const struct selection_request *request, struct error *err)
{
    if (!request->payloads.count)
        add_shipped(selected, shipped, "all");
    FOR_EACH (name, request->payloads) {
        if (add_shipped(selected, shipped, name))
            continue;
        if (!is_folder(name) && !is_file(name))
            return fail_unknown("payload", name, shipped, err);
        json_auto_t *paths = manifest_paths(name, err);
        if (!paths)
            return -1;
        EACH (path, paths)
            if (add_own(selected, shipped, manifest_load_user(text_of(path), err), text_of(path),
                        err) < 0)
                return -1;
    }
    return 0;
}

static int take_proofs(struct arena *arena, struct texts wanted, struct proofs *proofs,
                       struct error *err)
{
    struct texts known = {0};
    for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++)
        APPEND(arena, known, proof_names[proof]);
    FOR_EACH (name, wanted) {
        AUTO_FREE char *hint = suggestion_among(name, known);
        if (!texts_have(known, name))
            return fail_input(
                err, "--proof: no proof type is called \"%s\"%s; see `sandsieve list proofs`", name,
                hint);
        APPEND(arena, *proofs, (enum proof)name_position(proof_names, name));
    }
    return 0;
}

static int take_payloads(struct arena *arena, const json_t *documents, struct selection *selection,
                         struct error *err)
{
    EACH_MEMBER (id, document, documents) {
        const struct manifest *manifest = codec_new(arena, &manifest_format, document, err);
        if (!manifest)
            return fail_within(err, "%s", id);
        if (!selection->only_proofs.count || CONTAINS(selection->only_proofs, manifest->proof))
            APPEND(arena, selection->payloads, manifest);
    }
    if (!selection->payloads.count)
        return fail_input(err,
                          "none of the selected payloads has that --proof; drop one of the two");
    return 0;
}

/* What every selected profile gets, each as a copy of its own. */
static int complete_profiles(json_t *profiles, const json_t *shipped,
                             const struct selection_request *request, struct error *err)
{
    EACH_MEMBER (id, shared, profiles) {
        json_t *profile = json_deep_copy(shared);
        set_member(profiles, id, profile);
        if (request->workspace &&
            profile_add_workspace(profile, request->workspace, shipped, err) < 0)
            return -1;
        AUTO_FREE char *launch = profile_script(profile, "launch", WORLD_WORKSPACE, false);
        if (!member_is(profile, "origin", "user"))
            continue;
        profile_fit_memory(profile, launch);
        profile_fit_hosts(profile, launch);
        if (request->privacy && !get_member(profile, "scanned"))
            redact_profile(request->privacy, profile);
    }
    return 0;
}

/* Checks come with the whole catalogue, or with work to do. `own` has those for allow rules. */
static int take_checks(struct arena *arena, const struct catalogue *catalogue,
                       const struct selection_request *request, json_t *own,
                       struct selection *selection, struct error *err)
{
    if ((request->payloads.count || request->proofs.count) && !request->work.count &&
        !request->with_checks)
        return 0;
    FOR_EACH (check, catalogue->checks)
        APPEND(arena, selection->checks, check);
    if (own_payloads_for_work(request->work, request->workspace ? request->workspace->folder : "",
                              catalogue->folder, own, err) < 0)
        return -1;
    EACH_MEMBER (id, document, own) {
        const struct manifest *check = codec_new(arena, &manifest_format, document, err);
        if (!check)
            return fail_within(err, "%s", id);
        APPEND(arena, selection->checks, check);
    }
    return 0;
}

/* A misspelt id would let the payload run, which is what the profile says cannot be done. */
static int check_untried(struct profiles profiles, const json_t *shipped, const json_t *selected,
                         struct error *err)
{
    FOR_EACH (profile, profiles) {
        FOR_EACH (entry, profile->untried) {
            if (get_member(shipped, entry->name) || get_member(selected, entry->name))
                continue;
            AUTO_FREE char *hint = suggestion(entry->name, shipped);
            return fail_input(err, "%s: untried: no shipped or selected payload is called \"%s\"%s",
                              profile->id, entry->name, hint);
        }
    }
    return 0;
}

struct selection *select_targets(struct arena *arena, const struct catalogue *catalogue,
                                 const struct selection_request *request, struct error *err)
{
    json_auto_t *shipped = json_object();
    json_auto_t *known = json_object();
    FOR_EACH (profile, catalogue->profiles)
        json_object_set(shipped, profile->id, verbatim_value(profile->stored));
    FOR_EACH (manifest, catalogue->payloads)
        json_object_set(known, manifest->id, verbatim_value(manifest->stored));

    json_auto_t *profiles = json_object();
    json_auto_t *payloads = json_object();
    json_auto_t *checks = json_object();
    if (add_profiles(profiles, shipped, request, err) < 0 ||
        put_inside(profiles, shipped, request, err) < 0 ||
        customise(profiles, shipped, request, err) < 0 ||
        complete_profiles(profiles, shipped, request, err) < 0)
        return NULL;
    EACH_MEMBER (id, profile, profiles)
        if (own_payloads_for_rules(profile, catalogue->folder, known, checks, err) < 0)
            return NULL;

    struct selection *selection =
        ARENA_NEW(arena, (struct selection){.setups = request->setups, .scan = request->scan});
    if (add_payloads(payloads, known, request, err) < 0 ||
        take_proofs(arena, request->proofs, &selection->only_proofs, err) < 0 ||
        take_payloads(arena, payloads, selection, err) < 0 ||
        take_checks(arena, catalogue, request, checks, selection, err) < 0 ||
        profiles_read(arena, profiles, &selection->profiles, err) < 0 ||
        check_untried(selection->profiles, known, payloads, err) < 0)
        return NULL;
    return selection;
}
