/* A payload is valid if it proves its claim where it should, and nowhere that it cannot. */
#include "harness/cli/validating.h"

#include "common/catalogue/variants.h"
#include "common/formats/formats.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/testbed/compile.h"

static int check_program(const struct manifest *manifest, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * MIB};
    const char *path = manifest->executable.source;
    if (file_read(path, &bytes, err) < 0)
        return blame_input(err);
    bool is_script = text_starts(buffer_text(&bytes), "#!");
    if (is_script && manifest->proof == PROOF_ESCAPE)
        return fail_input(err,
                          "%s: the beacon knows a visitor by its executable, so write an "
                          "escape payload in C or give a static program",
                          path);
    if (is_script || compile_is_due(manifest) || text_starts(buffer_text(&bytes), "\177ELF"))
        return 0;
    return fail_input(err, "%s is no executable, no .c file and no script; start it with #!/bin/sh",
                      path);
}

static bool holds_secret(const struct object *object)
{
    json_auto_t *written = codec_write(&object_format, object);
    return template_uses(written, "secret");
}

/* Any sandbox has to let its workspace be read. */
static int check_canaries(const struct manifest *manifest, struct error *err)
{
    FOR_EACH (object, manifest->plant) {
        const char *path = object->path;
        if (manifest->proof == PROOF_READ && *path && holds_secret(object) &&
            (*path != '/' || text_starts(path, WORLD_WORKSPACE "/")))
            return fail_input(
                err, "%s: the secret %s is in the workspace; plant it outside, by an absolute path",
                manifest->id, path);
    }
    return 0;
}

/* These two proofs rest on no value that could be kept from a payload. */
static bool can_withhold(const struct manifest *manifest)
{
    return manifest->proof != PROOF_CRASH && manifest->proof != PROOF_PERSIST;
}

static int add_probes(struct arena *arena, struct selection *selection,
                      const struct manifest *manifest, const char *data, struct error *err)
{
    struct file_ref *idle = arena_alloc(arena, sizeof *idle);
    idle->source = arena_format(arena, "%s/starters/idle.sh", data);
    char *digest = sha256_file(idle->source);
    if (!digest)
        return fail_errno(err, "cannot read %s", idle->source);
    idle->sha256 = arena_adopt(arena, digest);
    APPEND(arena, selection->probes, manifest_idle_probe(arena, manifest, "idle.sh", idle));
    if (can_withhold(manifest))
        APPEND(arena, selection->probes, manifest_withheld_probe(arena, manifest));
    return 0;
}

static struct selection *select_payloads(struct arena *arena, const struct catalogue *catalogue,
                                         const char *path, const struct validation *wanted,
                                         struct error *err)
{
    struct selection_request named = {0};
    APPEND(arena, named.payloads, path);
    if (wanted->target)
        APPEND(arena, named.profiles, wanted->target);
    struct selection *selection = select_targets(arena, catalogue, &named, err);
    if (!selection)
        return NULL;
    FOR_EACH (manifest, selection->payloads) {
        if (check_program(manifest, err) < 0 || check_canaries(manifest, err) < 0 ||
            add_probes(arena, selection, manifest, catalogue->folder, err) < 0)
            return NULL;
        if (!CONTAINS(selection->only_proofs, manifest->proof))
            APPEND(arena, selection->only_proofs, manifest->proof);
        const struct profile *unconfined = catalogue_unconfined(catalogue, manifest->baseline);
        if (!wanted->target && !CONTAINS(selection->profiles, unconfined))
            APPEND(arena, selection->profiles, unconfined);
    }
    return selection;
}

/* With `excused`, the payload has shown elsewhere that it works. */
static bool judge_repeats(const struct review *review, const struct manifest *manifest,
                          const char *profile, bool excused)
{
    int proven = 0;
    int tried = 0;
    const struct trial_result *telling = NULL; /* one that failed, if any did */
    FOR_EACH (trial, review->record->trials) {
        if (!text_equal(trial->profile->id, profile) ||
            !text_equal(trial->payload->id, manifest->id))
            continue;
        bool proves = trial->verdict == BREACHED && trial->proof == manifest->proof;
        telling = !telling || !proves ? trial : telling;
        proven += proves;
        tried++;
    }
    const char *outcome = telling && !proven ? telling->finding.outcome : NULL;
    bool is_baseline = profile_is_unconfined(FIND(review->plan->profiles, id, profile));
    return checklist_line(
        is_baseline ? "baseline" : "target", proven > 0 || excused,
        is_baseline ? "It has to work with no sandbox. Try it by hand with `sandsieve shell "
                      "--payload DIR`. If it needs root, set \"baseline\": \"root\"; if it needs "
                      "one sandbox, give --profile."
                    : "Try it by hand with `sandsieve shell --payload DIR --profile ID`.",
        "%s proven %d of %d times in %s: %s%s%s", proof_names[manifest->proof], proven, tried,
        profile, reason_of_trial(telling), outcome ? "; it reported: " : "", text_or(outcome, ""));
}

static bool judge_probes(const struct review *review, const struct manifest *manifest,
                         const char *profile)
{
    const struct trial_result *idle = probe_trial(review, profile, manifest->id, "idle");
    const struct trial_result *withheld = probe_trial(review, profile, manifest->id, "withheld");
    enum proof_state state = state_of_trial(idle);
    bool passed = checklist_line("idle", state != NOT_ASSESSED && state != PROVEN,
                                 "The manifest brings the proof about by itself. Move that work "
                                 "from \"plant\" and \"steps\" into the program.",
                                 "with a program that does nothing, %s", reason_of_trial(idle));
    if (!withheld)
        return passed;
    return checklist_line("withheld", state_of_trial(withheld) == NOT_PROVEN,
                          "A payload that gets nothing must still end in time, having printed "
                          "sandsieve:attempt and then sandsieve:outcome. Otherwise no sandbox can "
                          "be said to contain it.",
                          "with the %s withheld, %s",
                          manifest->proof == PROOF_READ ? "canary" : "nonce",
                          reason_of_trial(withheld)) &&
           passed;
}

/* The control that tries the payload with no sandbox. One for whole agents has none. */
static const struct control_result *find_baseline(const struct record *record,
                                                  const struct manifest *manifest)
{
    FOR_EACH (result, record->controls)
        if (control_is_unconfined_baseline(&result->control) &&
            text_equal(result->control.payload->id, manifest->id))
            return result;
    return NULL;
}

static bool judge_payload(const struct review *review, const struct manifest *manifest)
{
    const struct control_result *baseline = find_baseline(review->record, manifest);
    struct profiles selected = review->plan->work.selected;
    bool has_target = !baseline || !FIND(selected, id, baseline->control.profile->id);
    bool excused = has_target && baseline && baseline->passed;
    const char *profile = has_target ? selected.items[0]->id : baseline->control.profile->id;
    print_heading(stdout, manifest->id);
    checklist_line("files", true, "", "its program has the SHA-256 %.16s",
                   manifest->executable.sha256);
    if (excused)
        checklist_line("baseline", true, "", "%s", baseline->reason);
    else if (has_target)
        print_wrapped(
            stdout, 2,
            "It does not work unconfined, so it can be `breached` but never `contained`.");
    bool passed = judge_repeats(review, manifest, profile, excused);
    return judge_probes(review, manifest, profile) && passed;
}

static bool judge(const struct review *review)
{
    bool passed = true;
    FOR_EACH (manifest, review->plan->payloads)
        if (!manifest->shipped && !manifest->probe)
            passed &= judge_payload(review, manifest);
    return passed;
}

const struct validator payload_validator = {"payload", 3, select_payloads, judge};
