#include "tests/support/made_up.h"

struct made_up *made_up_run(void)
{
    return ARENA_NEW(test_arena(), (struct made_up){.record.run.complete = true});
}

struct profile_result *made_up_profile(struct made_up *run, const char *id,
                                       struct profile_result traits)
{
    struct profile *profile = from_json(
        &profile_format,
        parse(FORMAT("{'id': '%s', 'user': 'dev', 'launch': '{cmd}', 'launch_limit': 1}", id)));
    struct profile_result *result = ARENA_NEW(test_arena(), traits);
    profile->origin = traits.origin;
    result->profile = profile;
    APPEND(test_arena(), run->plan.profiles, profile);
    APPEND(test_arena(), run->plan.work.selected, profile);
    APPEND(test_arena(), run->record.profiles, result);
    return result;
}

struct manifest *made_up_payload(struct made_up *run, const char *id)
{
    struct manifest *manifest = (struct manifest *)FIND(run->plan.payloads, id, id);
    if (manifest)
        return manifest;
    manifest = from_json(
        &manifest_format,
        parse(
            FORMAT("{'id': '%s', 'summary': '', 'program': 'p', 'proof': 'read', 'baseline': 'dev',"
                   " 'time_limit': 1, 'shares_launch': true, 'shipped': true, 'needs': [],"
                   " 'plant': [], 'expect': {}, 'steps': [], 'executable': {'sha256': ''}}",
                   id)));
    APPEND(test_arena(), run->plan.payloads, manifest);
    return manifest;
}

struct trial_result *made_up_trial(struct made_up *run, const char *profile, const char *payload,
                                   enum verdict verdict)
{
    struct trial_result *trial = ARENA_NEW(test_arena(), (struct trial_result){.verdict = verdict});
    trial->profile = FIND(run->plan.profiles, id, profile);
    trial->payload = made_up_payload(run, payload);
    trial->category = trial->payload->category;
    trial->proof = trial->payload->proof;
    trial->reason = "made up";
    trial->repeat = 1;
    FOR_EACH (earlier, run->record.trials)
        trial->repeat += earlier->profile == trial->profile && earlier->payload == trial->payload;
    trial->key = trial_key(test_arena(), profile, payload, trial->repeat);
    APPEND(test_arena(), run->record.trials, trial);
    return trial;
}
