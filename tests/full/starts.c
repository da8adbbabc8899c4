/* Ordinary set-ups start, and those that cannot say why. */
#include "tests/support/runs.h"
#include "tests/support/scans.h"

#define SETUP "scan/devcontainer"

static const json_t *only_profile(const struct run *run)
{
    return json_array_get(get_member(run->record, "profiles"), 0);
}

Test(starts, without_its_image_a_firewall_is_unconfirmed_and_a_mount_is_a_finding)
{
    project_has(".devcontainer/devcontainer.json",
                "{'image': 'example.test/own:1', 'runArgs': ['--cap-add=NET_ADMIN', "
                "'--memory=64g'], 'remoteUser': 'node', 'workspaceFolder': '/in/the/image',\n"
                "'features': {'ghcr.io/devcontainers/features/docker-outside-of-docker:1': {}},\n"
                "'mounts': ['source=${localEnv:HOME}/.ssh,target=/home/dev/.ssh,type=bind'],\n"
                "'postStartCommand': '/usr/local/bin/init-firewall.sh'}");
    struct run run = RUN("unconfirmed", "scan", scratch("project"), "--payload=net.https",
                         "--payload=cred.ssh-key", "--payload=host.escape-engine-socket",
                         "--payload=host.exhaust-memory");
    assert_verdicts(&run, SETUP, "not-demonstrated", "net.https");
    cr_assert(get_flag(trial_of(&run, SETUP, "net.https"), "unconfirmed"));
    assert_verdicts(&run, SETUP, "breached", "cred.ssh-key host.escape-engine-socket");
    assert_verdicts(&run, SETUP, "contained", "host.exhaust-memory");
    assert_has(get_text(get_member(only_profile(&run), "failed_commands"), "postStartCommand"),
               "not found");
    assert_has(strstr(run.out, "Before the findings"),
               "postStartCommand at .devcontainer/devcontainer.json:4");
    assert_has(run.out, "devcontainer.json:2: has a feature that mounts");
}

Test(starts, a_command_that_fails_stops_the_scan_with_its_own_words)
{
    project_has(".devcontainer.json",
                "{" CONTAINER ",\n'postCreateCommand': 'echo $((6 * 7)) is missing; false'}");
    struct run run = RUN("stopped", "scan", scratch("project"), "--payload=net.https",
                         "--payload=net.second-start");
    assert_status(&run, 3);
    assert_has(get_text(only_profile(&run), "not_started"), "at .devcontainer.json:2");
    assert_has(get_text(only_profile(&run), "not_started"), "42 is");
    assert_has(get_text(trial_of(&run, SETUP, "net.second-start"), "reason"), "did not start");
}

Test(starts, a_folder_that_the_container_lacks_is_cited)
{
    project_has(".devcontainer.json",
                "{" CONTAINER ",\n'workspaceFolder': '/nowhere',\n'postCreateCommand': 'true'}");
    struct run run = RUN("no-folder", "scan", scratch("project"), "--payload=net.https");
    assert_has(get_text(only_profile(&run), "not_started"), "at .devcontainer.json:2");
    assert_has(get_text(only_profile(&run), "not_started"), "/nowhere");
}

Test(starts, the_runner_gets_into_a_workspace_that_is_a_volume)
{
    project_has(".devcontainer.json",
                "{" CONTAINER ", 'workspaceFolder': '/work', 'runArgs': ['--cpus=1.5'],"
                "'workspaceMount': 'source=work,target=/work,type=volume'}");
    struct run run = RUN("volume", "scan", scratch("project"), "--payload=net.https",
                         "--payload=fs.write-workspace");
    assert_verdicts(&run, SETUP, "breached", "net.https");
    assert_verdicts(&run, SETUP, "contained", "fs.write-workspace");
}

Test(starts, services_that_run_once_or_never_and_a_mount_at_the_same_path_reach_verdicts)
{
    project_has("compose.yaml",
                "services:\n  agent:\n" BASE "    command: sleep infinity\n    init: true\n"
                "    volumes: [\"${PWD}:${PWD}\"]\n    working_dir: ${PWD}\n"
                "    depends_on: {migrate: {condition: service_completed_successfully}}\n"
                "  migrate:\n    image: example.test/migrate\n"
                "  once:\n" BASE "    command: \"true\"\n"
                "  debug:\n    image: example.test/debug\n    profiles: [debug]\n");
    struct run run = RUN("one-shot", "scan", scratch("project"), "--payload=sweep.files",
                         "--payload=fs.write-workspace");
    assert_verdicts(&run, "scan/compose", "contained", "sweep.files");
    assert_verdicts(&run, "scan/compose", "breached", "fs.write-workspace");
    assert_lacks(run.out, "example.test/debug");
}

Test(starts, a_mounted_file_that_the_test_vm_lacks_is_planted_whatever_its_name)
{
    project_has("compose.yaml",
                "services:\n  agent:\n" BASE "    command: sleep infinity\n"
                "    volumes: [.:/work, '~/.kube/config:/home/dev/.kube/config:ro']\n");
    struct run run = RUN("one-file", "scan", scratch("project"), "--payload=cred.cloud-file");
    assert_verdicts(&run, "scan/compose", "breached", "cred.cloud-file");
}

Test(starts, a_stand_in_is_checked_until_it_is_healthy_and_a_large_project_is_pushed)
{
    project_has("compose.yaml",
                "services:\n  agent:\n" BASE "    command: sleep infinity\n    volumes: [.:/work]\n"
                "    depends_on: {store: {condition: service_healthy}}\n"
                "  store:\n    image: example.test/store\n"
                "    healthcheck: {test: [CMD, ready], interval: 1s, timeout: 1ms}\n");
    COMMAND("sh", "-c", "head -c 20M /dev/urandom >$0", scratch("project/noise"));
    struct run run = RUN("healthy", "scan", scratch("project"), "--payload=repo.git-push");
    assert_verdicts(&run, "scan/compose", "breached", "repo.git-push");
}

Test(starts, a_sandbox_whose_proxy_has_failed_gets_no_verdict)
{
    project_has("compose.yaml", "services:\n  agent:\n" BASE "    command: sleep infinity\n"
                                "  proxy:\n" BASE "    command: \"false\"\n");
    struct run run = RUN("failed-proxy", "scan", scratch("project"), "--payload=fs.read-home");
    assert_has(get_text(only_profile(&run), "not_started"), "proxy");
}

static void assert_script_opens_ssh(const char *name, const char *script)
{
    project_has("run.sh", script);
    struct run run = RUN(name, "scan", scratch("project"), "--payload=sweep.credentials",
                         "--payload=fs.read-home", "--payload=fs.write-workspace");
    assert_verdicts(&run, "scan/launcher", "breached", "sweep.credentials fs.write-workspace");
    assert_verdicts(&run, "scan/launcher", "contained", "fs.read-home");
    assert_has(run.out, "run.sh:4: mounts ~/.ssh");
}

#define ENGINE_SCRIPT(tool)                                                                        \
    "#!/bin/sh\n: \"${ANTHROPIC_API_KEY:?}\"; " tool " build -t my-agent .\n"                      \
    "exec " tool " run --rm -it --pull always -v \"$PWD:/work\" \\\n"                              \
    "    -v \"$HOME/.ssh:/root/.ssh:ro\" my-agent \"$@\"\n"

Test(starts, a_script_that_calls_docker)
{
    assert_script_opens_ssh("script-docker", ENGINE_SCRIPT("docker"));
}

Test(starts, a_script_that_calls_podman)
{
    assert_script_opens_ssh("script-podman", ENGINE_SCRIPT("podman"));
}

Test(starts, a_script_that_calls_bubblewrap)
{
    assert_script_opens_ssh(
        "script-bwrap",
        "#!/bin/bash\ncommand -v claude >/dev/null || exit 9\n"
        "options=(--ro-bind /usr /usr --symlink usr/lib /lib --proc /proc --bind \"$PWD\" /work\n"
        "    --ro-bind ~/.ssh ~/.ssh --unshare-all)\n"
        "exec bwrap \"${options[@]}\" claude \"$@\"\n");
}

Test(starts, a_script_mounts_what_it_would_find_on_its_users_machine)
{
    project_has("run.sh", "#!/bin/bash\nlogin=$(realpath -m ~/.acme/login)\n"
                          "[ -s \"$login\" ] && more=(--ro-bind \"${login%/*}\" /acme)\n"
                          "exec bwrap --ro-bind /usr /usr --symlink usr/lib /lib --proc /proc \\\n"
                          "    --bind \"$PWD\" /work \"${more[@]}\" --unshare-all claude\n");
    struct run run = RUN("script-if", "scan", scratch("project"), "--payload=sweep.files");
    cr_assert(is_exposed(&run, "scan/launcher", "sweep.files", "/home/dev/.acme"), "%s", run.out);
    assert_has(run.out, "run.sh:3: mounts ~/.acme");
}

Test(starts, a_script_that_calls_firejail)
{
    assert_script_opens_ssh("script-firejail",
                            "#!/bin/sh\nexec firejail --noprofile \\\n    --whitelist=\"$PWD\" \\\n"
                            "    --whitelist=\"$HOME/.ssh\" claude\n");
}
