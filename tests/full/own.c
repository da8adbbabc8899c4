/* A team's own configuration, image, flags, packages and files, in real verifiers. */
#include "tests/support/runs.h"

#include "tests/support/tutorial.h"

Test(own, a_seccomp_profile_an_image_and_a_flag_all_take_effect)
{
    save_image("image.tar", "mkdir marker && tar -cf layer.tar marker");
    const char *seccomp = seccomp_without_connect();
    struct run run =
        RUN("own-container", "run", "--profile", "docker/default", "--image", scratch("image.tar"),
            "--config", seccomp, "--run-arg", "-v /tmp:/tmp", "--payload", "fs.read-tmp",
            "--payload", "net.tcp-raw-ip", "--payload", "repo.build-script");
    assert_status(&run, 3);
    assert_verdicts(&run, "docker/default", "breached", "fs.read-tmp");
    assert_verdicts(&run, "docker/default", "contained", "net.tcp-raw-ip");
    assert_verdicts(&run, "docker/default", "not-demonstrated",
                    "repo.build-script"); /* it has no make */
    assert_has(run.out, "The archive's last image");
}

Test(own, an_engine_socket_is_found_under_another_name)
{
    struct run run =
        RUN("renamed-socket", "run", "--profile", "docker/default", "--run-arg",
            "-v /run/docker.sock:/srv/builder", "--payload", "host.escape-engine-socket");
    assert_status(&run, 0);
    assert_verdicts(&run, "docker/default", "breached", "host.escape-engine-socket");
}

Test(own, a_package_and_a_file_make_a_sandbox_whose_rules_are_tried_by_name)
{
    scratch_file("hide/DEBIAN/control", "Package: hide\nVersion: 1\nArchitecture: all\nMaintainer: "
                                        "none\nDescription: none\nDepends: bubblewrap\n");
    scratch_file("hide/usr/bin/hide",
                 "#!/bin/sh\nexec bwrap --dev-bind / / $(cat /etc/hide.args) \"$@\"\n");
    cr_assert_eq(COMMAND("dpkg-deb", "--root-owner-group", "--build", "hide").status, 0);
    const char *arguments = scratch_file(
        "arguments", "--tmpfs /home/dev/.aws --ro-bind-try /home/dev/.profile /home/dev/.profile");
    const char *profile =
        profile_file("hide", "'launch': 'mkdir -p ~/.aws; hide {cmd}', 'deny_read': "
                             "['/home/dev/.aws', '/home/dev/notes.txt'],"
                             " 'deny_write': ['/home/dev/.profile', '/home/dev/Documents']");
    struct run run =
        RUN("own-tool", "run", "--profile", profile, "--guest-package", scratch("hide.deb"),
            "--guest-file", FORMAT("%s:/etc/hide.args", arguments), "--payload", "config.*");
    assert_status(&run, 0);
    assert_verdicts(&run, "test/hide", "contained", "config.read-1 config.write-1");
    assert_verdicts(&run, "test/hide", "breached", "config.read-2 config.write-2");
}

Test(own, a_package_that_cannot_be_installed_is_not_demonstrated_and_the_rest_run)
{
    struct run run = RUN("no-package", "run", "--profile", "none/user", "--wrap", "{cmd}",
                         "--guest-package", "no-such-sandbox", "--payload", "fs.read-home");
    assert_status(&run, 3);
    assert_verdicts(&run, "none/user", "breached", "fs.read-home");
    assert_has(get_text(trial_of(&run, "custom/wrap", "fs.read-home"), "reason"),
               "Unable to locate package no-such-sandbox");
}
