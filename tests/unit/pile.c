/* A folder's gains and losses, one look at a time. exhaustion.c has whole logs. */
#include "harness/guest/neighbour/pile.h"
#include "tests/support/support.h"

/* Fills one file to this size in ten looks, and then empties it. */
static void fill_and_cut(struct pile *pile, long long size)
{
    for (long long held = size / 10; held <= size; held += size / 10)
        pile_update(pile, size / 10, held, 1);
    pile_update(pile, 0, 0, 1);
}

Test(pile, one_that_is_idle_or_only_shrinks_has_no_limit)
{
    struct pile pile = {0};
    cr_assert_not(pile_has_limit(&pile));
    pile_update(&pile, 1000, 1000, 1);
    for (long long held = 1000; held >= 0; held -= 100)
        pile_update(&pile, 0, held, 1);
    cr_assert_not(pile_has_limit(&pile));
}

Test(pile, a_limit_takes_two_cuts_with_more_after_each)
{
    struct pile pile = {0};
    fill_and_cut(&pile, 1000);
    fill_and_cut(&pile, 1000);
    cr_assert_not(pile_has_limit(&pile));
    pile_update(&pile, 100, 100, 1);
    cr_assert(pile_has_limit(&pile));
}

Test(pile, a_slightly_higher_look_is_no_growth_but_a_much_higher_one_is)
{
    struct pile pile = {0};
    pile_update(&pile, 1000, 1000, 1);
    pile_update(&pile, 0, 0, 1);
    for (int i = 0; i < 2; i++)
        fill_and_cut(&pile, 1000);
    pile_update(&pile, 1100, 1100, 1);
    cr_assert(pile_has_limit(&pile));
    pile_update(&pile, 900, 2000, 1);
    cr_assert_not(pile_has_limit(&pile));
}

Test(pile, small_files_beside_a_limited_log_are_no_growth_unless_more_output_follows)
{
    struct pile pile = {0};
    for (int i = 0; i < 3; i++)
        fill_and_cut(&pile, 1000);
    pile_update(&pile, 10, 10, 2);
    pile_update(&pile, 10, 20, 3);
    cr_assert(pile_has_limit(&pile));
    pile_update(&pile, 100, 120, 3);
    cr_assert_not(pile_has_limit(&pile));
}

Test(pile, one_that_doubles_between_cuts_has_no_limit)
{
    struct pile pile = {0};
    for (long long size = 1000; size < 1000000; size *= 2) {
        fill_and_cut(&pile, size);
        cr_assert_not(pile_has_limit(&pile), "%lld", size);
    }
}

Test(pile, small_losses_are_no_rotation)
{
    struct pile pile = {0};
    pile_update(&pile, 1600, 1600, 1);
    for (long long i = 1; i <= 100; i++)
        pile_update(&pile, 20, 1600 + i, 1);
    cr_assert_not(pile_has_limit(&pile));
}
