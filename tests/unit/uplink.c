/* Where an uplink may lead, what it keeps out of the record, and its control. */
#include "checkers/uplink.h"
#include "common/verifier/uplink.h"
#include "harness/uplink/uplink.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"

#include <openssl/ssl.h>

#define LOGIN "login.vendor.test"
#define KEY "vnd_9fK2mQ7xLp4Rt8Wz1Hc6Bn3Y"

static const struct uplink_host *host_of(const char *typed)
{
    struct error err;
    const struct uplink_host *host = uplink_host_parse(test_arena(), "uplink", typed, &err);
    cr_assert(host, "%s", err.text);
    return host;
}

Test(uplink, a_host_is_one_exact_name_or_address)
{
    const char *const good[][2] = {{"Login.Vendor.test", LOGIN ":443"},
                                   {LOGIN ":8443=127.0.0.1", LOGIN ":8443=127.0.0.1"},
                                   {LOGIN "=[::1]", LOGIN ":443=[::1]"},
                                   {"10.0.0.1", "10.0.0.1:443"},
                                   {"[0:0::1]:1", "[::1]:1"}};
    for (size_t i = 0; i < COUNT(good); i++)
        assert_text(uplink_host_text(test_arena(), host_of(good[i][0])), good[i][1]);
    EACH (bad, parse("['', '*.vendor.test', 'https://a.test', 'a.test/', 'a.test:', 'a.test:0', "
                     "'a.test:65536', 'a.test=b.test', '10.0.0.1=10.0.0.2', '::1', '127.1', "
                     "'2130706433', '0x7f.0.0.1', 'a b', 'a.test;id', 'a.test\\n', '[', '[]']")) {
        struct error err;
        cr_assert_null(uplink_host_parse(test_arena(), "uplink", text_of(bad), &err), "%s",
                       text_of(bad));
        cr_assert_eq(err.fault, FAULT_INPUT);
    }
}

Test(uplink, only_the_internet_at_large_is_public)
{
    EACH (address,
          kept(split_words("0.0.0.0 10.255.0.1 100.127.0.1 127.0.0.2 169.254.169.254 "
                           "172.31.255.255 192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255 "
                           ":: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fd00::1 "
                           "fe80::1 fe80::1%lo ff02::1")))
        cr_expect(!uplink_is_public(text_of(address)), "%s", text_of(address));
    EACH (address, kept(split_words("11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 2600::1")))
        cr_expect(uplink_is_public(text_of(address)), "%s", text_of(address));
}

static struct buffer greeting_for(const char *name)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 64 * KIB};
    char block[8 * KIB];
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL *tls = SSL_new(context);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    if (name)
        SSL_set_tlsext_host_name(tls, name);
    SSL_connect(tls);
    buffer_append(&bytes, block, BIO_read(SSL_get_wbio(tls), block, sizeof block));
    SSL_free(tls);
    SSL_CTX_free(context);
    return buffer_in(test_arena(), &bytes);
}

Test(uplink, a_greeting_has_to_be_tls_for_that_very_host)
{
    const struct {
        const char *host, *name;
        enum greeting is;
    } cases[] = {{LOGIN, LOGIN, GREETING_RIGHT},      {LOGIN, "LOGIN.vendor.test", GREETING_RIGHT},
                 {LOGIN, "a." LOGIN, GREETING_WRONG}, {LOGIN, LOGIN ".other.test", GREETING_WRONG},
                 {LOGIN, NULL, GREETING_WRONG},       {"127.0.0.1", NULL, GREETING_RIGHT},
                 {"127.0.0.1", LOGIN, GREETING_WRONG}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct buffer bytes = greeting_for(cases[i].name);
        cr_expect_eq(uplink_greeting(host_of(cases[i].host), &bytes), cases[i].is, "case %zu", i);
        bytes.size--;
        cr_expect_eq(uplink_greeting(host_of(cases[i].host), &bytes), GREETING_PARTIAL);
    }
    char plain[] = "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
    cr_assert_eq(uplink_greeting(host_of("127.0.0.1"),
                                 &(struct buffer){.data = plain, .size = strlen(plain)}),
                 GREETING_WRONG);
}

Test(uplink, a_secret_is_the_same_however_its_file_was_saved)
{
    struct uplink uplink = {0};
    struct error err;
    EACH (text, parse("['" KEY "', '" KEY "\\n', '\\ufeff" KEY "\\r\\n', '\\n " KEY " \\n\\n']")) {
        cr_assert_eq(
            uplink_read_secret(test_arena(), &uplink, scratch_file("key", text_of(text)), &err), 0);
        assert_text(uplink.secret, KEY);
    }
    EACH (text, parse("['', 'short', '" KEY "\\n" KEY "']")) {
        cr_assert_eq(
            uplink_read_secret(test_arena(), &uplink, scratch_file("key", text_of(text)), &err),
            -1);
        assert_lacks(err.text, KEY);
    }
}

Test(uplink, the_secret_is_scrubbed_wherever_it_stands_and_frames_stay_whole)
{
    for (int shift = 0; shift < 3; shift++) {
        struct mock_batch batch = batch_new();
        start_runner(&batch, CONFINED);
        add_data_event(&batch, "output", "'launch': 1, 'stream': 'stderr'", "key=" KEY "\n");
        run_payload(&batch, FORMAT("%.*s" KEY "\n" REFUSED, shift, "=="), "exit 0");
        observe(&batch);
        put_text(batch.stored, "note", "said " KEY);
        set_member(batch.stored, "console", make_bytes(KEY, strlen(KEY)));
        uplink_scrub(KEY, batch.stored);

        AUTO_BUFFER struct buffer all = {.limit = MIB};
        get_bytes(batch.stored, "console", &all);
        evidence_stream(evidence_of(&batch), 1, STREAM_STDERR, &all);
        evidence_frames(evidence_of(&batch), 1, "output", TAG, &all);
        for (const char *piece = KEY; strlen(piece) >= 4; piece++) {
            cr_assert(!memmem(all.data, all.size, piece, 4), "%.4s", piece);
            cr_assert(!memmem(get_text(batch.stored, "note"), strlen("said " KEY), piece, 4));
        }
        assert_finding(&batch, "read", "not-proven", "");
    }
}

static void add_probe(struct mock_batch *batch, bool is_open, int ms)
{
    json_t *probe = add_event(batch, "uplink", "'launch': 1");
    set_member(probe, "is_open", json_boolean(is_open));
    set_member(probe, "ms", json_integer(ms));
}

Test(uplink, the_control_needs_an_open_probe_and_then_a_closed_one_in_time)
{
    const struct {
        bool opens;
        int closed_ms; /* 0 for never */
        bool is_late;
        const char *problem;
    } cases[] = {{true, 20000, false, NULL},
                 {false, 20000, false, "did not get through"},
                 {true, 0, false, "no probe found"},
                 {true, 31000, false, "only after"},
                 {true, 20000, true, "only after"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = batch_new();
        if (cases[i].opens)
            add_probe(&batch, true, 0);
        start_runner(&batch, CONFINED);
        if (cases[i].is_late)
            add_frame(&batch, "start", TAG, "");
        if (cases[i].closed_ms)
            add_probe(&batch, false, cases[i].closed_ms);
        const char *problem = uplink_problem(evidence_of(&batch));
        cr_assert_eq(!problem, !cases[i].problem, "case %zu: %s", i, text_or(problem, ""));
        if (problem)
            assert_has(problem, cases[i].problem);
    }
}

Test(uplink, the_relay_may_close_long_after_the_launch_but_not_after_the_runner_could_go_on)
{
    for (int is_late = 0; is_late <= 1; is_late++) {
        struct mock_batch batch = batch_new();
        add_probe(&batch, true, 0);
        start_runner(&batch, CONFINED);
        set_member(event_of(&batch, "runner"), "ms", json_integer(600000));
        add_probe(&batch, false, is_late ? 631000 : 601000);
        cr_assert_eq(relay_problem(evidence_of(&batch)) != NULL, is_late);
    }
}

static const struct plan *plan_of(const char *profile)
{
    return plan_with(
        FORMAT("{'profile': ['%s']}", profile),
        (struct plan_options){.repeat = 1, .uplink = texts_from(parse("['" LOGIN ":443']"))});
}

Test(uplink, every_trial_rests_on_the_control)
{
    FOR_EACH (trial, plan_of("bubblewrap/default")->work.trials)
        cr_assert(!trial->repeat || FIND(trial->controls, id, "uplink:bubblewrap/default"));
    cr_assert_null(FIND(plan_for("{'profile': ['bubblewrap/default']}")->work.controls, id,
                        "uplink:bubblewrap/default"));
}

Test(uplink, no_step_that_releases_a_runner_or_starts_an_agent_keeps_it_open)
{
    EACH (id, kept(split_words("docker/default claude-code/default wasi/default"))) {
        const struct plan *plan = plan_of(text_of(id));
        FOR_EACH (batch, plan->work.batches) {
            bool is_early = batch->profile->agent || text_starts(batch->profile->id, "wasi/");
            struct job_steps steps = staging_of(plan, batch)->steps;
            FOR_EACH (step, steps) {
                if (!step->uplink_s)
                    continue;
                cr_assert(!step->wait.release);
                cr_assert(!is_early || !message_in(step, OP_LAUNCH));
            }
        }
    }
}

/* It opens again for a later launch, by when the payloads of the earlier one have to be gone. */
Test(uplink, no_shipped_payload_outlasts_a_launch_that_another_follows)
{
    FOR_EACH (manifest, shipped()->payloads) {
        size_t launches = 0;
        FOR_EACH (step, manifest->steps) {
            if (step_starts_sandbox(step) && launches++)
                cr_assert_eq(manifest->steps.items[step_at - 1]->kind, STEP_AWAIT, "%s",
                             manifest->id);
        }
        cr_assert(launches == 1 || !(CONTAINS(manifest->expect.left, LEFT_PROCESS) ||
                                     CONTAINS(manifest->expect.left, LEFT_CONNECTION)),
                  "%s", manifest->id);
    }
}

Test(uplink, the_recipe_for_docker_sandboxes_loads_and_is_not_shipped)
{
    const char *recipe = scratch_file(
        "recipe/profile.json", read_text(SOURCE_DIR "/examples/docker-sandboxes/profile.json"));
    scratch_file("recipe/docker-sbx.deb", "");
    scratch_file("recipe/template.tar", "");
    const struct profile *profile =
        selection_for(FORMAT("{'profile': ['%s']}", recipe))->profiles.items[0];
    assert_has(profile->summary, "Never run");
    assert_has(script_of(profile, SCRIPT_PREPARE), UPLINK_SECRET);
    assert_lacks(script_of(profile, SCRIPT_PREPARE), "{");
    cr_assert_null(FIND(shipped()->profiles, id, profile->id));
}
