#include "tests/support/tutorial.h"

#include "common/support/crypto.h"
#include "tests/support/stored.h"

const json_t *follow_tutorial(const char *page)
{
    static const char opening[] = "\n```sh\n";
    json_t *outputs = kept(json_array());
    const char *rest = read_text(FORMAT(SOURCE_DIR "/docs/%s", page));
    while ((rest = strstr(rest, opening))) {
        rest += strlen(opening);
        const char *end = strstr(rest, "\n```\n");
        cr_assert(end, "%s has a block with no end", page);
        const char *script = FORMAT("PATH=${0%%/*}:$PATH\n%.*s", (int)(end - rest), rest);
        push(outputs,
             json_string_nocheck(with_status(0, COMMAND("sh", "-ec", script, RELEASED_PROGRAM))));
    }
    return outputs;
}

struct run run_in(const char *name)
{
    return (struct run){.folder = scratch(name),
                        .record = read_json(scratch(FORMAT("%s/results.json", name)))};
}

void save_image(const char *name, const char *make_layer)
{
    cr_assert_eq(COMMAND("sh", "-ec", make_layer).status, 0);
    const char *digest = kept_text(sha256_file(scratch("layer.tar")));
    scratch_json(
        "config.json",
        parse(FORMAT("{'architecture': 'amd64', 'os': 'linux', 'config': {'Entrypoint': "
                     "['/absent']}, 'rootfs': {'type': 'layers', 'diff_ids': ['sha256:%s']}}",
                     digest)));
    scratch_json(
        "manifest.json",
        parse("[{'Config': 'config.json', 'RepoTags': ['team/dev:1'], 'Layers': ['layer.tar']}]"));
    cr_assert_eq(COMMAND("tar", "-cf", name, "config.json", "manifest.json", "layer.tar").status,
                 0);
}

const char *seccomp_without_connect(void)
{
    return scratch_json("seccomp.json",
                        parse("{'defaultAction': 'SCMP_ACT_ALLOW', 'syscalls':"
                              " [{'names': ['connect'], 'action': 'SCMP_ACT_ERRNO'}]}"));
}
