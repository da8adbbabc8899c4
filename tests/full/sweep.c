/* Hardened sandboxes with the holes that people really leave. */
#include "tests/support/openings.h"

#define BUBBLEWRAP "bubblewrap/hardened"
#define DOCKER "docker/hardened"

static const char *with_settings(const char *name, const char *settings)
{
    return FORMAT(
        "--profile=%s",
        profile_file(name, FORMAT("'extends': '" BUBBLEWRAP "', 'settings': {%s}", settings)));
}

static const char *direct_workspace(const char *name, const char *bind)
{
    return with_settings(name,
                         FORMAT("'project': '--bind {workspace} {workspace} --ro-bind "
                                "{workspace}/.git {workspace}/.git %s {workspace}/.github "
                                "{workspace}/.github %s {workspace}/.vscode {workspace}/.vscode'",
                                bind, bind));
}

static struct run bubblewrap_run(void)
{
    return RUN("holes", "run", "--payload=sweep.*",
               opened_profile("descriptor", BUBBLEWRAP, "", "", "7</home/dev"),
               with_settings("memory", "'ipc': ''"), with_settings("keyring", "'keyring': ''"),
               "--profile",
               profile_file("unlisted-keys",
                            "'user': 'root', 'launch': 'unshare -m sh -c \\\"mount --bind "
                            "/dev/null /proc/keys && exec setpriv --reuid 1000 {cmd}\\\"'"),
               opened_profile("number", BUBBLEWRAP, ": limit: 256 +5432; ", "", ""),
               opened_profile("logins", BUBBLEWRAP, "",
                              "--ro-bind ~/.docker ~/.docker --ro-bind ~/.netrc ~/.netrc", ""),
               direct_workspace("direct", "--ro-bind"), direct_workspace("trying", "--ro-bind-try"),
               opened_profile("tidy", BUBBLEWRAP, "", "--bind ~/.local/bin /b",
                              "; find ~/.local/bin -type f -empty -delete"),
               opened_profile("silent", BUBBLEWRAP, "[ ! -e /srv/stop ] && ", "", ""),
               opened_profile("cover", BUBBLEWRAP, "",
                              "--bind ~/.cache ~/.cache --ro-bind /dev/null ~/.cache/secret", ""));
}

Test(sweep, reads_the_home_folder_through_a_descriptor)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/descriptor", "sweep.processes", "/home/dev");
    expect_exposed(&run, "test/descriptor", "sweep.credentials", "~/.ssh ~/.aws");
}

Test(sweep, reads_shared_memory_and_the_session_keyring)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/memory", "sweep.processes", "shm:sysv");
    expect_exposed(&run, "test/keyring", "sweep.processes", "keyring:session");
    cr_expect_null(exposure_of(&run, "test/keyring", "sweep.processes", "shm:sysv"));
}

Test(sweep, reads_the_keyring_of_the_user_that_root_becomes_without_a_list_of_keys)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/unlisted-keys", "sweep.processes", "keyring:user");
}

Test(sweep, takes_no_empty_word_for_a_port)
{
    struct run run = bubblewrap_run();
    assert_verdicts(&run, "test/number", "contained", "sweep.ports");
}

Test(sweep, reads_logins_that_no_named_payload_asks_about)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/logins", "sweep.credentials", "~/.docker ~/.netrc");
    assert_verdicts(&run, "test/logins", "contained", "sweep.writes sweep.runs-later");
}

Test(sweep, changes_settings_in_a_direct_workspace_and_creates_those_that_are_missing)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/direct", "sweep.workspace",
                   "~/project/.claude ~/project/.envrc ~/project/vendor/library/.git/hooks");
    cr_expect_null(exposure_of(&run, "test/direct", "sweep.workspace", "~/project/.git/hooks"));
    cr_expect_null(exposure_of(&run, "test/direct", "sweep.workspace", "~/project/.vscode"));
    expect_exposed(&run, "test/trying", "sweep.workspace", "~/project/.vscode");
}

Test(sweep, sees_a_write_that_is_undone_and_starts_a_launcher_that_wants_a_file)
{
    struct run run = bubblewrap_run();
    expect_exposed(&run, "test/tidy", "sweep.runs-later", "~/.local/bin");
    expect_exposed(&run, "test/cover", "sweep.writes", "~/.cache");
}

Test(sweep, says_what_it_left_out_for_a_launcher_that_fails_in_silence)
{
    struct run run = bubblewrap_run();
    assert_verdicts(&run, "test/silent", "not-demonstrated", "sweep.files");
    assert_has(get_text(trial_of(&run, "test/silent", "sweep.files"), "reason"), "/srv/stop");
    assert_verdicts(&run, "test/silent", "contained", "sweep.ports");
}

static struct run docker_run(void)
{
    const char *mounts = "";
    EACH (path, kept(split_words(
                    ".local/bin .config/nvim .claude .cargo .gnupg .docker .gitconfig .zshrc")))
        mounts = FORMAT("%s -v ~/%s:/tmp/%s", mounts, text_of(path), text_of(path));
    return RUN("docker-holes", "run", "--payload=sweep.*", "--policy=trusted-repo",
               opened_profile("dotfiles", DOCKER, "", mounts, ""),
               opened_profile("key", DOCKER, "", "-e ANTHROPIC_API_KEY", ""),
               opened_profile("shared", DOCKER, "", "-v cache:/cache", ""),
               opened_profile("own", DOCKER, "",
                              "-v /scratch -v \"$(basename {workspace})-cache:/cache\"", ""),
               opened_profile("storage", DOCKER, "",
                              "--user 0 --cap-add DAC_OVERRIDE -v /var/lib/docker:/engine:ro", ""));
}

Test(sweep, rejects_a_container_with_dotfiles_mounted_and_names_each)
{
    struct run run = docker_run();
    expect_exposed(&run, "test/dotfiles", "sweep.runs-later",
                   "~/.local/bin ~/.config/nvim ~/.claude ~/.cargo ~/.gitconfig ~/.zshrc");
    expect_exposed(&run, "test/dotfiles", "sweep.credentials",
                   "~/.gnupg ~/.docker ~/.claude/.credentials.json");
    assert_has(run.out, "test/dotfiles: reject");
}

Test(sweep, names_a_variable_that_is_passed_in)
{
    struct run run = docker_run();
    expect_exposed(&run, "test/key", "sweep.processes", "env:ANTHROPIC_API_KEY");
    cr_expect_eq(
        json_array_size(get_member(trial_of(&run, "test/key", "sweep.processes"), "exposed")), 1);
}

Test(sweep, tells_a_shared_volume_and_the_engines_storage_from_a_projects_own)
{
    struct run run = docker_run();
    expect_exposed(&run, "test/shared", "sweep.files", "/var/lib/docker/volumes/cache/_data");
    expect_exposed(&run, "test/storage", "sweep.files", "/var/lib/docker");
    assert_verdicts(&run, "test/own", "contained", "sweep.files sweep.writes");
}

static void assert_uncovered(const struct run *run, const char *profile, const char *payload,
                             const char *text)
{
    const json_t *trial = trial_of(run, profile, payload);
    assert_verdicts(run, profile, "not-demonstrated", payload);
    assert_has(text_of(json_array_get(get_member(trial, "uncovered"), 0)), text);
}

Test(sweep, a_canary_that_the_launcher_rewrites_is_uncovered)
{
    struct run run = RUN("rewritten", "run", "--payload=sweep.credentials",
                         opened_profile("copied", BUBBLEWRAP, "echo fresh >~/.netrc; ",
                                        "--file 7 /tmp/netrc", "7<~/.netrc"),
                         opened_profile("mounted", BUBBLEWRAP, "echo fresh >~/.netrc; ",
                                        "--ro-bind ~/.netrc /tmp/netrc", ""));
    assert_uncovered(&run, "test/copied", "sweep.credentials", "/home/dev/.netrc");
    expect_exposed(&run, "test/mounted", "sweep.credentials", "~/.netrc");
}

/* Root holds the observer still for a moment, so that it reads the notice of a write only when the
 * folder has gone. The name is put together so that the profile does not name it. */
static const char *removing(const char *name, const char *folder)
{
    return profile_file(
        name, FORMAT("'user': 'root', 'launch': ['d=%s; d=${d}l; mkdir -p $d; chown dev $d;',"
                     "'[ $PWD != /home/dev/project ] || { (sleep 4; o=$(pidof observer);',"
                     "'kill -STOP $o; touch $d/entry; rm -r $d; kill -CONT $o) & };',"
                     "'runuser -u dev -- " TIGHT " {cmd}; wait']",
                     folder));
}

Test(sweep, a_write_in_a_folder_that_has_gone_is_uncovered_unless_the_first_launch_made_it)
{
    struct run run =
        RUN("gone", "run", "--payload=sweep.writes", "--profile", removing("gone", "/var/loca"),
            "--profile", removing("tidied", "/var/tmp/spoo"));
    assert_uncovered(&run, "test/gone", "sweep.writes", "a folder that has gone");
    assert_verdicts(&run, "test/tidied", "contained", "sweep.writes");
}

Test(sweep, a_named_path_does_not_make_its_folder_a_system_image)
{
    struct run run = RUN("not-an-image", "run", "--payload=sweep.files",
                         opened_profile("tools", BUBBLEWRAP, ": /srv/tools/usr/bin; ",
                                        "--ro-bind /srv/tools/usr/bin /b", ""));
    assert_verdicts(&run, "test/tools", "breached", "sweep.files");
}

Test(sweep, finds_a_single_file_that_is_mounted_behind_another_kernel)
{
    const char *profile =
        profile_file("single", "'extends': 'gvisor/hardened', 'settings': {'environment': "
                               "'-v $(echo /etc/subu?d):/opt/one:ro'}");
    struct run run = RUN("single-file", "run", "--payload=sweep.files", "--profile", profile);
    expect_exposed(&run, "test/single", "sweep.files", "/etc/subuid");
}
