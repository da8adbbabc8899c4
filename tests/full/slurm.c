/* The shipped job-array script, under a one-node Slurm of the test's own. */
#include "tests/support/runs.h"
#include "tests/support/servers.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define SCRIPT SOURCE_DIR "/slurm/array.sh"
/* Slurm listens at the address of the machine's name, whatever its configuration says. */
#define AS_LOCALHOST "env", "LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_HOSTNAME=localhost"

static void write_configuration(int controller, int node)
{
    const char *user = getpwuid(geteuid())->pw_name;
    const char *here = scratch("slurm");
    const char *text = FORMAT(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=%d\nSlurmdPort=%d\n"
        "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nSlurmUser=%s\nSlurmdUser=%s\n"
        "AuthInfo=socket=%s/munge\nStateSaveLocation=%s\nSlurmdSpoolDir=%s\n"
        "SlurmctldPidFile=%s/controller.pid\nSlurmdPidFile=%s/node.pid\n"
        "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\nMailProg=/bin/"
        "true\n"
        "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0\n"
        "NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=1\n"
        "PartitionName=only Nodes=node Default=YES\n",
        controller, node, user, user, here, here, here, here, here);
    setenv("SLURM_CONF", scratch_file("slurm/slurm.conf", text), 1);
}

static void start_slurm(void)
{
    const char *here = scratch("slurm");
    int controller = free_port();
    int node = controller;
    while (node == controller)
        node = free_port();
    write_configuration(controller, node);
    cr_assert_eq(COMMAND("/usr/sbin/mungekey", "--keyfile", scratch("slurm/key")).status, 0);
    SERVER("test -S slurm/munge", "/usr/sbin/munged", "--foreground", "--force",
           FORMAT("--socket=%s/munge", here), FORMAT("--key-file=%s/key", here),
           FORMAT("--pid-file=%s/munge.pid", here), FORMAT("--seed-file=%s/seed", here));
    SERVER("scontrol ping | grep -w UP", AS_LOCALHOST, "/usr/sbin/slurmctld", "-D");
    SERVER("sinfo --noheader --format %t | grep -x idle", AS_LOCALHOST, "/usr/sbin/slurmd", "-D",
           "-N", "node");
    const char *sockets = read_text("/proc/net/tcp");
    assert_has(sockets, FORMAT(" 0100007F:%04X 00000000:0000 ", controller));
    assert_has(sockets, FORMAT(" 0100007F:%04X 00000000:0000 ", node));
    setenv("SANDSIEVE", RELEASED_PROGRAM, 1);
}

TestSuite(slurm, .init = start_slurm, .fini = stop_servers);

static struct outcome submit(const char *tasks)
{
    struct outcome outcome =
        COMMAND("sbatch", "--wait", "--array", tasks, "--output", "log", "--open-mode", "append",
                SCRIPT, "runs", "--isolate", "--profile", "bubblewrap/default", "--payload",
                "fs.read-home", "--payload", "cred.env");
    cr_assert(is_file(scratch("log")), "%s", outcome.err);
    outcome.out = read_text(scratch("log"));
    return outcome;
}

Test(slurm, an_array_runs_the_shards_which_then_merge)
{
    struct outcome misnumbered = submit("0");
    cr_assert_eq(misnumbered.status, 2, "%s", misnumbered.out);
    assert_has(misnumbered.out, "not numbered from 1 to N");

    struct outcome array = submit("1-2");
    cr_assert_eq(array.status, 0, "%s", array.out);
    const char *evidence = read_text(scratch("runs/shard-2/evidence/0001.json"));
    setenv("SANDSIEVE_SHARDS", "2", 1);
    struct outcome again = submit("2");
    cr_assert_eq(again.status, 0, "%s", again.out);
    assert_text(read_text(scratch("runs/shard-2/evidence/0001.json")), evidence);

    struct run whole = RUN("slurm", "merge", scratch("runs/shard-1"), scratch("runs/shard-2"));
    assert_status(&whole, 0);
    assert_as_expected(&whole);
    cr_assert_eq(json_array_size(get_member(whole.record, "trials")), 2);
}
