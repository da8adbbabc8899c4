#include "harness/cli/verb.h"

#include "common/file.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/schema.h"
#include "common/terminal.h"
#include "common/text.h"
#include "harness/cli/running.h"
#include "harness/plan/plan.h"
#include "harness/plan/schedule.h"
#include "harness/plan/select.h"
#include "harness/plan/shard.h"
#include "results/audit/audit.h"
#include "results/folder.h"
#include "results/record.h"
#include "results/report/report.h"
#include "results/signing/attest.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { JOBS_LIMIT = 256, REPEAT_LIMIT = 1000 };

const struct flag key_flags[] = {
    {"key", "FILE", "sign the record with this key, from `sandsieve keygen`", false},
    {NULL, NULL, NULL, false},
};

const struct flag site_flags[] = {
    {"jobs", "N", "verifiers at a time; the number of cores by default", false},
    {"accel", "auto|kvm|tcg", "how to run them; SANDSIEVE_ACCEL or auto by default", false},
    {"connect", "URI", "run them on this libvirt daemon, such as qemu+ssh://HOST/system", false},
    {NULL, NULL, NULL, false},
};

int open_site(struct site *site, const char *data, const json_t *options, struct error *err)
{
    cpu_set_t cores;
    int jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    const char *variable = getenv("SANDSIEVE_ACCEL");
    const char *accelerator = get(options, "accel")   ? get_text(options, "accel")
                              : variable && *variable ? variable
                                                      : "auto";
    if (option_number(options, "jobs", JOBS_LIMIT, &jobs, err) < 0 ||
        check_choice(get(options, "accel") ? "--accel" : "SANDSIEVE_ACCEL", accelerator,
                     "auto kvm tcg", err) < 0)
        return -1;
    const char *uri = get(options, "connect") ? get_text(options, "connect") : NULL;
    if (uri && !pattern_matches("^qemu([+][a-z0-9]+)?://[^/]*/(system|session)([?].*)?$", uri))
        return fail_input(err,
                          "--connect takes the URI of a libvirt daemon's QEMU driver, such as "
                          "qemu:///system or qemu+ssh://HOST/system, not \"%s\"",
                          uri);
    if (!site)
        return 0;
    interrupt_catch();
    signal(SIGPIPE, SIG_IGN);
    return site_open(site, data, uri, accelerator, (size_t)jobs, err);
}

static json_t *take_shard(const json_t *whole, const char *which, struct error *err)
{
    char *end = NULL;
    long index = strtol(which, &end, 10);
    long count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (!*end && index >= 1 && index <= count && count <= SHARD_LIMIT)
        return plan_shard(whole, (int)index, (int)count);
    fail_input(err, "--shard takes K/N, with K from 1 to N and N up to %d, not \"%s\"", SHARD_LIMIT,
               which);
    return NULL;
}

static json_t *make_plan(const struct catalogue *catalogue, const json_t *options,
                         bool controls_only, struct error *err)
{
    struct plan_options how = {controls_only, get(options, "isolate") != NULL, 1};
    json_auto_t *chosen = json_copy((json_t *)options);
    if (!controls_only && !get(options, "profile") && !get(options, "wrap"))
        json_object_set(chosen, "profile", get(catalogue->controls, "default_profiles"));
    if (option_number(options, "repeat", REPEAT_LIMIT, &how.repeat, err) < 0)
        return NULL;
    json_auto_t *selection = select_targets(catalogue, chosen, err);
    json_auto_t *whole = selection ? plan_make(catalogue, selection, &how) : NULL;
    return whole && get(options, "shard") ? take_shard(whole, get_text(options, "shard"), err)
                                          : json_incref(whole);
}

static char *folder_for(const json_t *options)
{
    char name[64];
    time_t now = time(NULL);
    strftime(name, sizeof name, "sandsieve-%Y%m%d-%H%M%S", localtime(&now));
    return text_copy(get(options, "out") ? get_text(options, "out") : name);
}

static void point_onward(const char *folder, const json_t *record)
{
    const json_t *example = json_array_get(get(record, "trials"), 0);
    EACH (trial, get(record, "trials"))
        if (is(trial, "verdict", "breached") &&
            (!is(example, "verdict", "breached") ||
             text_starts(get_text(example, "profile"), "none/")))
            example = trial;
    AUTO_FREE char *word = text_shell_word(folder);
    print_wrapped(stdout, 0, "The record is %s/results.json.%s", folder,
                  example ? " For the story of a verdict, and how to close a gap:" : "");
    AUTO_FREE char *command =
        text_format("  %s explain %s %s %s", program_invocation_name, word,
                    get_text(example, "profile"), get_text(example, "payload"));
    if (example) {
        print_cell(stdout, PLAIN, 0, command);
        putchar('\n');
    }
}

static int show_run(const struct review *review, bool decides, struct error *err)
{
    if (report_write(stdout, decides ? "text" : "verdicts", review, err) < 0)
        return -1;
    point_onward(review->folder, review->record);
    const json_t *failure = json_array_get(get(get(review->record, "run"), "failures"), 0);
    if (failure)
        return fail(err, "%s", text_of(failure));
    if (decides && decision_status(review) != EXIT_OK)
        return decision_status(review);
    return record_is_conclusive(review->record) ? EXIT_OK : EXIT_INCONCLUSIVE;
}

int conclude_run(const char *folder, const struct ending *ending, struct error *err)
{
    AUTO_REVIEW struct review review = {.folder = folder, .policy = json_deep_copy(ending->policy)};
    if (review_open(&review, all_checkers, err) < 0 ||
        folder_store(folder, POLICY_FILE, review.policy, err) < 0 ||
        folder_store_results(folder, review.record, err) < 0 ||
        (ending->key && attest_sign(folder, ending->key, all_checkers, err) < 0))
        return -1;
    return show_run(&review, ending->decides, err);
}

/* Without a key nothing in a signed folder may change, so the run can only be shown again. */
static int show_signed_run(const char *folder, const struct ending *ending, struct error *err)
{
    AUTO_REVIEW struct review review = {
        .folder = folder, .policy = ending->decides ? json_deep_copy(ending->policy) : NULL};
    if (review_open(&review, all_checkers, err) < 0)
        return -1;
    const json_t *run = get(review.record, "run");
    if (!get_flag(run, "complete") || json_array_size(get(run, "failures")))
        return fail_input(err,
                          "--resume: the run in %s is signed, and finishing it would break that; "
                          "give --key to sign it again",
                          folder);
    return show_run(&review, ending->decides, err);
}

/* A folder that no longer matches its signature must not come out of a resume freshly signed. */
static int take_up_signed_run(const char *folder, EVP_PKEY *key, struct error *err)
{
    if (attest_check(folder, key, err) < 0)
        return -1;
    folder_unsign(folder);
    return 0;
}

static int check_released(const json_t *plan, struct error *err)
{
    if (audit_catalogue(plan, err))
        return 0;
    fail_within(err, "the shipped manifests are not those of a released catalogue; `./dev "
                     "catalogue` makes them one");
    return -1;
}

int run_selection(const json_t *options, bool controls_only, const json_t *policy,
                  struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_SITE struct site site = {0};
    AUTO_FREE char *folder = folder_for(options);
    AUTO_KEY EVP_PKEY *key = NULL;
    if (get(options, "key") && !(key = key_load(get_text(options, "key"), true, err)))
        return -1;
    if (get(options, "resume") && !get(options, "out"))
        return fail_input(err, "--resume needs --out DIR, the folder of the run to finish");
    const struct ending ending = {policy, get(options, "policy") != NULL, key};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    json_auto_t *plan = make_plan(&catalogue, options, controls_only, err);
    if (!plan || check_released(plan, err) < 0 || open_site(NULL, NULL, options, err) < 0 ||
        compile_payloads(plan, catalogue.folder, options, err) < 0)
        return -1;
    AUTO_CLOSE int lock = folder_begin(folder, plan, get(options, "resume"), err);
    if (lock < 0)
        return -1;
    if (folder_is_signed(folder) && !key)
        return show_signed_run(folder, &ending, err);
    if (take_up_signed_run(folder, key, err) < 0)
        return -1;

    bool ran = open_site(&site, catalogue.folder, options, err) == 0 &&
               schedule_run(&site, plan, folder, err) == 0;
    site_close(&site);
    if (ran)
        return conclude_run(folder, &ending, err);
    struct error later;
    if (!folder_abandon(folder))
        conclude_run(folder, &ending, &later);
    return -1;
}
