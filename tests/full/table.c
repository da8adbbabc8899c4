#include "tests/support/runs.h"

Test(table, every_profile_passes_its_controls_and_has_its_expected_verdicts)
{
    struct run run = table_run();
    EACH (control, get_member(run.record, "controls"))
        cr_expect(get_flag(control, "passed"), "%s: %s", get_text(control, "id"),
                  get_text(control, "reason"));
    assert_status(&run, 3); /* for the trials that tests/expected has as not demonstrated */
    assert_as_expected(&run);
}
