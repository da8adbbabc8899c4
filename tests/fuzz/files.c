/* Files that people write or hand over: profiles, manifests, policies, declarations, a sandbox's
 * own configuration, keys and signature envelopes. Each input is offered to every loader. */
#include "tests/fuzz/fuzz.h"

#include "common/catalogue/config.h"
#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/own_payloads.h"
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/redact.h"
#include "common/catalogue/select.h"
#include "harness/plan/plan.h"
#include "harness/trial/script.h"
#include "results/policy/declarations.h"
#include "results/policy/policy.h"
#include "results/signing/envelope.h"

#include <string.h>

#define INPUT "./input.json"

static EVP_PKEY *public_key;
static json_t *shipped_profiles;

static const char *const syntaxes[] = {
    ("{\"syntax\": \"json\", \"rules\": {\"allow_hosts\": \"net/allow\", \"deny_read\": \"read\","
     " \"deny_write\": \"write\"}}"),
    "{\"syntax\": \"lines\", \"rules\": {\"deny_read\": \"^blacklist +([^\\r]*)\"}}",
    "{\"syntax\": \"json\", \"dialect\": \"claude-code\"}",
    "{\"syntax\": \"toml\", \"dialect\": \"codex\"}",
    "{\"syntax\": \"lines\", \"dialect\": \"firejail\"}",
};

void sow(void)
{
    static const char *const samples[] = {
        "{\"net\": {\"allow\": [\"*.a.example\"]}, \"read\": [\"~/.ssh\"], \"write\": [\".env\"]}",
        "blacklist ${HOME}/.ssh\r\ntoken = ghp_0123456789abcdefghijklmnopqrstuvwxyz\n",
        "\xef\xbb\xbf{\"format\": 1, /* a */ \"extends\": \"hosted\", // b\r\n}",
    };
    static const char wide[] = "\xff\xfe{\0}";
    static const char *const patterns[] = {
        "families/*/*.json",
        "payloads/manifests/*.json",
        "harness/starters/*.json",
        "results/policy/*/*.json*",
        "results/reference/*.json",
        "results/reference/key.pub",
        "results/reference/run/attestation.json",
    };
    for (size_t i = 0; i < COUNT(patterns); i++)
        seed_files(patterns[i]);
    for (size_t i = 0; i < COUNT(samples); i++)
        seed_bytes(samples[i], strlen(samples[i]));
    seed_bytes(wide, sizeof wide);

    struct error err;
    public_key = key_load(SOURCE_DIR "/results/reference/key.pub", false, &err);
    require(public_key, err.text);
    shipped_profiles = json_object();
    FOR_EACH (profile, shipped()->profiles)
        json_object_set(shipped_profiles, profile->id, verbatim_value(profile->stored));
    FOR_EACH (manifest, shipped()->payloads)
        store_bytes(manifest->program, "#!/bin/sh\n", strlen("#!/bin/sh\n"));
}

static bool accepted(bool loaded, const struct error *err)
{
    require(loaded || (err->fault == FAULT_INPUT && *err->text), "a refusal names bad input");
    return loaded;
}

/* What a loader accepts must also be safe to plan and to turn into steps. */
static void plan_with(struct arena *arena, const struct profile *profile,
                      const struct manifest *manifest)
{
    struct error err;
    struct selection selection = {0};
    APPEND(arena, selection.profiles, profile);
    APPEND(arena, selection.payloads, manifest);
    const struct plan *plan =
        plan_make(arena, shipped(), &selection, (struct plan_options){.repeat = 1});
    for (enum script script = SCRIPT_SETUP; script <= SCRIPT_ENTER; script++)
        script_for_stage(arena, profile, script, NULL);
    script_for_batch(arena, &(struct script_terms){0},
                     plan->work.batches.items[plan->work.batches.count - 1], &err);
}

/* Takes over what a loader returned. Null if it or the reader refused the file. */
static const void *typed(struct arena *arena, const struct format *format, json_t *loaded,
                         struct error *err)
{
    const void *value = arena_keep(arena, loaded) ? codec_new(arena, format, loaded, err) : NULL;
    return accepted(value, err) ? value : NULL;
}

static void load_documents(struct arena *arena)
{
    struct error err = {0};
    const struct profile *profile =
        typed(arena, &profile_format, profile_load_user(INPUT, shipped_profiles, &err), &err);
    if (profile)
        plan_with(arena, profile, catalogue_payload(shipped(), "net.lookalike-name"));
    const struct manifest *manifest =
        typed(arena, &manifest_format, manifest_load_user(INPUT, &err), &err);
    if (manifest) {
        const char *id = manifest_needs_agent(manifest) ? "claude-code/default" : "none/user";
        plan_with(arena, catalogue_profile(shipped(), id), manifest);
    }
    accepted(policy_load(arena, INPUT, &err), &err);
    const struct declarations *declarations = declarations_load(arena, INPUT, &err);
    if (accepted(declarations, &err))
        for (const char *const *topic = declaration_topics; *topic; topic++)
            declaration_for(declarations, "docker/default", *topic);
}

static void load_configuration(const char *syntax)
{
    struct error err = {0};
    json_auto_t *how = must(json_loads(syntax, 0, NULL));
    json_auto_t *profile = pack_value("{s:s}", "id", "test/fuzzed");
    json_auto_t *payloads = json_object();
    if (accepted(config_read(profile, how, INPUT, NULL, &err) == 0, &err))
        accepted(own_payloads_for_rules(profile, shipped()->folder, payloads, payloads, &err) == 0,
                 &err);
}

static void load_signing(const struct buffer *input)
{
    struct error err = {0};
    AUTO_BUFFER struct buffer statement = {.limit = MIB};
    if (envelope_open(input, public_key, &statement, &err) == 0)
        require(buffer_contains(&statement, "urn:sandsieve:run:1"), "only what was signed opens");
    /* OpenSSL takes long to try all its decoders. */
    for (int private = 0; private < 2 && buffer_contains(input, "-----"); private ++) {
        AUTO_KEY EVP_PKEY *key = key_load(INPUT, private, &err);
        accepted(key, &err);
    }
}

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size)
{
    AUTO_BUFFER struct buffer input = {.limit = size};
    buffer_append(&input, bytes, size);
    store_bytes(INPUT, bytes, size);
    AUTO_ARENA struct arena arena = {0};
    load_documents(&arena);
    for (size_t i = 0; i < COUNT(syntaxes); i++)
        load_configuration(syntaxes[i]);
    load_signing(&input);
    redact(&arena, buffer_text(&input), &(struct redactions){0});
    return 0;
}
