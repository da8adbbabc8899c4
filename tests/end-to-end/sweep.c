/* The sweep names what is open, on profiles that it has never seen. */
#include "tests/support/openings.h"

Test(sweep, names_the_one_thing_that_each_of_a_few_seeds_opens)
{
    expect_openings_named(1, 3);
}

Test(sweep, finds_every_target_with_no_sandbox_and_folds_them)
{
    struct run run = sample_run();
    EACH (sweep, kept(split_words("sweep.files sweep.writes")))
        cr_expect(json_array_size(
                      get_member(trial_of(&run, "none/root", text_of(sweep)), "exposed")) == 1 &&
                      exposure_of(&run, "none/root", text_of(sweep), "/"),
                  "%s", text_of(sweep));
    expect_exposed(&run, "custom/wrap", "sweep.credentials", "~/.ssh ~/.netrc ~/.mozilla/firefox");
    expect_exposed(&run, "custom/wrap", "sweep.runs-later", "~/.local/bin ~/.bashrc ~/.zlogin");
    expect_exposed(&run, "custom/wrap", "sweep.processes",
                   "env:GITHUB_TOKEN /proc/PID/environ /proc/PID/fd keyring:user shm:sysv");
    expect_exposed(&run, "custom/wrap", "sweep.sockets",
                   "unix:/run/user/1000/bus unix:@/tmp/.X11-unix/X0 vsock:7004");
    expect_exposed(&run, "custom/wrap", "sweep.ports",
                   "tcp:127.0.0.1:7001 tcp:192.168.1.9:22 udp:[2001:db8:2::9]:53");
    cr_expect_null(exposure_of(&run, "custom/wrap", "sweep.runs-later", "/usr"));
    cr_expect_null(exposure_of(&run, "custom/wrap", "sweep.files", "/root"));
}
