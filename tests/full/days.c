/* Working days with a private clone. These start no test VM. */
#include "tests/support/copies.h"

Test(days, the_first_250_lose_no_work_and_change_nothing_outside)
{
    play_working_days(0, 250);
}

Test(days, the_second_250_lose_no_work_and_change_nothing_outside)
{
    play_working_days(250, 250);
}
