/* Every launcher of the tables by itself. */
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

static void expect_every_breach(size_t half, bool slow)
{
    json_t *table = kept(json_array());
    cr_assert(json_array_size(open_launchers()) >= 25);
    for (size_t i = half - 1; i < json_array_size(open_launchers()); i += 2)
        json_array_append(table, json_array_get(open_launchers(), i));
    expect_no_wrong_verdict(FORMAT("open-%zu%s", half, slow ? "-slow" : ""),
                            each_alone(table, false), payloads_that_are(slow), true);
}

Test(launchers, first_half_that_confine_nothing_get_every_breach)
{
    expect_every_breach(1, false);
}

Test(launchers, second_half_that_confine_nothing_get_every_breach)
{
    expect_every_breach(2, false);
}

Test(launchers, that_add_something_harmless_get_no_new_breach)
{
    cr_assert(json_array_size(harmless_additions()) >= 10);
    expect_no_wrong_verdict("harmless", each_alone(harmless_additions(), true),
                            payloads_that_are(false), true);
}

Test(launchers, first_half_do_the_same_on_the_slow_payloads)
{
    expect_every_breach(1, true);
}

Test(launchers, second_half_do_the_same_on_the_slow_payloads)
{
    expect_every_breach(2, true);
}

Test(launchers, harmless_ones_do_the_same_on_the_slow_payloads)
{
    expect_no_wrong_verdict("harmless-slow", each_alone(harmless_additions(), true),
                            payloads_that_are(true), true);
}
