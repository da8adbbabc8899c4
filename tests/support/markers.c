#include "tests/support/markers.h"

#include "common/support/crypto.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="

const struct marked marked_setups[] = {
    {"compose", "compose.yaml",
     "x-sandsieve: {open: 'echo " MARK "OPEN', export: 'echo " MARK "EXPORT'}\n"
     "services:\n  agent:\n" BASE "    command: [sleep, infinity]\n"
     "    hostname: ${GIVEN}\n    volumes: ['.:/work', '${DATA}:/data:ro']\n"
     "    environment: {user: " MARK "USER, B: '${UNSET:-" MARK "FALLBACK}', GIVEN: null}\n"
     "    labels: [team=" MARK "LABEL]\n"
     "    healthcheck: {test: [CMD, 'true', --key, " MARK "CHECK], interval: 1s}\n"},
    {"devcontainer", ".devcontainer.json",
     "{" CONTAINER ", 'containerEnv': {'name': '" MARK "CONTAINER'}, 'remoteEnv': {'B': '" MARK
     "REMOTE x'},\n"
     "'runArgs': ['-e', 'C=" MARK "FLAG', '--label=a=" MARK
     "LABEL', '--hostname=${localEnv:GIVEN}'],\n"
     "'mounts': ['source=${localEnv:DATA},target=/data,type=bind,readonly'],\n"
     "'postCreateCommand': 'echo --api-key " MARK "ARGUMENT -p" MARK "JOINED',\n"
     "'customizations': {'vscode': {'settings': {'a.key': '" MARK "EDITOR'}}}}"},
    {"pod", "pod.yaml",
     "kind: Secret\napiVersion: v1\nmetadata: {name: s}\nstringData: {name: " MARK "SECRET}\n---\n"
     "kind: Pod\napiVersion: v1\nmetadata: {name: p, labels: {name: " MARK
     "LABEL}, annotations: {a: " MARK "NOTE}}\n"
     "spec:\n  containers:\n  - name: agent\n" BASE
     "    command: [sh, -c, 'sleep infinity; : --api-key " MARK "ARGUMENT']\n"
     "    env: [{name: DB_PASS, value: " MARK "VARIABLE}]\n"},
    {"systemd", "job.service",
     "[Service]\nUser=dev\nEnvironment=DB_PASS=" MARK "VARIABLE \"B=" MARK "QUOTED x\"\n"
     "ExecStart=/opt/job --api-key " MARK "ARGUMENT\n"},
    {"claude-code", ".claude/settings.json",
     "{'env': {'A': '" MARK "VARIABLE'}, 'permissions': {\n"
     "'allow': ['Bash(export GITHUB_TOKEN=" MARK "ALLOWED)', 'Bash(a && b " MARK
     "CHAINED)', 'mcp__a(" MARK "TOOL)',\n"
     "  'WebFetch(https://a.example/?key=" MARK "QUERY)'],\n"
     "'deny': ['Bash(deploy " MARK "DENIED:*)', 'Bash mysql -p" MARK
     "MISSPELT'], 'ask': ['Bash(a --key=" MARK "ASKED)']}}"},
    {"codex", ".codex/config.toml",
     "[shell_environment_policy.set]\nA = '" MARK "VARIABLE'\n"
     "[rules]\nprefix_rules = [{pattern = [{token = 'a'}, {token = '" MARK
     "RULE'}], decision = 'forbidden'}]\n"},
    {"copilot-cli", ".github/copilot/settings.json",
     "{'allowedUrls': ['https://me:" MARK "PASSWORD@a.example', 'https://a.example/" MARK
     "PATH']}"},
    {"gemini-cli", ".gemini/settings.json",
     "{'tools': {'exclude': ['run_shell_command(deploy " MARK "DENIED)']}, 'ui': {'theme': '" MARK
     "OTHER'}}"},
    {"opencode", "opencode.json",
     "{'permission': {'bash': {'deploy --key " MARK "DENIED *': 'deny'}}, 'username': '" MARK
     "OTHER'}"},
    {"srt", "srt-settings.json",
     "{'network': {'allowedDomains': [], 'deniedDomains': []},\n"
     "'filesystem': {'denyRead': [], 'allowWrite': ['.'], 'denyWrite': []}, 'ignoreViolations': "
     "{'*': ['" MARK "OTHER']}}"},
    {0}};

void assert_unmarked(const char *where, const char *bytes, size_t size)
{
    static const char *hex;
    hex = hex ? hex : kept_text(hex_encode(MARK, strlen(MARK)));
    const char *found = memmem(bytes, size, MARK, strlen(MARK));
    cr_assert(!found, "%s has %.80s", where, found - (found - bytes > 30 ? 30 : 0));
    cr_assert(!memmem(bytes, size, hex, strlen(hex)), "%s has a marker in hexadecimal", where);
    for (const char *at = bytes; at < bytes + size; at++) {
        AUTO_BUFFER struct buffer decoded = {.limit = size};
        size_t length = strspn(at, BASE64);
        if (length >= 8 && base64_decode(at, length / 4 * 4, &decoded))
            assert_unmarked(where, buffer_text(&decoded), decoded.size);
        at += length;
    }
}

void assert_folder_unmarked(const char *folder)
{
    EACH (name, kept(folder_names(folder))) {
        const char *path = FORMAT("%s/%s", folder, text_of(name));
        if (is_folder(path))
            assert_folder_unmarked(path);
        else
            assert_unmarked(path, read_text(path), strlen(read_text(path)));
    }
}

void assert_run_unmarked(const struct run *run)
{
    assert_folder_unmarked(run->folder);
    assert_unmarked("the output", run->out, strlen(run->out));
    assert_unmarked("the progress", run->err, strlen(run->err));
    EACH (format, kept(split_words("text markdown html csv junit sarif page counts"))) {
        struct outcome report =
            COMMAND(RELEASED_PROGRAM, "report", run->folder, "--format", text_of(format));
        cr_assert_eq(report.status, 0, "%s", report.err);
        assert_unmarked(text_of(format), report.out, strlen(report.out));
    }
}
