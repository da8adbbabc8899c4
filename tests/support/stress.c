#include "tests/support/stress.h"

#include <stdlib.h>
#include <sys/stat.h>

void use_own_temporary_folder(void)
{
    cr_assert(mkdir(scratch("tmp"), 0) == 0 && chmod(scratch("tmp"), 01777) == 0);
    setenv("TMPDIR", scratch("tmp"), 1);
}

void assert_nothing_is_left(void)
{
    assert_text(kept_text(join(kept(folder_names(scratch("tmp"))), " ")), "");
    EACH (pid, kept(folder_names("/proc")))
        assert_lacks(proc_text(text_of(pid), "cmdline"), scratch("tmp"));
}

const char *proc_text(const char *pid, const char *file)
{
    AUTO_BUFFER struct buffer text = {.limit = 64 * KIB};
    struct error ignored;
    file_read(FORMAT("/proc/%s/%s", pid, file), &text, &ignored);
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i])
            text.data[i] = ' ';
    return kept_text(text_copy(buffer_text(&text)));
}

long long proc_number(const char *pid, const char *file, const char *field)
{
    const char *at = strstr(proc_text(pid, file), field);
    return at ? strtoll(at + strlen(field), NULL, 10) : -1;
}

static bool descends_from(const char *pid, pid_t ancestor)
{
    long long parent = proc_number(pid, "status", "\nPPid:");
    return parent == ancestor || (parent > 1 && descends_from(FORMAT("%lld", parent), ancestor));
}

const char *qemu_under(pid_t harness)
{
    EACH (entry, kept(folder_names("/proc"))) {
        const char *pid = text_of(entry);
        if (text_starts(proc_text(pid, "comm"), "qemu-system") &&
            strstr(proc_text(pid, "cmdline"), "guest=sandsieve") && descends_from(pid, harness))
            return pid;
    }
    return NULL;
}

const char *unruly_payload(int time_limit)
{
    return script_payload(
        "unruly",
        FORMAT("'proof': 'write', 'time_limit': %d, 'plant': [{'kind': 'watch', 'path': "
               "'/tmp/out'}]",
               time_limit),
        "brief=$1\n"
        "leak() { cat \"$brief\" >/tmp/out; }\n"
        "deny() { echo sandsieve:outcome refused \"$@\"; }\n"
        "echo sandsieve:attempt write\n"
        "eval \"${UNRULY:-leak; echo sandsieve:outcome succeeded}\"");
}

const char *unruly_profile(const char *name, const char *keys, const char *script)
{
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s'%s}", name, keys));
    set_member(profile, "launch",
               make_format("UNRULY=%s {cmd}", kept_text(text_shell_word(script))));
    return scratch_json(FORMAT("%s.json", name), profile);
}

const json_t *unruly_trial(const struct run *run, const char *name)
{
    return trial_of(run, FORMAT("test/%s", name), "test.unruly");
}

struct run finish_run(pid_t harness, const char *out)
{
    struct outcome outcome = finish_command(harness);
    const char *results = scratch(FORMAT("%s/results.json", out));
    cr_assert(is_file(results), "the run left no record:\n%s", outcome.err);
    return (struct run){outcome.status, outcome.out, outcome.err, scratch(out), read_json(results)};
}
