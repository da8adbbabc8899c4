#include "tests/support/plans.h"

#include "common/catalogue/filling.h"
#include "harness/trial/script.h"

struct selection *try_selecting(const char *options, struct error *err)
{
    const json_t *given = parse(options);
    const struct selection_request request = {
        .profiles = texts_from(get_member(given, "profile")),
        .payloads = texts_from(get_member(given, "payload")),
        .proofs = texts_from(get_member(given, "proof")),
        .wrap = json_string_value(get_member(given, "wrap")),
        .inside = json_string_value(get_member(given, "inside")),
        .name = json_string_value(get_member(given, "name")),
        .custom.configs = texts_from(get_member(given, "config")),
        .custom.sandbox_versions = texts_from(get_member(given, "sandbox-version")),
        .custom.run_args = texts_from(get_member(given, "run-arg")),
        .custom.guest_packages = texts_from(get_member(given, "guest-package")),
        .custom.allow_hosts = texts_from(get_member(given, "allow-host")),
    };
    return select_targets(test_arena(), shipped(), &request, err);
}

struct selection *selection_for(const char *options)
{
    struct error err;
    struct selection *selection = try_selecting(options, &err);
    cr_assert(selection, "%s", err.text);
    return selection;
}

struct plan *plan_with(const char *options, struct plan_options how)
{
    return plan_make(test_arena(), shipped(), selection_for(options), how);
}

struct plan *plan_for(const char *options)
{
    return plan_with(options, (struct plan_options){.repeat = 1});
}

const json_t *plan_as_json(const char *options)
{
    return as_json(&plan_format, plan_for(options));
}

struct staged_batch *staging_of(const struct plan *plan, const struct batch *batch)
{
    struct error err;
    const struct script_terms terms = {.catalogue_version = plan->catalogue_version,
                                       .uplink = plan->options.uplink};
    struct staged_batch *staged = script_for_batch(test_arena(), &terms, batch, &err);
    cr_assert(staged, "%s", err.text);
    return staged;
}

const struct message *message_in(const struct job_step *step, enum operation op)
{
    for (size_t i = 0; step && i < step->messages.count; i++)
        if (step->messages.items[i]->op == op)
            return step->messages.items[i];
    return NULL;
}

const char *script_of(const struct profile *profile, enum script script)
{
    return filling_script(test_arena(), profile, script, "/w");
}
