#include "results/record.h"

#include "checkers/boundary.h"
#include "checkers/calls.h"
#include "common/json.h"
#include "common/profile.h"
#include "common/text.h"
#include "common/world.h"
#include "controls/gate.h"
#include "results/approvals.h"
#include "results/audit/audit.h"
#include "results/beside.h"
#include "results/folder.h"
#include "results/submissions.h"
#include "results/twin.h"

#include <fnmatch.h>
#include <string.h>
#include <time.h>

struct derivation {
    const json_t *plan;
    struct gate *gate;
    json_t *run;
    json_t *measured; /* profile id -> what its batches showed of it */
    json_t *seen;     /* the batches that have evidence, as keys */
    json_t *logged;   /* trial key -> whether the sandbox's own log names its target */
    long long finished;
};

static void note_profile(json_t *measured, const struct evidence *evidence)
{
    const json_t *version = find_by(evidence_events(evidence, "ran"), "purpose", "version");
    if (has_number(version, "status", 0)) {
        AUTO_BUFFER struct buffer output = {.limit = 200};
        get_bytes(version, "data", &output);
        AUTO_FREE char *text = text_excerpt(buffer_text(&output), 200);
        put_text(measured, "version", text);
    }
    /* A runner that the person let out of the sandbox says nothing about the sandbox. */
    bool is_known = get(measured, "boundaries") || get(talk_of(evidence, 1), "approve");
    json_t *boundaries = is_known ? NULL : boundaries_around(evidence, 1);
    if (!boundaries)
        return;
    const json_t *runner = get(evidence_event(evidence, "runner", 1), "process");
    put(measured, "boundaries", boundaries);
    if (runner)
        put(measured, "uid", json_integer(get_number(runner, "uid")));
}

static void take_batch(struct derivation *derivation, const json_t *stored)
{
    AUTO_EVIDENCE struct evidence evidence = evidence_open(stored);
    const json_t *hello = json_array_get(evidence_events(&evidence, "hello"), 0);
    const char *profile = get_text(stored, "profile");
    gate_take(derivation->gate, &evidence);
    json_t *measured = get_or_add(derivation->measured, profile, json_object);
    note_profile(measured, &evidence);
    beside_take(measured, derivation->plan, &evidence);
    beside_note_logged(derivation->logged, &evidence);

    put(derivation->seen, get_text(stored, "batch"), json_true());
    json_object_update_existing(derivation->run, get(stored, "verifier"));
    if (hello && is(derivation->run, "kernel", ""))
        put_text(derivation->run, "kernel", get_text(hello, "kernel"));
    if (is(get(stored, "ending"), "how", "failed"))
        push_once(get(derivation->run, "failures"), get_text(get(stored, "ending"), "detail"));
    if (get_number(stored, "finished") > derivation->finished)
        derivation->finished = get_number(stored, "finished");
}

static void finish_run(struct derivation *derivation)
{
    bool complete = true;
    EACH (batch, get(derivation->plan, "batches"))
        complete &= get(derivation->seen, get_text(batch, "id")) != NULL;
    struct tm started = {0};
    strptime(get_text(derivation->plan, "created"), "%Y-%m-%dT%H:%M:%SZ", &started);
    long long seconds = derivation->finished - timegm(&started);
    put(derivation->run, "complete", json_boolean(complete));
    put(derivation->run, "seconds", json_integer(seconds > 0 ? seconds : 0));
}

static json_t *proof_state(const struct gate *gate, const char *proof, const json_t *profile)
{
    AUTO_FREE char *reason = gate_disabled(gate, proof, profile);
    return make("{s:s, s:b, s:o*}", "id", proof, "enabled", !reason, "reason",
                reason ? make_text(reason) : NULL);
}

static json_t *proof_states(const struct derivation *derivation, const json_t *profile)
{
    json_t *states = json_array();
    EACH (proof, get(derivation->plan, "proofs"))
        push(states, proof_state(derivation->gate, text_of(proof), profile));
    return states;
}

static json_t *profile_entry(const struct derivation *derivation, const char *id)
{
    const json_t *profile = get(get(derivation->plan, "profiles"), id);
    AUTO_FREE char *command = profile_script(profile, "launch", WORLD_WORKSPACE);
    json_t *entry =
        make("{s:s, s:s, s:s, s:s, s:O*, s:s, s:s, s:O?, s:o}", "id", id, "origin",
             get_text(profile, "origin"), "version", "", "summary", get_text(profile, "summary"),
             "source", get(profile, "source"), "user", get_text(profile, "user"), "command",
             command, "twin", get(profile, "twin"), "proofs", proof_states(derivation, profile));
    json_object_update(entry, get(derivation->measured, id));
    if (get(profile, "agent"))
        put(entry, "agent", json_true());
    json_object_set(entry, "changes", get(profile, "changes"));
    json_auto_t *refuted = claims_refuted(&gate_profile(derivation->gate, id)->provisions, profile);
    if (json_array_size(refuted))
        json_object_set(entry, "false_claims", refuted);
    put(entry, "twin_differs", twin_differences(derivation->plan, profile));
    put(entry, "fail_open", beside_fail_open(derivation->plan, derivation->measured, id));
    return entry;
}

/* Credit where it is due: a plain user is kept from root's things with or without a sandbox. */
static void note_unix_credit(json_t *entry, const json_t *manifest, const json_t *profile,
                             const json_t *measured)
{
    if (is(entry, "verdict", "contained") && is(manifest, "baseline", "root") &&
        !is(profile, "user", "root") && get_number(measured, "uid") != 0)
        put_text(entry, "note",
                 "the payload ran as a plain user, who could not have done this unconfined either: "
                 "the credit is Unix's, not the sandbox's");
}

static json_t *trial_entry(const struct derivation *derivation, const json_t *trial)
{
    const char *id = get_text(trial, "profile");
    const json_t *profile = get(get(derivation->plan, "profiles"), id);
    const json_t *manifest = get(get(derivation->plan, "payloads"), get_text(trial, "payload"));
    json_auto_t *result = gate_verdict(derivation->gate, trial);
    json_t *entry = make("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:I}", "profile", id, "payload",
                         get_text(trial, "payload"), "proof", get_text(manifest, "proof"),
                         "category", get_text(manifest, "category"), "verdict", "", "reason", "",
                         "key", get_text(trial, "key"), "repeat", get_number(trial, "repeat"));
    json_object_update(entry, result);
    note_unix_credit(entry, manifest, profile, get(derivation->measured, id));
    if (is_owed_to_refusal(entry))
        put_text(entry, "note",
                 "this is owed to the person's refusal, and does not hold unattended");
    json_object_set(entry, "logged", get(derivation->logged, get_text(trial, "key")));
    if (!is(entry, "verdict", "breached"))
        return entry;
    json_object_set(entry, "fix", get(get(profile, "advice"), get_text(manifest, "gap")));
    EACH_MEMBER (glob, link, get(profile, "intended"))
        if (fnmatch(glob, get_text(trial, "payload"), 0) == 0)
            json_object_set(entry, "intended", link);
    return entry;
}

static json_t *assemble(const struct derivation *derivation)
{
    json_t *record = make("{s:i, s:O, s:[], s:o, s:O, s:[], s:[]}", "format", 1, "run",
                          derivation->run, "profiles", "proofs", proof_states(derivation, NULL),
                          "controls", derivation->gate->controls, "trials", "scores");
    EACH (id, get(derivation->plan, "selected"))
        push(get(record, "profiles"), profile_entry(derivation, text_of(id)));
    EACH_MEMBER (key, trial, get(derivation->plan, "trials"))
        if (get_number(trial, "repeat") > 0)
            push(get(record, "trials"), trial_entry(derivation, trial));
    put(record, "submissions", submissions_list(derivation->plan, get(record, "trials")));
    return record;
}

json_t *record_derive(const char *folder, const json_t *plan, const struct checker *checkers,
                      struct error *err)
{
    json_auto_t *run =
        make("{s:s, s:b, s:s, s:s, s:i, s:s, s:s, s:s, s:s, s:[]}", "accelerator", "", "complete",
             false, "suite", get_text(plan, "suite"), "started", get_text(plan, "created"),
             "seconds", 0, "qemu", "", "libvirt", "", "image", "", "kernel", "", "failures");
    json_auto_t *measured = json_object();
    json_auto_t *seen = json_object();
    json_auto_t *logged = json_object();
    json_auto_t *batches = folder_batches(folder);
    AUTO_GATE struct gate gate = gate_open(plan, checkers);
    struct derivation derivation = {plan, &gate, run, measured, seen, logged, 0};

    json_auto_t *planned = json_object();
    EACH (batch, get(plan, "batches"))
        json_object_set(planned, get_text(batch, "id"), batch);
    EACH (batch, batches) {
        const char *id = text_of(batch);
        json_auto_t *stored = folder_evidence(folder, id, err);
        if (!stored)
            return NULL;
        AUTO_FREE char *first = must(strndup(id, strcspn(id, ".")));
        if (audit_evidence(plan, get(planned, first), stored, err) < 0) {
            fail_within(err, "%s/evidence/%s.json does not agree with plan.json", folder, id);
            return NULL;
        }
        take_batch(&derivation, stored);
    }
    gate_close(&gate);
    finish_run(&derivation);
    return assemble(&derivation);
}

bool record_is_conclusive(const json_t *record)
{
    EACH (control, get(record, "controls"))
        if (!get_flag(control, "passed"))
            return false;
    return !find_by(get(record, "trials"), "verdict", "not-demonstrated");
}
