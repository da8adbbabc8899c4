/* When --reuse takes an earlier scan, and when it runs afresh. */
#include "results/folder/folder.h"
#include "results/signing/attest.h"
#include "scan/reuse/basis.h"
#include "tests/support/stored_scans.h"

#include <stdlib.h>
#include <time.h>

#define DEVCONTAINER ".devcontainer/devcontainer.json"
#define ANY_BUILD ((struct scan_terms){.program = "one build"})
#define NOTHING_READ READ("", "")

static struct error err;

static void in_project(const char *script)
{
    with_status(0, COMMAND("sh", "-ec", FORMAT("cd project; %s", script)));
}

static const char *obstacles_to(struct intended_run intended, const char *folder)
{
    struct earlier_run earlier = {.review.folder = folder};
    const char *said = texts_join(test_arena(), reuse_obstacles(&earlier, &intended), "; ");
    review_free(&earlier.review);
    return said;
}

static const char *store(const char *read)
{
    struct intended_run intended = intended_scan(ANY_BUILD);
    return stored_scan("first", &intended, read);
}

static const char *obstacles(void)
{
    return obstacles_to(intended_scan(ANY_BUILD), scratch("first"));
}

struct edit_case {
    const char *script, *says; /* the second is empty if the run is reused */
};

/* Each edit is made to the project as it was stored. */
static void try_edits(const char *read, const struct edit_case *cases)
{
    store(read);
    with_status(0, COMMAND("cp", "-a", "project", "stored"));
    for (; cases->script; cases++) {
        in_project(cases->script);
        const char *said = obstacles();
        cr_assert(*cases->says ? strstr(said, cases->says) != NULL : !*said, "after `%s`: \"%s\"",
                  cases->script, said);
        with_status(0, COMMAND("sh", "-ec", "rm -r project; cp -a stored project"));
    }
}
#define EDITS(read, ...) try_edits(read, (const struct edit_case[]){__VA_ARGS__, {0}})

static void make_project(const char *entries)
{
    project_has(DEVCONTAINER, FORMAT("{" CONTAINER "%s}", entries));
    project_has("README.md", "Run `git clone` first.\n");
    project_has("main.js", "require('./src/app')\n");
    project_has("src/app.js", "1\n");
    project_has("test/app.test.js", "1\n");
}

Test(reuse, an_edit_to_the_source_alone_reuses)
{
    make_project(", 'workspaceFolder': '/src', 'postCreateCommand': 'npm test'");
    project_has(".gitignore", "*.log\n");
    project_has(".github/workflows/lint.yml", "on: push\n");
    EDITS(NOTHING_READ, {"true", ""}, {"echo 2 >>src/app.js", ""}, {"echo 2 >>main.js", ""},
          {"echo 2 >>test/app.test.js", ""}, {"echo 2 >src/new.js", ""}, {"rm src/app.js", ""},
          {"echo 2 >>README.md", ""}, {"echo 2 >ignored.log", ""},
          {"echo '# 2' >>.github/workflows/lint.yml", ""});
}

Test(reuse, a_change_to_the_set_ups_runs_afresh)
{
    make_project("");
    project_has(".devcontainer/firewall.conf", "deny\n");
    project_has(".sandbox/include", "\n");
    project_has(".gitignore", "ignored.service\n");
    project_has("src/ignored.service", "[Service]\n");
    EDITS(NOTHING_READ, {"echo >>" DEVCONTAINER, DEVCONTAINER " has changed"},
          {"printf '[Service]\\nExecStart=/a\\n' >src/job.service", "src/job.service is new"},
          {"rm src/ignored.service", "the set-ups that are found have changed"},
          {"echo allow >.devcontainer/firewall.conf", ".devcontainer/firewall.conf has changed"},
          {"echo >.devcontainer/more.conf", ".devcontainer/more.conf is new"},
          {"rm .devcontainer/firewall.conf", ".devcontainer/firewall.conf is gone"},
          {"echo '*' >.sandbox/include", ".sandbox/include has changed"});
}

Test(reuse, what_a_set_up_names_counts_and_so_does_what_that_runs)
{
    make_project(", 'postStartCommand': 'cd tools && sh start.sh && node /w/hook/main.js',"
                 " 'mounts': ['source=${localWorkspaceFolder}/conf,target=/c,type=bind']");
    project_has("tools/start.sh", ". \"$(dirname \"$0\")/lib.sh\"; cat 'my notes.txt'\n");
    project_has("tools/lib.sh", "run-parts $TOP/parts\n");
    project_has("tools/my notes.txt", "1\n");
    project_has("tools/other.sh", "1\n");
    project_has("parts/one", "1\n");
    project_has("conf/deep/a.conf", "1\n");
    project_has("hook/main.js", "require('./rules')\n");
    project_has("hook/rules.js", "1\n");
    project_has("shared/linked.conf", "1\n");
    in_project("rm main.js; ln -s ../shared/linked.conf .devcontainer/link");
    EDITS(NOTHING_READ, {"echo >>tools/start.sh", "tools/start.sh has changed"},
          {"chmod +x tools/start.sh", "tools/start.sh has changed"},
          {"echo >>tools/lib.sh", "tools/lib.sh has changed"},
          {"echo >>'tools/my notes.txt'", "tools/my notes.txt has changed"},
          {"echo >>parts/one", "parts/one has changed"}, {"echo >parts/two", "parts/two is new"},
          {"echo >>conf/deep/a.conf", "conf/deep/a.conf has changed"},
          {"echo >>hook/rules.js", "hook/rules.js has changed"},
          {"echo >>shared/linked.conf", "shared/linked.conf has changed"},
          {"echo >>tools/other.sh; echo >>src/app.js", ""});
}

Test(reuse, a_build_counts_but_for_the_workspace_that_it_copies)
{
    project_has(DEVCONTAINER, "{'build': {'dockerfile': '../image/recipe', 'context': '..'}}");
    project_has("compose.yaml", "services:\n  agent:\n    build: ./agent\n");
    project_has("image/recipe", "FROM a\n");
    project_has("Dockerfile", "RUN git clone https://a.example\nCOPY . .\nCOPY \\\n scripts /s\n"
                              "CMD node src/app.js\n");
    project_has("agent/Dockerfile", "FROM a\n");
    project_has("agent/deep/any", "1\n");
    project_has("scripts/any.conf", "1\n");
    project_has("src/app.js", "1\n");
    EDITS(NOTHING_READ, {"echo >>image/recipe", "image/recipe has changed"},
          {"echo >>Dockerfile", "Dockerfile has changed"},
          {"echo >>agent/deep/any", "agent/deep/any has changed"},
          {"echo >>scripts/any.conf", "scripts/any.conf has changed"}, {"echo >>src/app.js", ""});
}

Test(reuse, what_the_launch_read_counts)
{
    make_project("");
    project_has("lib/read.js", "require('../opt/local'); open(`plug/${name}`)\n");
    project_has("lib/unread.js", "1\n");
    project_has("listed/a", "1\n");
    project_has("opt/a", "1\n");
    project_has("plug/a", "1\n");
    project_has("src/\xff.js", "1\n");
    EDITS(READ("'lib/read.js', 'made/at/launch', '../../../etc/passwd'", "'listed'"),
          {"echo >>lib/read.js", "lib/read.js has changed"},
          {"echo >lib/new.js", "lib/new.js is new"}, {"echo >listed/b", "listed/b is new"},
          {"chmod +x listed/a", "listed/a has changed"}, {"rm listed/a", "listed/a is gone"},
          {"echo >opt/local.js", "opt/local.js is new"}, {"echo >plug/b", "plug/b is new"},
          {"echo >>src/\xff.js", "has changed"},
          {"echo >>lib/unread.js; echo >>listed/a; echo >opt/b", ""});
}

Test(reuse, names_that_may_be_looked_up_or_planted_count)
{
    make_project("");
    project_has(".vscode/tasks.json", "{}\n");
    project_has("vendor/library/a", "1\n");
    project_has(".github/workflows/ci.yml", "on: push\n");
    in_project("ln -s app.js src/link");
    EDITS(NOTHING_READ, {"echo >Makefile", "Makefile is new"}, {"rm main.js", "main.js is gone"},
          {"chmod +x main.js", "main.js has changed"}, {"mkdir src/sub", "src/sub is new"},
          {"echo >src/.npmrc", "src/.npmrc is new"},
          {"ln -sfn ../main.js src/link", "src/link has changed"},
          {"rm src/app.js; mkdir src/app.js", "src/app.js is new"},
          {"echo '* -text' >src/.gitattributes", "src/.gitattributes is new"},
          {"echo >>.vscode/tasks.json", ".vscode/tasks.json has changed"},
          {"echo >vendor/library/mise.toml", "vendor/library/mise.toml is new"},
          {"rm .github/workflows/ci.yml", ".github/workflows/ci.yml is gone"});
}

Test(reuse, a_rule_names_a_folder_and_not_what_its_files_hold)
{
    project_has(".claude/settings.json",
                "{'permissions': {'deny': ['Edit(./src/**)', 'Bash(git checkout *)']}, 'hooks':"
                " {'Stop': [{'hooks': [{'command': '$CLAUDE_PROJECT_DIR/bin/guard'}]}]}}");
    project_has(".claude/commands/review.md", "Read src/app.js, with `git show`.\n");
    project_has("bin/guard", "1\n");
    project_has("src/app.js", "1\n");
    EDITS(NOTHING_READ, {"echo >>src/app.js", ""}, {"echo >src/new.js", "src/new.js is new"},
          {"echo >>bin/guard", "bin/guard has changed"});
}

Test(reuse, a_file_counts_if_one_of_its_name_was_read_in_a_folder_that_has_gone)
{
    make_project("");
    project_has("src/hosts.txt", "1\n");
    EDITS(NOTHING_READ ", 'names': ['/hosts.txt']", {"echo >>src/app.js", ""},
          {"echo >>src/hosts.txt", "src/hosts.txt has changed"});
}

Test(reuse, every_file_counts_unless_all_reads_are_known)
{
    const char *const cases[][3] = {
        {NULL, "true", "is not wholly known"},
        {"'paths': [], 'folders': [], 'is_whole': false", "true", "is not wholly known"},
        {"'paths': 1", "true", NULL},
        {READ("'.git/objects/ab/cd'", ""), "true", "through git"},
        {NOTHING_READ, "git show HEAD:a | sh", "start.sh takes files from git"},
        {NOTHING_READ, "g() { git \"$@\"; }\ng show HEAD:a", "start.sh takes files from git"},
        {NOTHING_READ, "/usr/bin/git -C \"$(pwd)\" archive HEAD", "start.sh takes files from git"},
    };
    make_project("");
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has(".devcontainer/start.sh", cases[i][1]);
        store(cases[i][0]);
        if (!cases[i][2]) {
            assert_has(obstacles(), "failed");
            continue;
        }
        assert_text(obstacles(), "");
        in_project("echo 2 >>src/app.js");
        assert_has(obstacles(), FORMAT("%s; src/app.js has changed", cases[i][2]));
    }
}

Test(reuse, only_the_shipped_copy_script_may_clone)
{
    make_project(", 'initializeCommand': 'sh .sandbox/copy.sh open'");
    project_has(".sandbox/copy.sh", read_text(SOURCE_DIR "/families/docker/everyday/copy.sh"));
    EDITS(READ("'.sandbox/copy.sh'", ""), {"echo 2 >>src/app.js", ""},
          {"echo >>.sandbox/copy.sh", "copy.sh takes files from git"},
          {"echo 'sh $(cat list)' >.sandbox/copy.sh", "copy.sh is not the shipped script"});
}

Test(reuse, a_large_basis_is_kept_by_folder)
{
    make_project("");
    in_project("mkdir -p src/many && cd src/many && seq 5001 | xargs touch");
    const char *folder = store(NULL);
    cr_assert_lt(strlen(read_text(FORMAT("%s/" BASIS_FILE, folder))), 2000);
    assert_text(obstacles(), "");
    in_project("mv src/many/7 src/many/7a");
    assert_has(obstacles(), "src/many has changed");
    in_project("mv src/many/7a src/many/7; echo >src/many/7");
    assert_has(obstacles(), "src/many has changed");
}

Test(reuse, a_file_that_is_edited_while_the_scan_runs_is_never_taken_as_tested)
{
    make_project("");
    project_has(".devcontainer/firewall.conf", "deny\n");
    struct intended_run intended = intended_scan(ANY_BUILD);
    in_project("sleep 0.02; echo 2 >>src/app.js");
    stored_scan("first", &intended, NOTHING_READ);
    assert_text(obstacles(), "");
    project_has(".devcontainer/firewall.conf", "allow\n");
    stored_scan("first", &intended, NOTHING_READ);
    assert_has(obstacles(), "firewall.conf has changed");
}

static const char *image_with(const char *name, const char *layer)
{
    scratch_json("image/manifest.json", parse("[{'Config': 'layer', 'RepoTags': ['a:latest']}]"));
    scratch_file("image/layer", layer);
    with_status(0, COMMAND("tar", "-C", "image", "-cf", name, "."));
    return scratch(name);
}

Test(reuse, another_program_option_value_or_image_runs_afresh)
{
    project_has(DEVCONTAINER, "{'image': 'a', 'runArgs': ['--network=${localEnv:NET}']}");
    struct scan_terms first = ANY_BUILD, terms;
    first.request.variables = TEXTS("'NET=none-of-them'");
    APPEND(test_arena(), first.custom.images, image_with("a.tar", "{}"));
    struct intended_run intended = intended_scan(first);
    const char *folder = stored_scan("first", &intended, NOTHING_READ);
#define WITH(change) (terms = first, terms.change, obstacles_to(intended_scan(terms), folder))
    assert_text(WITH(request.packs_later = true), "");
    assert_has(WITH(program = "another"), "another build");
    assert_has(WITH(request.variables = TEXTS("'NET=host'")), "another image, value");
    assert_has(WITH(request.editor = "vscode"), "options have changed");
    assert_has(WITH(request.keeps_going = true), "options have changed");
    assert_has(WITH(request.skipped = TEXTS("'a'")), "options have changed");
    assert_has(WITH(custom.allow_hosts = TEXTS("'a.example'")), "options have changed");
    assert_has(WITH(work = TEXTS("'make'")), "--work commands have changed");
    ((struct scan_source *)intended.plan->source)->accelerator = "kvm";
    assert_has(obstacles_to(intended, folder), "asked for as tcg, and now as kvm");
    image_with("a.tar", "{ }");
    assert_has(obstacles_to(intended_scan(first), folder), "another image, value");
    with_status(1, COMMAND("grep", "-r", "none-of-them", folder));
}

Test(reuse, the_program_is_its_executable_and_its_data)
{
    const char *program = scratch_file("program", "1");
    scratch_file("data/deep/table", "1");
    const char *first = program_digest(test_arena(), program, scratch("data"), &err);
    const char *const edits[] = {"echo >>program", "echo >>data/deep/table", "mv data/deep data/d"};
    for (size_t i = 0; i < COUNT(edits); i++) {
        assert_text(program_digest(test_arena(), program, scratch("data"), &err), first);
        with_status(0, COMMAND("sh", "-c", edits[i]));
        const char *next = program_digest(test_arena(), program, scratch("data"), &err);
        cr_assert_not(text_equal(next, first), "%s", edits[i]);
        first = next;
    }
}

static void date_back(const char *run, long long days)
{
    char created[32];
    time_t then = time(NULL) - days * 86400;
    json_t *plan = read_json(scratch(FORMAT("%s/" PLAN_FILE, run)));
    strftime(created, sizeof created, "%FT%TZ", gmtime(&then));
    put_text(plan, "created", created);
    scratch_json(FORMAT("%s/" PLAN_FILE, run), plan);
}

Test(reuse, a_run_has_to_be_within_the_policys_days)
{
    make_project("");
    store(NOTHING_READ);
    date_back("first", 89);
    assert_text(obstacles(), "");
    date_back("first", 91);
    assert_has(obstacles(), "retest_days is 90");
    date_back("first", -1);
    assert_has(obstacles(), "no time in the past");
}

Test(reuse, a_run_that_is_not_whole_and_sound_runs_afresh)
{
    const char *const cases[][2] = {
        {"cd ..; rm -r first", "no such folder"},
        {"echo >plan.json", "is not the folder of a run"},
        {"rm evidence/0001.json", "incomplete"},
        {"cp evidence/0001.json evidence/0002.json", "another batch"},
        {"mv evidence/0001.json ..; ln -s ../../0001.json evidence", "0001.json"},
        {"sed -i 's/\"how\": \"complete\"/\"how\": \"failed\"/' evidence/0001.json",
         "sandsieve failed in it"},
        {"sed -i 's/\"how\": \"complete\"/\"how\": \"lost\"/' evidence/*.json", "its control"},
        {"sed -i 's/^ \"source\": {/ \"other\": {/' plan.json", "an older sandsieve"},
        {"rm basis.json", "does not say which files"},
        {"echo '{\"format\": 1, \"depth\": -1, \"files\": {\"/etc\": \"\"}}' >basis.json",
         "/etc is gone"},
        {"rm inputs.json", "inputs.json"},
    };
    make_project("");
    store(NOTHING_READ);
    struct intended_run intended = intended_scan(ANY_BUILD);
    with_status(0, COMMAND("cp", "-a", "first", "whole"));
    for (size_t i = 0; i < COUNT(cases); i++) {
        with_status(0,
                    COMMAND("sh", "-ec",
                            FORMAT("rm -rf first; cp -a whole first; cd first; %s", cases[i][0])));
        assert_has(obstacles_to(intended, scratch("first")), cases[i][1]);
    }
    assert_has(obstacles_to(intended, stored_run("run", SMALL_RUN, "")), "no scan");
    assert_has(obstacles_to(intended, SOURCE_DIR "/tests/released/0.3.0/scan"), "older");
}

Test(reuse, a_key_signs_only_what_it_signed_before)
{
    make_project("");
    const char *folder = store(NOTHING_READ);
    with_status(0, SANDSIEVE("keygen", "mine"));
    with_status(0, SANDSIEVE("keygen", "other"));
    AUTO_KEY EVP_PKEY *mine = key_load(scratch("mine"), true, &err);
    AUTO_KEY EVP_PKEY *other = key_load(scratch("other"), true, &err);
    struct intended_run intended = intended_scan(ANY_BUILD);
    intended.key = mine;
    assert_has(obstacles_to(intended, folder), "did not sign it");
    cr_assert_eq(attest_sign(folder, other, all_checkers, &err), 0);
    assert_has(obstacles_to(intended, folder), "did not sign it");
    assert_text(obstacles(), "");
    cr_assert_eq(attest_sign(folder, mine, all_checkers, &err), 0);
    assert_text(obstacles_to(intended, folder), "");
    with_status(0, COMMAND("sh", "-c", "echo >>first/" BASIS_FILE));
    assert_has(obstacles(), BASIS_FILE " was changed after signing");
}

static const char *commit_all(void)
{
    GIT("add", "--all");
    GIT("commit", "--quiet", "--message=more");
    return repository_commit(test_arena(), scratch("project"));
}

/* --list comes first, so that no test VM starts if the run is not reused. */
static const char *reuse_into(const char *earlier, const char *out)
{
    assert_has(with_status(0, SANDSIEVE(SMALL_SCAN, "--list", "--reuse", earlier, "--key=key")),
               "A scan would reuse");
    return with_status(0, SANDSIEVE(SMALL_SCAN, "--reuse", earlier, "--key=key", "--out", out));
}

Test(reuse, the_new_folder_is_a_whole_run_that_says_when_it_was_measured)
{
    setenv("XDG_CACHE_HOME", scratch("cache"), 1);
    make_project("");
    GIT("init", "--quiet");
    const char *measured = commit_all();
    struct intended_run intended = intended_scan((struct scan_terms){0});
    const char *folder = stored_scan("first", &intended, NOTHING_READ);
    date_back("first", 3);
    with_status(0, SANDSIEVE("keygen", "key"));
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert_eq(attest_sign(folder, key, all_checkers, &err), 0);
    in_project("echo 2 >>src/app.js");
    const char *later = commit_all();

    assert_has(reuse_into("first", "second"), FORMAT("%.12s", measured));
    reuse_into("second", "third");
    const json_t *run = get_member(read_json(scratch("third/" RESULTS_FILE)), "run");
    assert_text(get_text(run, "started"),
                get_text(read_json(scratch("first/" PLAN_FILE)), "created"));
    assert_text(get_text(run, "commit"), measured);
    assert_text(get_text(get_member(run, "reused"), "commit"), later);
    assert_follows_schema(scratch("third/" RESULTS_FILE), "results/schemas/results");
    assert_has(with_status(0, SANDSIEVE("verify", "third", "--key=key.pub")), "reuses an earlier");
    assert_has(with_status(0, SANDSIEVE("report", "third")), FORMAT("%.12s", measured));
    assert_has(with_status(3, SANDSIEVE("check", "third", "--policy=trusted-repo")), "reuses");
    assert_has(with_status(3, SANDSIEVE("fix", "third", "-o", "patch")), "No change was kept");

    in_project("echo >>" DEVCONTAINER);
    assert_has(with_status(0, SANDSIEVE(SMALL_SCAN, "--list", "--reuse=third")), "runs afresh");
    assert_has(with_status(2, SANDSIEVE(SMALL_SCAN, "--reuse=third", "--resume", "--out=third")),
               "keep one");
}
