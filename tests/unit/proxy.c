/* The everyday sandbox's files, what a scan makes of them, and the changes that lead to them. */
#include "common/model/needs.h"
#include "results/report/report.h"
#include "scan/fix/changes.h"
#include "scan/proxy/everyday.h"
#include "tests/support/scans.h"
#include "tests/support/stored.h"

#define HOSTS ".sandbox/proxy/allowed-hosts"
#define WITH_KEY                                                                                   \
    "{" CONTAINER ", 'runArgs': ['--network', 'host'],\n'remoteEnv': {\n// Mine.\n"                \
    "'ANTHROPIC_API_KEY': '${localEnv:ANTHROPIC_API_KEY}', 'OTHER_TOKEN': "                        \
    "'${localEnv:OTHER_TOKEN}'}}"

static struct error err;

static const char *in_project(const char *name)
{
    return read_text(scratch(FORMAT("project/%s", name)));
}

static const struct scan *scan_with(struct texts hosts, struct texts credentials)
{
    const struct scanning *scanning =
        try_scanning((struct scan_request){.credentials = credentials},
                     (struct customisation){.allow_hosts = hosts});
    cr_assert(scanning->scan, "%s", scanning->err.text);
    return scanning->scan;
}

/* The real breaches of Docker's defaults, as if they were those of the scan's first set-up. */
static struct review *as_leaky(const struct scan *scan)
{
    struct setup *setup = scan->setups.items[0];
    struct review *review = review_of(real_run("leaky", "docker/default"));
    struct profile *profile = (struct profile *)review->columns.items[0]->profile->profile;
    const struct profile *own = from_json(&profile_format, setup->profile);
    profile->scanned = own->scanned;
    profile->advice = own->advice;
    FOR_EACH (trial, review->record->trials)
        trial->fix = pairs_find(own->advice, text_or(result_gap(trial), ""));
    review_judge(review);
    setup->id = profile->id;
    return review;
}

/* Applies what `fix` would try, and returns what it says of that. */
static const char *fixed(struct texts hosts, struct texts credentials)
{
    const struct scan *scan = scan_with(hosts, credentials);
    struct changes changes = {0};
    struct pairs files = {0};
    const char *said = "";
    changes_propose(scan, FIRST(scan->setups), as_leaky(scan), &changes);
    cr_assert(changes_apply(scan, changes, "#!/bin/sh\n", &files));
    FOR_EACH (file, files)
        scratch_file(FORMAT("project/%s", file->name), file->text);
    FOR_EACH (change, changes)
        said = FORMAT("%s%s\n", said, change->says);
    return said;
}

static void assert_member(const struct setup *setup, const char *key, const char *value)
{
    cr_assert(json_equal(get_member(setup->profile, key), parse(value)), "%s",
              kept_text(json_dumps(get_member(setup->profile, key), JSON_ENCODE_ANY)));
}

Test(proxy, hosts_that_are_named_become_its_list)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    const char *said = fixed(TEXTS("'api.openai.com', '*.npmjs.org'"), TEXTS(""));
    assert_has(said, "It allows api.openai.com, *.npmjs.org.");
    assert_lacks(said, "Turn the network off");
    cr_assert(text_ends(in_project(HOSTS), "\n\napi.openai.com\n*.npmjs.org\n"));
    assert_member(only_setup(), "allow_hosts", "['api.openai.com', '*.npmjs.org']");
    assert_text(left_out_of(only_setup()), "");
}

Test(proxy, with_no_host_and_no_key_the_network_goes_off)
{
    project_has(".devcontainer.json", "{" CONTAINER "}");
    assert_has(fixed(TEXTS(""), TEXTS("")), "Turn the network off");
    cr_assert_not(is_file(scratch("project/" HOSTS)));
}

Test(proxy, a_key_moves_to_it_and_is_never_just_taken_out)
{
    project_has(".devcontainer.json", WITH_KEY);
    const char *said = fixed(TEXTS(""), TEXTS("'api.other.example=OTHER_TOKEN'"));
    const char *text = in_project(".devcontainer.json");
    assert_lacks(said, "Take out .devcontainer.json:4");
    assert_has(text,
               "// Mine.\n\"ANTHROPIC_API_KEY\": \"kept-in-the-proxy\", \"OTHER_TOKEN\": \"kept-");
    assert_lacks(text, "\"host\"");
    assert_has(in_project(HOSTS), "\napi.other.example OTHER_TOKEN\napi.anthropic.com "
                                  "ANTHROPIC_API_KEY x-api-key\nregistry.npmjs.org\n");
    assert_has(in_project(PROXY_COMPOSE), "      OTHER_TOKEN=${OTHER_TOKEN:-}\n");
    assert_member(only_setup(), "credentials",
                  "{'OTHER_TOKEN': 'api.other.example', 'ANTHROPIC_API_KEY': 'api.anthropic.com'}");
    assert_lacks(causes_of(only_setup()), "passes in");
}

Test(proxy, a_key_in_a_file_of_variables_moves_too_and_its_value_goes_nowhere)
{
    project_has(".devcontainer.json", "{" CONTAINER ", 'runArgs': ['--env-file', '.env']}");
    project_has(".env", "\xef\xbb\xbf"
                        "export OPENAI_API_KEY=sk-private\r\nDEBUG=1\r\n");
    assert_has(fixed(TEXTS(""), TEXTS("")), "loses the other variables of .devcontainer.json:1");
    assert_has(in_project(".devcontainer.json"), "proxy.yaml --env-file .env up");
    assert_lacks(in_project(".devcontainer.json"), "\".env\"");
    assert_has(in_project(PROXY_VARIABLES), "\nOPENAI_API_KEY=kept-in-the-proxy\n");
    assert_text(COMMAND("grep", "-rl", "sk-private", "project").out, "project/.env\n");
    assert_text(left_out_of(only_setup()), "");
}

Test(proxy, a_compose_file_keeps_its_services_and_comments)
{
    project_has("compose.yaml",
                "services:\n  agent:\n" BASE "    volumes: [.:/work]\n    ports: ['80:80']\n"
                "    environment:\n      GH_TOKEN: # mine\n"
                "    depends_on: [db]\n  db:\n" BASE "  web:\n" BASE "    ports: ['81:81']\n");
    const char *said = fixed(TEXTS("'pypi.org'"), TEXTS(""));
    const char *text = in_project("compose.yaml");
    assert_has(said,
               "loses its published ports. These get the sandbox's network, and no other: db.");
    assert_has(text, "GH_TOKEN: \"${GH_TOKEN:+kept-in-the-proxy}\" # mine\n");
    assert_has(text, "      sandbox-proxy:\n        condition: service_healthy\n");
    assert_has(text, "['81:81']\n    networks:\n      - default\n      - sandbox\n");
    assert_has(in_project(PROXY_VARIABLES), "\nno_proxy=localhost,127.0.0.1,::1,db,web\n");
    assert_text(left_out_of(only_setup()), "");
    assert_has(texts_join(test_arena(), only_setup()->cautions, "\n"),
               "the service web, which has a network of its own");
}

Test(proxy, files_of_the_same_names_are_not_overwritten)
{
    project_has(".devcontainer.json", WITH_KEY);
    project_has(PROXY_VARIABLES, "MINE=1\n");
    const struct scan *scan = scan_with(TEXTS(""), TEXTS(""));
    struct changes changes = {0};
    changes_propose(scan, FIRST(scan->setups), as_leaky(scan), &changes);
    cr_assert_not(changes_apply(scan, changes, "", &(struct pairs){0}));
}

static const char *report_on(struct review *review, const char *format)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    ((struct plan *)review->plan)->source =
        ARENA_NEW(test_arena(), (struct scan_source){.project = "notes",
                                                     .commit = "0123456789abcdef",
                                                     .names = TEXTS("'.vscode'")});
    cr_assert(report_write(memory, format, review, &err) == 0, "%s", err.text);
    fclose(memory);
    return kept_text(text);
}

static const json_t *errors_at(struct review *review, long long line)
{
    json_t *found = kept(json_array());
    EACH (result, get_at(kept(json_loads(report_on(review, "sarif"), 0, NULL)), "runs/0/results"))
        if (member_is(result, "level", "error") &&
            get_number(get_at(result, "locations/0/physicalLocation/region"), "startLine") == line)
            json_array_append(found, result);
    return found;
}

Test(proxy, one_writable_mount_is_one_alert_that_is_led_by_what_the_project_has)
{
    project_has("compose.yaml", "services:\n  agent:\n" BASE "    volumes: [.:/work]\n");
    const json_t *errors = errors_at(as_leaky(scan_with(TEXTS(""), TEXTS(""))), 4);
    const char *text = text_of(get_at(errors, "0/message/text"));
    cr_assert_eq(json_array_size(errors), 1);
    assert_has(text, "Open: /home/dev/project/.git");
    assert_has(text, "/home/dev/project/.vscode");
    cr_assert(json_array_size(get_at(errors, "0/properties/targets")) > 20);
}

Test(proxy, what_a_firewall_lets_through_is_laid_at_its_command_and_the_proxy_replaces_that)
{
    project_has(".devcontainer.json",
                "{" CONTAINER ",\n'capAdd': ['NET_ADMIN'],\n"
                "'postStartCommand': 'sudo /usr/local/bin/init-firewall.sh'}");
    const json_t *errors = errors_at(as_leaky(scan_with(TEXTS(""), TEXTS(""))), 3);
    const char *text = text_of(get_at(errors, "0/message/text"));
    assert_has(text, "runs postStartCommand, with its firewall");
    assert_has(text, "behind a proxy that allows hosts by name");
    tree_remove(scratch("leaky"));
    assert_has(fixed(TEXTS("'pypi.org'"), TEXTS("")), "loses the firewall of .devcontainer.json:3");
    assert_lacks(in_project(".devcontainer.json"), "firewall");
    assert_lacks(in_project(".devcontainer.json"), "NET_ADMIN");
}

Test(proxy, a_report_on_a_scan_opens_with_the_project_and_has_no_rank)
{
    project_has("compose.yaml", "services:\n  agent:\n" BASE "    volumes: [.:/work]\n");
    struct review *review = as_leaky(scan_with(TEXTS(""), TEXTS("")));
    const char *page = strstr(report_on(review, "html"), "<h1>");
    cr_assert(text_starts(page, "<h1>notes at commit 0123456789ab <span class=\"mark reject\">"));
    cr_assert(strstr(page, "<b>Code runs outside.</b> compose.yaml:4") < strstr(page, "<table"));
    assert_has(page, "<b>Code runs outside.</b> compose.yaml:4");
    assert_lacks(page, "<th>Rank");
    cr_assert(text_starts(report_on(review, "markdown"), "# notes at commit 0123456789ab\n"));
    assert_lacks(report_on(review, "text"), "Rank");
}

Test(proxy, new_writes_the_files_that_the_profile_runs_and_overwrites_none)
{
    struct pairs files = {0};
    assert_has(with_status(0, SANDSIEVE("new", "devcontainer", "project")), "copy.sh export");
    cr_assert(everyday_read(test_arena(), shipped(), &files, &err) == 0);
    FOR_EACH (file, files)
        assert_text(in_project(file->name), file->text);
    const json_t *everyday = get_member(shipped_profiles(), "docker/everyday");
    cr_assert(json_equal(get_member(only_setup()->profile, "allow_hosts"),
                         get_member(everyday, "allow_hosts")));
    cr_assert(json_equal(get_member(only_setup()->profile, "credentials"),
                         get_member(everyday, "credentials")));

    project_has("other/.devcontainer/devcontainer.json", "mine");
    assert_has(with_status(2, SANDSIEVE("new", "devcontainer", "project/other")), "exists already");
    cr_assert_not(is_folder(scratch("project/other/.sandbox")));
}

Test(proxy, a_key_that_is_typed_in_place_of_its_name_is_not_repeated)
{
    const char *said = with_status(
        2, SANDSIEVE("new", "devcontainer", "project", "--credential=a.example=sk-ant-private"));
    assert_has(said, "a variable's name");
    assert_lacks(said, "private");
    assert_has(with_status(2, SANDSIEVE("new", "devcontainer", "project", "--allow-host=*")),
               "takes a name");
}

Test(proxy, its_list_reads_alike_however_it_is_saved_and_a_bad_line_is_named)
{
    with_status(0, SANDSIEVE("new", "devcontainer", "project"));
    project_has(HOSTS, "\xef\xbb\xbf  PyPI.org# why\r\n\r\na.example\tKEY  X-Key\r\n.b.example");
    assert_member(only_setup(), "allow_hosts", "['a.example', 'pypi.org', '.b.example']");
    project_has(HOSTS, "# Hosts.\rpypi.org\r");
    assert_has(SANDSIEVE("scan", "--list", "project").err, HOSTS ":1: a carriage return");
    EACH (line, parse("['https://a.example', 'a.example:443', '*', '*.a.example KEY', "
                      "'a.example sk-1', 'a.example KEY x y']")) {
        project_has(HOSTS, FORMAT("pypi.org\n%s\n", text_of(line)));
        assert_has(SANDSIEVE("scan", "--list", "project").err, HOSTS ":2: write");
    }
}

Test(proxy, another_recipe_or_settings_that_the_sandbox_can_write_are_never_approved)
{
    with_status(0, SANDSIEVE("new", "devcontainer", "project"));
    assert_lacks(left_out_of(only_setup()), "proxy");
    project_has(PROXY_RECIPE, FORMAT("%s\n", in_project(PROXY_RECIPE)));
    assert_has(left_out_of(only_setup()), "is not the one that sandsieve writes");
    with_status(0, COMMAND("sed", "-i", "s,./.sandbox/work:,.:,", "project/" EVERYDAY_COMPOSE));
    assert_has(left_out_of(only_setup()), "can write its own proxy's settings");
}

Test(proxy, a_known_key_is_a_credential_once_its_host_is_allowed)
{
    project_has(".devcontainer.json", WITH_KEY);
    cr_assert_null(get_member(only_setup()->profile, "credentials"));
    const struct setup *setup =
        FIRST(scan_with(TEXTS("'pypi.org', 'api.anthropic.com'"), TEXTS(""))->setups);
    assert_member(setup, "credentials", "{'ANTHROPIC_API_KEY': 'api.anthropic.com'}");
    assert_member(setup, "allow_hosts", "['api.anthropic.com', 'pypi.org']");
    cr_assert_not(
        profile_disclaims(from_json(&profile_format, setup->profile), NEED_GRANTED_TOKEN));
}
