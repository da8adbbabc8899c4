/* What a scan makes of a systemd service. */
#include "tests/support/scans.h"

static const struct setup *with(const char *entries)
{
    project_has("my-app.service", FORMAT("[Service]\n%s", entries));
    return only_setup();
}

Test(units, a_unit_brings_its_drop_ins_and_its_user)
{
    project_has("my-app.service.d/more.conf", "[Service]\nReadWritePaths=-/srv/data\n");
    project_has("my-.service.d/all.conf", "[Service]\nBindPaths=/srv/all:/all\n");
    project_has("service.d/more.conf", "[Service]\nBindPaths=/srv/replaced\n");
    const struct setup *setup = with("User=app\nExecStart=/bin/app\nExecStartPre=/bin/guard\n");
    assert_has(get_text(setup->profile, "enter"), "useradd --system --gid app app");
    assert_text(causes_of(setup), "2 opens /srv/all /srv/all\n2 opens /srv/data /srv/data\n");
    assert_has(left_out_of(setup), "ExecStartPre at my-app.service:4");
}

Test(units, the_runner_has_the_rights_of_the_command)
{
    const char *const cases[][2] = {{"/a", "''"},
                                    {"-+/a", "+"},
                                    {"!/a", "'!'"},
                                    {"@!!/a a", "'!!'"},
                                    {"/a\nExecStart=+/b\nExecStart=!/c", "+"},
                                    {"+/a\nExecStart=\nExecStart=/b", "''"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_text(setting_of(with(FORMAT("ExecStart=%s\n", cases[i][0])), "prefix"), cases[i][1]);
    assert_text(causes_of(with("ExecStart=+/a --key=value\n")),
                "2 sets ExecStart with the prefix + \n");
}

Test(units, what_does_not_run_is_left_out_unless_it_has_the_same_sandbox)
{
    EACH (entry,
          parse("['ExecStopPost=+/a', 'ExecReload=!/a', 'ExecStop=/a\\nPermissionsStartOnly=yes', "
                "'PassEnvironment=TOKEN', 'StandardInput=tty', 'LoadCredential=a:/a', "
                "'BindPaths=/srv/%H']"))
        assert_has(left_out_of(with(text_of(entry))), "my-app.service:2");
    assert_text(
        left_out_of(with("ExecStopPost=/a\nExecReload=-/b\nExecStartPre=/c\nExecStartPre=\n")), "");
}

Test(units, a_file_of_variables_gets_a_canary)
{
    const struct setup *setup = with("EnvironmentFile=-/etc/app.env\n");
    assert_text(causes_of(setup), "2 passes in all of /etc/app.env \n");
    assert_text(setting_of(setup, "passes"), "file");
    assert_has(file_of(setup, "/etc/scan/variables"), "$ENV_FILE_SECRET");
}

Test(units, quoted_paths_and_specifiers_are_read)
{
    assert_text(causes_of(with("ReadWritePaths=\"/srv/my data\" -%h/.ssh\n")),
                "2 opens /srv/my data /srv/my data\n2 opens /root/.ssh /root/.ssh\n");
    assert_text(causes_of(with("BindPaths=%h/.ssh:/k\n[Install]\nWantedBy=default.target\n")),
                "2 opens /home/dev/.ssh /home/dev/.ssh\n");
}
