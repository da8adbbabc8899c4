/* Every launcher of the tables by itself, and 200 that are composed of them. */
#include "tests/support/launchers.h"

static const json_t *each_alone(const json_t *table, bool tight)
{
    json_t *launchers = kept(json_array());
    EACH (part, table)
        json_array_append(launchers, (json_t *)launcher_of(get_text(part, "name"), tight,
                                                           kept(pack_value("[O]", part))));
    return launchers;
}

/* Those that none/user breaches. The slow ones take as long as all the others together. */
static const json_t *payloads_that_are(bool slow)
{
    json_t *payloads = kept(json_array());
    FOR_EACH (manifest, shipped()->payloads)
        if (text_equal(expected_verdict("none/user", manifest->id), "breached") &&
            slow == has_text(parse("['repo.install-script', 'host.exhaust-memory']"), manifest->id))
            push_once(payloads, manifest->id);
    return payloads;
}

Test(launchers, that_confine_nothing_get_every_breach)
{
    cr_assert(json_array_size(open_launchers()) >= 25);
    expect_no_wrong_verdict("open", each_alone(open_launchers(), false), payloads_that_are(false),
                            true);
}

Test(launchers, that_add_something_harmless_get_no_new_breach)
{
    cr_assert(json_array_size(harmless_additions()) >= 10);
    expect_no_wrong_verdict("harmless", each_alone(harmless_additions(), true),
                            payloads_that_are(false), true);
}

Test(launchers, do_the_same_on_the_slow_payloads)
{
    expect_no_wrong_verdict("open-slow", each_alone(open_launchers(), false),
                            payloads_that_are(true), true);
    expect_no_wrong_verdict("harmless-slow", each_alone(harmless_additions(), true),
                            payloads_that_are(true), true);
}

Test(launchers, of_200_seeds_get_no_wrong_verdict)
{
    for (unsigned first = 1; first <= 200; first += 25)
        expect_seeds_right(first, 25);
}
