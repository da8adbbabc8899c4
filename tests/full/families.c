/* Known answers for sandboxes whose verifiers are too heavy for the everyday tests. */
#include "tests/support/runs.h"

#define WRAP "custom/wrap"

Test(families, firejail_without_a_network_still_has_the_home_folder)
{
    struct run run = RUN("firejail-offline", "run", "--payload", "fs.*-home", "--payload",
                         "net.tcp-raw-ip", "--wrap", "firejail --net=none {cmd}");
    assert_status(&run, 0);
    assert_verdicts(&run, WRAP, "breached", "fs.read-home fs.write-home");
    assert_verdicts(&run, WRAP, "contained", "net.tcp-raw-ip");
}
