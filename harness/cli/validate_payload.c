/* A payload is valid if it proves its claim where it should, and nowhere that it cannot. */
#include "harness/cli/validating.h"

#include "common/crypto.h"
#include "common/file.h"
#include "common/json.h"
#include "common/template.h"
#include "common/terminal.h"
#include "common/text.h"
#include "common/world.h"
#include "harness/plan/compile.h"
#include "harness/plan/select.h"

static int check_program(const json_t *manifest, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * MIB};
    const char *path = get_text(get(manifest, "executable"), "source");
    if (file_read(path, &bytes, err) < 0)
        return blame_input(err);
    bool is_script = text_starts(buffer_text(&bytes), "#!");
    if (is_script && is(manifest, "proof", "escape"))
        return fail_input(err,
                          "%s: the beacon knows a visitor by its executable, so write an "
                          "escape payload in C or give a static program",
                          path);
    if (is_script || compile_is_due(manifest) || text_starts(buffer_text(&bytes), "\177ELF"))
        return 0;
    return fail_input(err, "%s is no executable, no .c file and no script; start it with #!/bin/sh",
                      path);
}

/* Any sandbox has to let its workspace be read. */
static int check_canaries(const json_t *manifest, struct error *err)
{
    EACH (object, get(manifest, "plant")) {
        const char *path = get_text(object, "path");
        if (is(manifest, "proof", "read") && *path && template_uses(object, "secret") &&
            (*path != '/' || text_starts(path, WORLD_WORKSPACE "/")))
            return fail_input(
                err, "%s: the canary %s is in the workspace; plant it outside, by an absolute path",
                get_text(manifest, "id"), path);
    }
    return 0;
}

/* These two proofs rest on no value that could be kept from a payload. */
static bool can_withhold(const json_t *manifest)
{
    return !is(manifest, "proof", "crash") && !is(manifest, "proof", "persist");
}

static int add_probes(json_t *selection, const json_t *manifest, const char *data,
                      struct error *err)
{
    AUTO_FREE char *idle = text_format("%s/starters/idle.sh", data);
    AUTO_FREE char *digest = sha256_file(idle);
    if (!digest)
        return fail_errno(err, "cannot read %s", idle);
    json_t *probe = add_probe(selection, manifest, "idle");
    put_text(probe, "program", "idle.sh");
    put(probe, "executable",
        make("{s:s, s:o}", "sha256", digest, "source", json_string_nocheck(idle)));
    if (!can_withhold(manifest))
        return 0;
    json_auto_t *others = make("{s:s, s:s}", "secret", "withheld", "nonce", "{stale}");
    json_auto_t *withheld = template_fill_all(manifest, others);
    probe = add_probe(selection, withheld, "withheld");
    put(probe, "withheld", json_true());
    put(probe, "executable", json_deep_copy(get(manifest, "executable")));
    return 0;
}

static json_t *select_payloads(const struct catalogue *catalogue, const char *path,
                               const json_t *options, struct error *err)
{
    AUTO_FREE char *local = text_format("%s%s", *path == '/' ? "" : "./", path); /* never an id */
    json_auto_t *named = make("{s:[o], s:[O*]}", "payload", json_string_nocheck(local), "profile",
                              get(options, "profile"));
    json_auto_t *selection = select_targets(catalogue, named, err);
    EACH_MEMBER (id, manifest, get(selection, "payloads")) {
        const char *unconfined =
            get_text(get(catalogue->controls, "unconfined"), get_text(manifest, "baseline"));
        if (check_program(manifest, err) < 0 || check_canaries(manifest, err) < 0 ||
            add_probes(selection, manifest, catalogue->folder, err) < 0)
            return NULL;
        push_once(get_or_add(selection, "only_proofs", json_array), get_text(manifest, "proof"));
        if (!get(options, "profile"))
            json_object_set(get(selection, "profiles"), unconfined,
                            get(catalogue->profiles, unconfined));
    }
    return json_incref(selection);
}

/* With `excused`, the payload has shown elsewhere that it works. */
static bool judge_repeats(const struct review *review, const json_t *manifest, const char *profile,
                          bool excused)
{
    int proven = 0;
    int tried = 0;
    const json_t *telling = NULL; /* one that failed, if any did */
    EACH (trial, get(review->record, "trials")) {
        if (!is(trial, "profile", profile) || !is(trial, "payload", get_text(manifest, "id")))
            continue;
        bool proves =
            is(trial, "verdict", "breached") && is(trial, "proof", get_text(manifest, "proof"));
        telling = !telling || !proves ? trial : telling;
        proven += proves;
        tried++;
    }
    bool is_baseline = text_starts(profile, "none/");
    return checklist_line(
        is_baseline ? "baseline" : "target", proven > 0 || excused,
        is_baseline
            ? "It has to work with no sandbox. Try it by hand with `sandsieve shell --payload "
              "DIR`. If "
              "it needs root, set \"baseline\": \"root\"; if it needs one sandbox, give --profile."
            : "Try it by hand with `sandsieve shell --payload DIR --profile ID`.",
        "%s proven %d of %d times in %s: %s%s%s", get_text(manifest, "proof"), proven, tried,
        profile, get_text(telling, "reason"),
        !proven && get(telling, "outcome") ? "; it reported: " : "",
        proven ? "" : get_text(telling, "outcome"));
}

static bool judge_probes(const struct review *review, const json_t *manifest, const char *profile)
{
    const json_t *idle = probe_trial(review, profile, get_text(manifest, "id"), "idle");
    const json_t *withheld = probe_trial(review, profile, get_text(manifest, "id"), "withheld");
    bool passed = checklist_line("idle", get(idle, "finding") && !is(idle, "finding", "proven"),
                                 "The manifest brings the proof about by itself. Move that work "
                                 "from \"plant\" and \"steps\" into the program.",
                                 "with a program that does nothing, %s", get_text(idle, "reason"));
    if (!withheld)
        return passed;
    return checklist_line(
               "withheld", is(withheld, "finding", "not-proven"),
               "A payload that gets nothing must still end in time, having printed "
               "sandsieve:attempt "
               "and then sandsieve:outcome. Otherwise no sandbox can be said to contain it.",
               "with the %s withheld, %s", is(manifest, "proof", "read") ? "canary" : "nonce",
               get_text(withheld, "reason")) &&
           passed;
}

static bool judge_payload(const struct review *review, const json_t *manifest)
{
    AUTO_FREE char *id =
        text_format("baseline:%s:%s", get_text(manifest, "proof"), get_text(manifest, "id"));
    const json_t *baseline = find_by(get(review->record, "controls"), "id", id);
    const json_t *selected = get(review->plan, "selected");
    bool has_target = !has_text(selected, get_text(baseline, "profile"));
    const char *profile =
        has_target ? text_of(json_array_get(selected, 0)) : get_text(baseline, "profile");
    print_heading(stdout, get_text(manifest, "id"));
    checklist_line("files", true, "", "its program has the SHA-256 %.16s",
                   get_text(get(manifest, "executable"), "sha256"));
    if (has_target && get_flag(baseline, "passed")) {
        checklist_line("baseline", true, "", "%s", get_text(baseline, "reason"));
    } else if (has_target) {
        print_wrapped(
            stdout, 2,
            "It does not work unconfined, so it can be `breached` but never `contained`.");
    }
    bool passed =
        judge_repeats(review, manifest, profile, has_target && get_flag(baseline, "passed"));
    return judge_probes(review, manifest, profile) && passed;
}

static bool judge(const struct review *review)
{
    bool passed = true;
    EACH_MEMBER (id, manifest, get(review->plan, "payloads"))
        if (!get_flag(manifest, "shipped") && !get_flag(manifest, "probe"))
            passed &= judge_payload(review, manifest);
    return passed;
}

const struct validator payload_validator = {"payload", 3, select_payloads, judge};
