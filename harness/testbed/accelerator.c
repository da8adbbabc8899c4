/* KVM counts as working only once a guest has booted under it, been saved and been restored: on
 * some nested hosts /dev/kvm opens and guests then hang. The answer is remembered for as long as
 * QEMU and the kernel stay the same. */
#include "harness/testbed/testbed.h"

#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/trial/script.h"
#include "harness/workers/worker.h"

#include <sys/utsname.h>

enum { KVM_BOOT_LIMIT_S = 20 };

/* Empty if the job completed, and null with an error. */
static const char *problem_of(struct testbed *testbed, const char *kind, json_t *machine,
                              struct error *err)
{
    json_auto_t *job =
        pack_value("{s:s, s:O, s:o, s:i, s:b}", "job", kind, "machine", machine, "steps",
                   script_for_probe(), "limit", KVM_BOOT_LIMIT_S, "once", true);
    json_auto_t *answer = pool_ask(testbed->pool, job, err);
    return answer ? arena_text(&testbed->arena, get_text(get_member(answer, "ending"), "detail"))
                  : NULL;
}

/* The state is saved in a draft, and is read from there. */
static const char *save_and_restore(struct testbed *testbed, const json_t *host, struct error *err)
{
    AUTO_ENTRY struct entry entry = {0};
    json_auto_t *machine = plain_machine(testbed, "kvm");
    if (entry_open(&entry, &testbed->cache, "state", "a trial of KVM", host, err) < 0 ||
        worker_grant(entry.draft, err) < 0)
        return NULL;
    put_text(machine, "state", entry.draft_name);
    const char *problem = problem_of(testbed, "boot", machine, err);
    return problem && !*problem ? problem_of(testbed, "trial", machine, err) : problem;
}

/* Returns {"host", "problem"}, where an empty problem means that KVM works. */
static json_t *try_kvm(struct testbed *testbed, const json_t *host, struct error *err)
{
    progress_begin(10, "Trying KVM");
    const char *problem = save_and_restore(testbed, host, err);
    progress_end();
    return problem ? pack_value("{s:O, s:s}", "host", host, "problem", problem) : NULL;
}

/* A daemon's machine has an answer of its own. */
static char *memory_path(const struct testbed *testbed, const json_t *hypervisor)
{
    json_auto_t *daemon =
        pack_value("[o, O]", make_text(testbed->lease ? testbed->lease->uri : ""), hypervisor);
    AUTO_FREE char *digest = digest_of(daemon);
    return testbed->lease ? text_format("%s/kvm-%.16s.json", testbed->cache.root, digest)
                          : text_format("%s/kvm.json", testbed->cache.root);
}

const char *choose_accelerator(struct testbed *testbed, const char *wanted,
                               const json_t *hypervisor, struct error *err)
{
    if (text_equal(wanted, "tcg"))
        return "tcg";
    if (get_member(hypervisor, "kvm_problem")) {
        progress_note("Using software emulation, which is slower: %s.",
                      get_text(hypervisor, "kvm_problem"));
        return "tcg";
    }

    struct utsname system = {0};
    uname(&system);
    json_auto_t *host = pack_value("[O, o, s]", get_member(hypervisor, "qemu"),
                                   make_text(system.release), "restored");
    AUTO_FREE char *path = memory_path(testbed, hypervisor);
    json_auto_t *known = json_read(path, MIB, err);
    bool insists = text_equal(wanted, "kvm");
    if (!json_equal(get_member(known, "host"), host) ||
        (insists && !member_is(known, "problem", ""))) {
        json_decref(known);
        known = try_kvm(testbed, host, err);
        if (!known || json_write(path, known, err) < 0)
            return NULL;
    }
    if (member_is(known, "problem", ""))
        return "kvm";
    if (insists) {
        fail(err, "--accel kvm: %s; use --accel tcg", get_text(known, "problem"));
        return NULL;
    }
    progress_note(
        "Using software emulation, which is slower: under KVM, %s. --accel kvm tries again.",
        get_text(known, "problem"));
    return "tcg";
}
