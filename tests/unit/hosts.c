/* What ./dev makes of the machine that it is on. */
#include "tests/support/support.h"

static struct outcome dev_help_on(const char *id, const char *version)
{
    const char *file = scratch_file(
        "os-release", FORMAT("PRETTY_NAME=\"That one\"\nID=%s\nVERSION_ID=\"%s\"\n", id, version));
    return COMMAND("env", FORMAT("OS_RELEASE=%s", file), FORMAT("%s/dev", SOURCE_DIR), "help");
}

Test(hosts, an_old_release_is_refused_at_once)
{
    assert_has(dev_help_on("ubuntu", "22.04").err, "That one is too old");
    cr_assert_eq(dev_help_on("debian", "11").status, 4);
    cr_assert_eq(dev_help_on("debian", "13").status, 0);
    cr_assert_eq(dev_help_on("ubuntu", "24.04").status, 0);
    cr_assert_eq(dev_help_on("fedora", "9").status, 0);
}
