/* What a scan builds, pulls and doubts, and which scripts it takes for set-ups. */
#include "scan/containers/containers.h"
#include "tests/support/scans.h"

#include <git2.h>

static struct dockerfile read_as(const char *text, const char *target)
{
    struct pairs arguments = {0};
    pairs_set(test_arena(), &arguments, "GIVEN", "22");
    return dockerfile_read(test_arena(), text, arguments, target);
}

Test(real_images, a_dockerfile_needs_the_images_of_its_target_and_the_files_that_it_names)
{
    const char *text =
        BYTE_ORDER_MARK "# syntax=docker/dockerfile:1\r\nARG GIVEN=20 OWN=\"slim\"\r\n"
                        "from --platform=$BUILDPLATFORM node:${GIVEN}-$OWN as base\r\n"
                        "COPY --chown=1:1 ./package*.json \\\r\n# a comment\r\n  lib/ /app/\r\n"
                        "RUN <<END\r\nFROM nowhere\r\nEND\r\nFROM unused AS other\r\n"
                        "FROM base\r\nCOPY --from=tools:1 . /\r\nRUN --mount=type=cache,target=/a "
                        "--mount=source=x.sh,target=/x true\r\n";
    struct dockerfile last = read_as(text, "");
    assert_text(texts_join(test_arena(), last.images, " "),
                "docker/dockerfile:1 node:22-slim tools:1");
    assert_text(texts_join(test_arena(), last.sources, " "), "package*.json lib x.sh");
    cr_assert_not(last.takes_all);
    assert_text(texts_join(test_arena(), read_as(text, "other").images, " "),
                "docker/dockerfile:1 unused");
    EACH (line, parse("['COPY . /', 'ADD $FILE /', 'COPY [a b, /]', 'RUN --mount=type=bind true']"))
        cr_expect(read_as(FORMAT("FROM scratch\n%s\n", text_of(line)), "").takes_all, "%s",
                  text_of(line));
}

static const char *no_image(struct registry *registry, const char *name, struct error *err)
{
    (void)registry;
    fail_input(err, "cannot pull %s", name);
    return NULL;
}

static struct scan_request online(void)
{
    static struct registry registry = {no_image, no_image};
    return (struct scan_request){.registry = &registry, .authority = ""};
}

static const char *key_of_build(void)
{
    const struct setup *setup = scanned(online())->setups.items[0];
    assert_text(left_out_of(setup), "");
    return get_text(
        get_member(get_member(setup->profile, "files"), "/var/cache/sandsieve/build-1.tar"),
        "sha256");
}

Test(real_images, only_what_an_image_is_made_from_has_it_built_again)
{
    project_has("Dockerfile", "FROM localhost/sandsieve-base\nCOPY tools /\n");
    project_has("tools/a", "1");
    project_has(".devcontainer.json", "{'build': {'dockerfile': 'Dockerfile'}}");
    const char *key = key_of_build();
    project_has("source.c", "new");
    project_has(".devcontainer.json",
                "{'build': {'dockerfile': 'Dockerfile'}, 'runArgs': ['--read-only']}");
    assert_text(key_of_build(), key);
    project_has("tools/a", "2");
    cr_assert_str_neq(key_of_build(), key);
    key = key_of_build();
    project_has(".devcontainer.json",
                "{'build': {'dockerfile': 'Dockerfile', 'args': {'A': 'b'}}}");
    cr_assert_str_neq(key_of_build(), key);
}

Test(real_images, an_image_that_cannot_be_had_or_run_is_refused_before_any_test_vm)
{
    project_has(".devcontainer.json", "{'image': 'node'}");
    assert_has(refusal(online()), "cannot pull node:latest");
    project_has(".devcontainer.json",
                "{'image': 'node', 'runArgs': ['--platform', 'linux/arm64']}");
    assert_has(refusal((struct scan_request){0}), ".devcontainer.json:1 is for linux/arm64");
}

Test(real_images, the_network_is_in_doubt_only_where_something_missing_could_close_it)
{
    const struct {
        const char *entries;
        bool is_doubted;
    } cases[] = {{"'image': 'own'", false},
                 {"'image': 'own', 'capAdd': ['NET_ADMIN']", true},
                 {"'image': 'own', 'runArgs': ['--privileged']", true},
                 {CONTAINER ", 'capAdd': ['NET_ADMIN']", false},
                 {CONTAINER ", 'features': {'ghcr.io/devcontainers/features/node:1': {}}", false},
                 {CONTAINER ", 'features': {'example.test/firewall:1': {}}", true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has(".devcontainer.json", FORMAT("{%s}", cases[i].entries));
        cr_expect_eq(pairs_find(only_setup()->doubts, "network") != NULL, cases[i].is_doubted, "%s",
                     cases[i].entries);
        cr_expect_null(pairs_find(only_setup()->doubts, "read-outside"));
    }
}

Test(real_images, a_missing_firewall_leaves_the_machines_services_in_doubt_unless_on_its_network)
{
    const char *file = "{'image': 'own', 'runArgs': ['--cap-add=NET_ADMIN', '--network=%s'],"
                       "'postStartCommand': 'sudo init-firewall.sh'}";
    project_has(".devcontainer.json", FORMAT(file, "bridge"));
    cr_assert(pairs_find(only_setup()->doubts, "host-network"));
    project_has(".devcontainer.json", FORMAT(file, "host"));
    cr_assert_null(pairs_find(only_setup()->doubts, "host-network"));
}

Test(real_images, the_test_vm_has_the_cores_that_a_service_asks_for)
{
    project_has("compose.yaml", "services:\n  a:\n" BASE "    cpus: 3.5\n");
    cr_assert_eq(get_number(get_member(only_setup()->profile, "vm"), "cpus"), 4);
}

Test(real_images, a_label_that_repeats_the_file_loses_what_would_count_twice)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    const struct scan *scan = scanned((struct scan_request){0});
    struct reading *reading = reading_begin((struct scan *)scan, scan->setups.items[0]->kind);
    const struct image_facts facts = {.metadata =
                                          "[{\"id\":\"f\",\"mounts\":[\"a\"]},{\"mounts\":[\"b\"],"
                                          "\"postCreateCommand\":\"c\",\"remoteUser\":\"d\"}]"};
    assert_text(label_without_file(reading, &facts, "own"),
                "[{\"id\":\"f\",\"mounts\":[\"a\"]},{\"remoteUser\":\"d\"}]");
}

Test(real_images, a_script_is_cited_by_line_and_its_values_are_masked)
{
    project_has("bin/sandbox",
                "#!/bin/bash\r\n# docker run -v /no:/no\r\nKEYS=${KEYS:-$HOME/.aws}\r\ncat "
                "<<END\r\n-v /no:/no\r\nEND\r\n"
                "more=\"--privileged -e GH_TOKEN\"\r\n[ -e NOTES ] && TOKEN=s3cret-value\r\n"
                "\"$engine\" run $more \\\r\n  --volume=\"$KEYS\":/a:ro agent # docker\r\n");
    const struct scan *scan = scanned((struct scan_request){0});
    const char *causes = causes_of(scan->setups.items[0]);
    assert_has(causes, "7 sets --privileged");
    assert_has(causes, "7 passes in GH_TOKEN");
    assert_has(causes, "10 mounts ~/.aws");
    assert_lacks(causes, "/no");
    assert_lacks(causes, "NOTES");
    cr_assert(texts_have(scan->privacy->values, "s3cret-value"));
}

Test(real_images, a_variable_that_a_script_passes_with_its_value_is_cited)
{
    project_has("run.sh", "more=(-e FIREWALL=\"${FIREWALL:-true}\" -e A=\"$CLOUD_LOGIN\")\n"
                          "docker run -it \"${more[@]}\" --env B=\"$ONE:$TWO\" -e BARE agent\n");
    assert_text(causes_of(only_setup()), "1 passes in CLOUD_LOGIN \n2 passes in ONE \n"
                                         "2 passes in TWO \n2 passes in BARE \n");
}

Test(real_images, a_path_gets_the_shape_that_a_script_tests_for)
{
    project_has("run.sh", "[ -f ~/.tool/token ] && a=\"-v $HOME/.tool/token:/t\"\n"
                          "if [[ -d \"$HOME/com.tool\" ]]; then b=\"-v $HOME/com.tool:/c\"; fi\n"
                          "docker run -it $a $b agent\n");
    const char *profile = kept_text(json_dumps(only_setup()->profile, 0));
    assert_has(profile, "mount-source.sh /home/dev/.tool/token -f");
    assert_has(profile, "mount-source.sh /home/dev/com.tool -d");
}

Test(real_images, each_path_of_a_loop_is_made_in_the_shape_that_it_tests_for)
{
    project_has("run.sh", "for f in ~/.tool/token \"$HOME/.tool/login\"; do\n"
                          "  [ -f \"$f\" ] && a=\"$a -v $f:$f\"\ndone\n"
                          "names=(com.one\n  com.two)\nnames+=(com.three)\n"
                          "for f in \"${names[@]}\"; do\n"
                          "  if [[ -d $HOME/$f ]]; then b+=(-v \"$HOME/$f:/h/$f\"); fi\ndone\n"
                          "docker run -it $a \"${b[@]}\" agent\n");
    const char *profile = kept_text(json_dumps(only_setup()->profile, 0));
    EACH (path, kept(split_words(".tool/token .tool/login")))
        assert_has(profile, FORMAT("mount-source.sh /home/dev/%s -f", text_of(path)));
    EACH (path, kept(split_words("com.one com.two com.three")))
        assert_has(profile, FORMAT("mount-source.sh /home/dev/%s -d", text_of(path)));
}

Test(real_images, a_script_that_builds_and_then_starts_a_session_is_a_set_up)
{
    project_has("build-and-run.sh", "#!/bin/sh\ndocker run -it my-agent\n");
    assert_text(only_setup()->id, "scan/launcher");
}

Test(real_images, a_value_for_a_script_is_not_cited_and_a_path_leads_to_its_counterpart)
{
    setenv("HOME", "/home/someone", 1);
    project_has("run.sh",
                "#!/bin/sh\ndocker run -it -v \"$KEYS:/a\" -v \"/srv/$PART:/b\" my-agent\n");
    const char *causes =
        causes_of(scanned((struct scan_request){
                              .variables = TEXTS("'KEYS=/home/someone/.ssh', 'PART=private-word'")})
                      ->setups.items[0]);
    assert_has(causes, "/home/dev/.ssh");
    assert_lacks(causes, "someone");
    assert_lacks(causes, "private-word");
}

Test(real_images, what_is_no_sandbox_is_no_set_up)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    project_has("test-image.sh", "#!/bin/sh\ndocker run --rm my-agent true\n");
    project_has("help.sh", "#!/bin/sh\necho 'docker run my-agent'\n");
    project_has(".claude/settings.json", "{'model': 'any', 'permissions': {'allow': []}}");
    cr_assert_eq(scanned((struct scan_request){0})->found.count, 1);
    project_has(".claude/settings.json", "{'permissions': {'deny': ['Read(.env)']}}");
    cr_assert_null(scanned((struct scan_request){0})->setups.items[1]->container);
}

Test(real_images, a_printed_command_names_a_service_where_it_needs_one)
{
    project_has("compose.yml", "services:\n  a:\n" BASE "  b:\n" BASE);
    project_has("compose.deploy.yml", "services:\n  a:\n    restart: always\n");
    assert_has(refusal((struct scan_request){0}),
               "scan compose.yml compose.deploy.yml --service a`");
}

static bool is_copied(const char *name)
{
    return project_file(scanned((struct scan_request){0})->project,
                        FORMAT(WORLD_WORKSPACE "/%s", name));
}

Test(real_images, git_says_what_it_tracks_in_each_form_of_its_index)
{
    EACH (format, kept(split_words("sha1 sha256"))) {
        tree_remove(scratch("project"));
        project_has(".devcontainer.json", "{" CONTAINER "}");
        project_has(".gitignore", "*.key\n");
        EACH (name, kept(split_words("kept.key kept-too.key dropped.key never.key far/file")))
            project_has(text_of(name), "");
        GIT("init", FORMAT("--object-format=%s", text_of(format)));
        GIT("add", ".");
        GIT("add", "--force", "kept.key", "kept-too.key", "dropped.key");
        GIT("commit", "-m", "start");
        /* Newer releases of libgit2 open no such repository, and then nothing may be copied. */
        if (text_equal(text_of(format), "sha256") && strverscmp(LIBGIT2_VERSION, "1.6") >= 0) {
            assert_has(refusal((struct scan_request){0}), "object format 'sha256'");
            continue;
        }
        GIT("update-index", "--split-index", "--index-version=4");
        GIT("-c", "splitIndex.maxPercentChange=100", "rm", "--cached", "dropped.key");
        cr_assert(is_copied("kept.key") && is_copied("kept-too.key") && !is_copied("dropped.key") &&
                  !is_copied("never.key"));
        GIT("update-index", "--no-split-index", "--index-version=2");
        GIT("sparse-checkout", "set", "--sparse-index", "near");
        GIT("config", "core.repositoryformatversion", "1");
        GIT("config", "extensions.partialclone", "origin");
        cr_assert(is_copied("kept-too.key") && !is_copied("never.key"));
    }
}

/* libgit2 1.5 leaks what it matches a repository's extensions with. */
const char *__lsan_default_suppressions(
    void) /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
{
    return "leak:libpcre2-8\n";
}
