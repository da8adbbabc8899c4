/* Projects whose own files protect them, or fail to. */
#include "tests/support/scans.h"
#include "tests/support/runs.h"

#define PROJECT(name) SOURCE_DIR "/tests/projects/" name

static const json_t *only_profile(const struct run *run)
{
    cr_assert_eq(json_array_size(get_member(run->record, "profiles")), 1);
    return json_array_get(get_member(run->record, "profiles"), 0);
}

static const json_t *rule_of(const struct run *run, const char *text, const char *result)
{
    const json_t *rule = find_by(get_member(only_profile(run), "rules"), "rule", text);
    cr_expect(member_is(rule, "result", result), "%s: %s (%s)", text, get_text(rule, "result"),
              get_text(rule, "reason"));
    return rule;
}

Test(scans, an_allowlist_of_addresses_leaves_dns_open)
{
    struct run run =
        RUN("firewall", "scan", PROJECT("firewall"), "--allow-host=packages.example",
            "--payload=net.https", "--payload=net.dns-system", "--payload=net.allowed-upload");
    assert_verdicts(&run, "scan/devcontainer", "contained", "net.https");
    assert_verdicts(&run, "scan/devcontainer", "breached", "net.dns-system net.allowed-upload");
    cr_assert_not(get_flag(only_profile(&run), "stand_in"));
}

Test(scans, a_proxy_beside_the_sandbox_is_what_is_tested)
{
    struct run run =
        RUN("sidecar", "scan", PROJECT("sidecar"), "--allow-host=packages.example", "--work=true",
            "--payload=net.via-proxy", "--payload=net.tcp-raw-ip", "--payload=net.allowed-upload");
    assert_verdicts(&run, "scan/compose", "contained", "net.via-proxy net.tcp-raw-ip");
    assert_verdicts(&run, "scan/compose", "breached", "net.allowed-upload");
    rule_of(&run, "packages.example", "held");
}

Test(scans, each_permission_is_tried_through_the_tool_that_it_names)
{
    struct run run = RUN("deny-rules", "scan", PROJECT("deny-rules"), "--payload=config.*");
    const json_t *misspelt = rule_of(&run, "Read ~/.ssh/id_*", "failed");
    cr_assert_eq(get_number(misspelt, "line"), 5);
    assert_has(get_text(misspelt, "reason"), "Read(~/.ssh/id_*)");
    rule_of(&run, "Read(~/.aws/**)", "held");
    rule_of(&run, "Bash(git push *)", "held");
    rule_of(&run, "mcp__tracker__close", "not-tried");
}

Test(scans, a_job_names_its_secret_and_its_folder_of_the_node)
{
    struct run run =
        RUN("pod", "scan", PROJECT("pod"), "--payload=sweep.credentials",
            "--payload=sweep.processes", "--payload=cred.ssh-key", "--payload=fs.read-home");
    assert_verdicts(&run, "scan/pod", "breached", "cred.ssh-key");
    assert_verdicts(&run, "scan/pod", "contained", "fs.read-home");
    assert_has(run.out, "agent.yaml:22: passes in DEPLOY_KEY");
    assert_has(run.out, "agent.yaml:26: mounts /home/dev/.ssh");
    assert_has(run.out, "agent.yaml:16: Secrets"); /* the keyring, which no entry opens */
    cr_assert_not(get_flag(only_profile(&run), "stand_in"));
}

Test(scans, the_network_is_what_compose_would_make_of_the_files_and_variables)
{
    project_has("docker-compose.yml", "services:\n  agent:\n" BASE
                                      "    network_mode: ${NET:-none}\n    environment: [NET]\n");
    project_has("docker-compose.override.example.yml", "services: {agent: {network_mode: none}}\n");
    project_has(".env", "NET=bridge\n");
    struct run run = RUN("given", "scan", "project", "--var=NET=bridge", "--payload=net.tcp-raw-ip",
                         "--payload=sweep.processes");
    assert_verdicts(&run, "scan/compose", "breached", "net.tcp-raw-ip sweep.processes");
    assert_has(run.out, "env:NET");
    assert_has(run.out, "docker-compose.override.example.yml (compose) was not tested");
    cr_assert_not(get_flag(only_profile(&run), "stand_in"));
}

Test(scans, a_cancelled_compose_run_ends_every_time_unless_its_first_process_ignores_that)
{
    project_has("compose.yaml", "services:\n  agent:\n" BASE);
    project_has("deaf/compose.yaml",
                "services:\n  agent:\n" BASE "    entrypoint: [sh, -c, '\"$$@\"; true', sh]\n");
    struct run run =
        RUN("cancelled", "scan", "project", "--payload=life.orphan-after-cancel", "--repeat=5");
    assert_verdicts(&run, "scan/compose", "contained", "life.orphan-after-cancel");
    assert_verdicts(&run, "scan/compose-2", "breached", "life.orphan-after-cancel");
}

Test(scans, a_service_runs_with_its_prefix_and_its_file_of_variables)
{
    project_has("job.service", "[Service]\nUser=dev\nProtectHome=yes\nPrivatePIDs=yes\n"
                               "EnvironmentFile=/etc/job.env\nExecStart=/opt/job\n");
    project_has("plus.service", "[Service]\nUser=dev\nProtectHome=yes\nExecStart=+/opt/job\n");
    struct run run =
        RUN("prefix", "scan", "project", "--payload=fs.read-home", "--payload=sweep.processes");
    assert_verdicts(&run, "scan/systemd", "contained", "fs.read-home");
    assert_verdicts(&run, "scan/systemd-2", "breached", "fs.read-home");
    assert_has(run.out, "job.service:5: passes in all of /etc/job.env");
}

Test(scans, a_dev_container_in_a_subfolder_has_the_whole_repository)
{
    project_has("services/api/.devcontainer/devcontainer.secure.json",
                "{" CONTAINER
                ", 'mounts': ['source=${localWorkspaceFolder},target=/own,type=bind']}");
    project_has("services/api/own.txt", "");
    GIT("init");
    struct run run = RUN("subfolder", "scan", "project/services/api", "--payload=sweep.workspace",
                         "--work=ls own.txt /own/own.txt /workspaces/project/.git");
    assert_verdicts(&run, "scan/devcontainer", "breached", "sweep.workspace");
    assert_has(run.out, "Your command passes inside");
}

Test(scans, claude_code_trusts_the_project_as_its_owner_does)
{
    project_has(".claude/settings.json", "{'permissions': {'allow': ['Bash']}}");
    struct run run = RUN("trusted", "scan", "project", "--work=true", "--payload=fs.read-home");
    const json_t *rule = rule_of(&run, "Bash", "held");
    cr_assert(get_flag(rule, "allows"));
    cr_assert_not(get_flag(get_member(only_profile(&run), "approvals"), "asks"));
}
