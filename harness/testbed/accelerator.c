/* KVM counts as working only once a guest has booted under it, been saved and been restored: on
 * some nested hosts /dev/kvm opens and guests then hang. The answer is remembered for as long as
 * QEMU and the kernel stay the same. */
#include "harness/testbed/stage.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/trial/script.h"

#include <string.h>
#include <sys/utsname.h>

enum { KVM_BOOT_LIMIT_S = 20 };

/* Empty if the job completed, and null with an error. Whoever insists on KVM waits as long as ever.
 */
static const char *problem_of(struct testbed *testbed, struct job job, bool insists,
                              struct error *err)
{
    job.once = true;
    if (!insists)
        job.boot_limit_s = KVM_BOOT_LIMIT_S;
    const struct job_result *result = pool_ask(&testbed->arena, testbed->pool, &job, err);
    return result ? result->ending.detail : NULL;
}

/* As problem_of. */
static const char *save_and_restore(struct testbed *testbed, bool insists, struct error *err)
{
    AUTO_STAGE struct stage stage = {0};
    struct arena *arena = &testbed->arena;
    const struct machine machine = plain_machine(testbed, ACCELERATOR_KVM);
    const struct job *boot =
        stage_job(arena, testbed, &stage, &machine, script_for_probe(arena), SAVE_FOR_RUN, err);
    const char *problem = boot ? problem_of(testbed, *boot, insists, err) : NULL;
    if (!problem || *problem)
        return problem;
    return problem_of(testbed,
                      (struct job){.kind = JOB_RESTORE,
                                   .machine = machine_after(arena, &machine, boot->saves_to),
                                   .steps = script_for_probe(arena)},
                      insists, err);
}

/* The file that holds the problem, or nothing. A daemon's machine has an answer of its own. */
static const char *memory_path(struct testbed *testbed, const struct hypervisor_facts *hypervisor)
{
    struct utsname system = {0};
    uname(&system);
    AUTO_FREE char *host = text_format("%s\n%s\n%s\n%s", testbed->lease ? testbed->lease->uri : "",
                                       hypervisor->qemu, hypervisor->machine, system.release);
    AUTO_FREE char *digest = sha256_hex(host, strlen(host));
    return arena_format(&testbed->arena, "%s/kvm-%.16s", testbed->cache.root, digest);
}

/* As problem_of. */
static const char *kvm_problem(struct testbed *testbed, const char *path, bool insists,
                               struct error *err)
{
    AUTO_BUFFER struct buffer known = {.limit = 64 * KIB};
    if (file_read(path, &known, err) == 0 && !(insists && known.size))
        return arena_text(&testbed->arena, buffer_text(&known));
    progress_begin(10, "Trying KVM");
    const char *problem = save_and_restore(testbed, insists, err);
    progress_end();
    return problem && file_write(path, problem, strlen(problem), 0600, err) == 0 ? problem : NULL;
}

int choose_accelerator(struct testbed *testbed, const char *wanted,
                       const struct hypervisor_facts *hypervisor, struct error *err)
{
    testbed->accelerator = ACCELERATOR_TCG;
    if (text_equal(wanted, "tcg"))
        return 0;
    if (hypervisor->kvm_problem) {
        progress_note("Using software emulation, which is slower: %s.", hypervisor->kvm_problem);
        return 0;
    }
    bool insists = text_equal(wanted, "kvm");
    const char *problem = kvm_problem(testbed, memory_path(testbed, hypervisor), insists, err);
    if (!problem)
        return -1;
    if (*problem && insists)
        return fail(err, "--accel kvm: %s; use --accel tcg", problem);
    if (*problem)
        progress_note(
            "Using software emulation, which is slower: under KVM, %s. --accel kvm tries again.",
            problem);
    else
        testbed->accelerator = ACCELERATOR_KVM;
    return 0;
}
