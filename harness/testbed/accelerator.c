/* KVM counts as working only once a guest has booted under it: on some nested hosts /dev/kvm opens
 * and guests then hang. The answer is remembered for as long as QEMU and the kernel stay the same.
 */
#include "harness/testbed/testbed.h"

#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/trial/script.h"

#include <sys/utsname.h>

enum { KVM_BOOT_LIMIT_S = 20 };

/* Returns {"host", "problem"}, where an empty problem means that KVM works. */
static json_t *try_kvm(struct testbed *testbed, const json_t *host, struct error *err)
{
    json_auto_t *job =
        pack_value("{s:s, s:o, s:o, s:i}", "job", "boot", "machine", plain_machine(testbed, "kvm"),
                   "steps", script_for_probe(), "limit", KVM_BOOT_LIMIT_S);
    progress_begin(5, "Trying KVM");
    json_auto_t *answer = pool_ask(testbed->pool, job, err);
    progress_end();
    return answer ? pack_value("{s:O, s:s}", "host", host, "problem",
                               get_text(get_member(answer, "ending"), "detail"))
                  : NULL;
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
    json_auto_t *host =
        pack_value("[O, o]", get_member(hypervisor, "qemu"), make_text(system.release));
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
