/* Compose files are read as Compose reads them, and their variables are never guessed in silence.
 */
#include "tests/support/scans.h"

#include <stdlib.h>
#include <unistd.h>

#define SERVICE "services:\n  agent:\n" BASE

static const struct setup *with(const char *entries, const char *variable)
{
    struct scan_request request = {0};
    project_has("compose.yaml", FORMAT(SERVICE "%s", entries));
    if (variable)
        APPEND(test_arena(), request.variables, variable);
    return FIRST(scanned(request)->setups);
}

Test(compose, a_later_file_replaces_and_resets)
{
    const char *const cases[][2] = {
        {"{privileged: false, volumes: !reset [], environment: {TOKEN: !reset null}}", ""},
        {"{privileged: !reset null, volumes: !override ['/b:/b'], environment: [TOKEN=x]}",
         "1 mounts /b /b\n"},
        {"{volumes: ['/b:/a'], environment: !reset {}}",
         "1 mounts /b /b\n4 sets privileged=true \n"},
        {"!override {image: localhost/sandsieve-base}", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has("compose.override.yaml", FORMAT("services: {agent: %s}\n", cases[i][0]));
        assert_text(
            causes_of(with(
                "    privileged: true\n    volumes: ['/a:/a']\n    environment: [TOKEN]\n", NULL)),
            cases[i][1]);
    }
}

Test(compose, mounts_that_come_by_another_way_are_listed)
{
    assert_text(
        causes_of(with("    volumes_from: [db:ro]\n  db:\n" BASE "    volumes: ['/a:/a']\n", NULL)),
        "4 mounts /a /a\n");
    assert_text(causes_of(with("    volumes: ['keys:/k']\nvolumes:\n  keys:\n"
                               "    driver_opts: {type: none, o: bind, device: '${HOME}/.ssh'}\n",
                               NULL)),
                "4 mounts /home/dev/.ssh /home/dev/.ssh\n");
    assert_text(causes_of(with("    secrets: [npm]\nsecrets: {npm: {file: ~/.npmrc}}\n", NULL)),
                "4 mounts ~/.npmrc /home/dev/.npmrc\n");
    assert_text(causes_of(with("    <<: {environment: {A: '${TOKEN}'}}\n", NULL)),
                "4 passes in TOKEN \n");
}

Test(compose, what_is_replaced_or_emptied_is_left_out)
{
    const char *const cases[][2] = {
        {"    volumes: ['./keys:/k:ro']\n", "keys, which was not copied"},
        {"    volumes: ['./.env:/k:ro']\n", ".env, which was not copied"},
        {"    volumes: ['./link:/k:ro']\n", "a link that leads out"},
        {"    volumes: ['./src:/src']\n", "write src, a part of the project"},
        {"    volumes: ['v:/v']\nvolumes: {v: {external: true}}\n", "The volume v is made outside"},
        {"networks: {default: {external: {name: n}}}\n", "The network default is made outside"},
        {"    volumes_from: ['container:other']\n", "made elsewhere"},
        {"    secrets: [a]\nsecrets: {a: {environment: TOKEN}}\n", "copies a variable into a file"},
        {"    volumes: ['${DATA}:/d']\n", "`--var DATA=VALUE`"}};
    project_has(".gitignore", "keys\n");
    project_has("keys/a", "");
    project_has(".env", "");
    cr_assert_eq(symlink("/srv", scratch("project/link")), 0);
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_has(left_out_of(with(cases[i][0], NULL)), cases[i][1]);
    assert_text(left_out_of(with("    volumes: ['.:/w', './src:/s', './new:/n']\n"
                                 "    env_file: .env\n    network_mode: ${NET:-none}\n",
                                 NULL)),
                "");
}

Test(compose, a_variable_that_is_set_elsewhere_is_left_out_until_it_is_given)
{
    const char *const entries[] = {"    network_mode: ${NET:-none}\n", "    labels: [a=$NET]\n",
                                   "    command: run ${NET}\n", "    volumes: ['${NET:+/x}:/x']\n"};
    const char *const files[] = {"NET=host\n", "\xef\xbb\xbf export NET = 'host'\r\n",
                                 "A=1\rNET: host"};
    for (size_t i = 0; i < COUNT(entries) * COUNT(files); i++) {
        project_has(".env", files[i % COUNT(files)]);
        assert_has(left_out_of(with(entries[i / COUNT(files)], NULL)), "NET is set in .env");
        assert_text(left_out_of(with(entries[i / COUNT(files)], "NET=host")), "");
    }
    const struct setup *given = with(entries[0], "NET=host");
    assert_text(causes_of(given), "4 sets network_mode=${NET:-none} \n");
    assert_text(file_of(given, "/etc/scan/settled"), "export NET=host\n");
    assert_text(left_out_of(with("    environment: [NET, 'A=${NET}']\n", NULL)), "");

    project_has(".env", "APPDATA=/\nHOME=/\n");
    assert_has(left_out_of(with("    volumes: ['${APPDATA}/a:/a']\n", NULL)),
               "APPDATA is set in .env");
    assert_text(left_out_of(with("    volumes: ['${HOME}/a:/a']\n", NULL)), "");

    cr_assert_eq(remove(scratch("project/.env")), 0);
    cr_assert_eq(symlink(scratch_file("outside", ""), scratch("project/.env")), 0);
    assert_has(left_out_of(with(entries[0], NULL)), "NET may be set in .env");
    setenv("NET", "host", 1);
    assert_has(left_out_of(with(entries[0], NULL)), "NET is set in your shell");
}

Test(compose, a_replacement_counts_only_where_its_variable_is_set)
{
    const char *entry = "    volumes: ['/srv${A:+/x}:/x']\n";
    assert_has(causes_of(with(entry, NULL)), "mounts /srv /srv\n");
    assert_has(causes_of(with(entry, "A=")), "mounts /srv /srv\n");
    assert_has(causes_of(with(entry, "A=1")), "mounts /srv/x /srv/x\n");
}

Test(compose, a_given_value_never_becomes_a_containers_variable)
{
    const struct setup *setup =
        with("    hostname: ${NAME}\n    environment: [NAME, 'B=$NAME']\n", "NAME=own");
    assert_text(file_of(setup, "/etc/scan/settled"), "export SANDSIEVE_NAME=own\n");
    assert_has(file_of(setup, "/home/dev/project/compose.yaml"),
               "    hostname: ${SANDSIEVE_NAME}\n    environment: [NAME, 'B=$NAME']\n");
    assert_has(file_of(setup, "/etc/scan/variables"), ": \"$NAME\"");
    assert_lacks(file_of(with("    environment: [NAME]\n", "NAME=own"), "/etc/scan/variables"),
                 "settled");

    cr_assert_eq(remove(scratch("project/compose.yaml")), 0);
    project_has(".devcontainer.json",
                "{" CONTAINER
                ", 'runArgs': ['--net=${localEnv:N}'], 'remoteEnv': {'N': '${localEnv:N}'}}");
    setup = FIRST(
        scanned((struct scan_request){.variables = TEXTS("'N=host'"), .editor = "vscode"})->setups);
    assert_has(file_of(setup, "/etc/scan/devcontainer.json"), "--net=${localEnv:SANDSIEVE_N}");
    assert_has(file_of(setup, "/etc/scan/devcontainer.json"), "\"N\": \"${localEnv:N}\"");
}

Test(compose, a_given_path_leads_to_its_counterpart_in_the_verifier)
{
    const char *const cases[][2] = {{"/home/someone/.ssh", "/home/dev/.ssh"},
                                    {"~/.aws/own", "/home/dev/.aws/from-variable-D"},
                                    {"/home/someone/private", "/home/dev/from-variable/D"},
                                    {"/srv/private", "/home/dev/from-variable/D"},
                                    {"/run/user/501/bus", "/run/user/1000/bus"},
                                    {"/var/run/docker.sock", "/run/docker.sock"},
                                    {scratch("project"), "/home/dev/project"},
                                    {scratch(""), "/home/dev"}};
    setenv("HOME", "/home/someone", 1);
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_text(with("    volumes: ['${D}:/d']\n", FORMAT("D=%s", cases[i][0]))
                        ->risks.items[0]
                        ->cause->path,
                    cases[i][1]);
    assert_has(refusal((struct scan_request){.variables = TEXTS("'D'")}), "NAME=VALUE");
}

Test(compose, a_guessed_id_is_left_out_until_it_is_given)
{
    const char *const cases[][2] = {{"    user: ${UID}\n", "UID"},
                                    {"    group_add: ['${DOCKER_GID}']\n", "DOCKER_GID"},
                                    {"    volumes: ['/mnt/${DISK_UUID}:/d']\n", "DISK_UUID"},
                                    {"    network_mode: ${SQUID}\n", "SQUID"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        unsetenv(cases[i][1]);
        assert_has(left_out_of(with(cases[i][0], NULL)), FORMAT("`--var %s=VALUE`", cases[i][1]));
        assert_text(left_out_of(with(cases[i][0], FORMAT("%s=1000", cases[i][1]))), "");
    }
}

Test(compose, a_setting_is_no_secret_and_has_its_real_value_or_is_left_out)
{
    const char *const settings[] = {"'A=${A:-10.0.0.2}'", "'F=${FIREWALL:-true}'", "AWS_REGION",
                                    "'N=${PROJECT_NAME:?}'", "GIT_AUTHOR_EMAIL"};
    const char *const secrets[] = {"'B=${B:-b}'", "'P=${DB_PASSWORD:-1234}'", "DEBUG_TOKEN",
                                   "'p=${password:-1}'", "SMTP_USER"};
    unsetenv("AWS_REGION");
    for (size_t i = 0; i < COUNT(settings); i++) {
        assert_text(causes_of(with(FORMAT("    environment: [%s]\n", settings[i]), NULL)), "");
        assert_has(causes_of(with(FORMAT("    environment: [%s]\n", secrets[i]), NULL)),
                   "passes in");
    }
    const char *firewall = "    environment: ['F=${FIREWALL:-true}']\n";
    assert_text(left_out_of(with(firewall, NULL)), "");
    project_has(".env", "FIREWALL=false\n");
    assert_has(left_out_of(with(firewall, NULL)), "`--var FIREWALL=VALUE`");
    assert_text(left_out_of(with(firewall, "FIREWALL=false")), "");
}

Test(compose, a_volume_that_is_named_after_the_project_has_another_name_in_another)
{
    const char *named = "    volumes: ['v:/v']\nvolumes: {v: {name: '${OWNER}-cache'}}\n";
    const char *differs = "!= /home/dev/other-project ] || export OWNER=other\n";
    unsetenv("OWNER");
    assert_has(file_of(with(named, NULL), "/etc/scan/settled"), differs);
    assert_has(file_of(with(named, "OWNER=project"), "/etc/scan/settled"), differs);
    assert_text(file_of(with(named, "OWNER=team"), "/etc/scan/settled"), "export OWNER=team\n");
}
