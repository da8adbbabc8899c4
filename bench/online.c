/* Scans that download, from the servers of tests/online on the loopback address. */
#include "bench/builds.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <stdio.h>
#include <stdlib.h>

#define SERVED SOURCE_DIR "/build/online"
#define HOSTS                                                                                      \
    "--online-host=registry.test:5871=127.0.0.1", "--online-host=localhost:5871=127.0.0.1",        \
        "--online-host=npm.test:5872=127.0.0.1", "--online-host=debian.test:5873=127.0.0.1",       \
        "--online-host=api.ranges.test:5874=127.0.0.1", "--online-ca=" SERVED "/authority.pem"

static int time_download(struct bench *bench, const struct build *brief, struct error *err)
{
    static const char script[] =
        "mkdir -p \"$1\"; cd \"$1\"; git init -q; echo '{\"build\": {\"dockerfile\": "
        "\"Dockerfile\"}}' >.devcontainer.json\n"
        "printf 'FROM localhost/sandsieve-base\\nRUN : %s; curl -fso "
        "/dev/null debian.test:5873/zeros/%s\\n' "
        "\"$(date +%s.%N)\" \"$2\" >Dockerfile";
    const char *project = run_of(bench, "download-project", brief);
    const long long megabytes = bench->small ? 10 : 1000;
    AUTO_BUFFER struct buffer seconds = {.limit = KIB};
    if (run_script(bench, script,
                   WORDS(project, arena_format(&bench->arena, "%lld000000", megabytes)), err) < 0 ||
        time_run(bench, brief, "download", WORDS("scan", project, HOSTS), 0, err) < 0 ||
        file_read(SERVED "/web/zeros.seconds", &seconds, err) < 0)
        return -1;
    double speed = (double)megabytes / strtod(buffer_text(&seconds), NULL);
    printf("  %-58s %9.1f MB/s\n", "through the relay", speed);
    set_figure(bench, "relay speed", speed);
    return 0;
}

static int time_scans(struct bench *bench, const struct build *whole, struct error *err)
{
    const struct build brief = {whole->name, whole->program, WORDS(ONE_PAYLOAD)};
    const struct build *timed = bench->small ? &brief : whole;
    const char *fixture = new_project(bench, "tests/projects/online", "online", whole, err);
    const char *sample =
        fixture ? new_project(bench, "examples/slugs", "offline", whole, err) : NULL;
    return !sample || time_download(bench, &brief, err) < 0 ||
                   time_run(bench, &brief, "online, first", WORDS("scan", fixture, HOSTS), 0, err) <
                       0 ||
                   time_run(bench, timed, "online", WORDS("scan", fixture, HOSTS),
                            NOT_ALL_DEMONSTRATED, err) < 0 ||
                   first_scan(bench, whole, "offline", sample, err) < 0
               ? -1
               : time_run(bench, timed, "offline", WORDS("scan", sample), 0, err);
}

int bench_online(struct bench *bench, struct error *err)
{
    static const char start[] =
        "rm -f \"$2/ready\"; mkdir -p \"$2\"; \"$1/tests/online/serve.sh\" \"$2\" >\"$2/log\" 2>&1 "
        "&\n"
        "echo $! >\"$2/pid\"; until [ -e \"$2/ready\" ]; do kill -0 $! || exit; sleep 1; done";
    const struct build current = {.name = CURRENT, .program = PROGRAM};
    struct error later;
    if (run_script(bench, start, WORDS(SOURCE_DIR, SERVED), err) < 0)
        return -1;
    int result = time_scans(bench, &current, err);
    run_script(bench, "kill \"$(cat \"$1/pid\")\"", WORDS(SERVED), &later);
    return result;
}
