#include "harness/trial/job.h"

#include "common/formats/formats.h"
#include "common/support/text.h"

/* clang-format off */
static const char *const job_kind_names[] = {"facts", "boot", "restore", "shell", NULL};
static const char *const saving_names[] = {"nothing", "cache", "run", "branches", NULL};
static const char *const until_names[] = {"nothing", "end", "launcher", "sign", "seen", "hold", NULL};
static const char *const rest_names[] = {"never", "at once", "once released", NULL};

#define STRUCT struct machine
static const struct format machine_format = {FIELDS(
    ENUM(accelerator, OPTIONAL, accelerator_names),
    FIELD(memory_mib, OPTIONAL),
    FIELD(cpus, OPTIONAL),
    FIELD(nested, OPTIONAL),
    FIELD(base, OPTIONAL),
    LIST(layers, OPTIONAL, VALUE_TEXT, NULL),
    LIST(states, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(cargo, NULLABLE))};
#undef STRUCT

#define STRUCT struct wait
static const struct format wait_format = {FIELDS(
    ENUM(until, OPTIONAL, until_names),
    FIELD(launch, OPTIONAL),
    FIELD(marker, OPTIONAL),
    FIELD(quiet_s, OPTIONAL),
    FIELD(linger_s, OPTIONAL),
    ONE(release, OPTIONAL, VALUE_POINTER, &message_format))};
#undef STRUCT

#define STRUCT struct job_step
static const struct format job_step_format = {FIELDS(
    FIELD(name, REQUIRED),
    FIELD(deadline_s, REQUIRED),
    FIELD(uplink_s, OPTIONAL),
    ENUM(rests, OPTIONAL, rest_names),
    LIST(messages, OPTIONAL, VALUE_POINTER, &message_format),
    ONE(wait, REQUIRED, VALUE_STRUCT, &wait_format))};
#undef STRUCT

#define STRUCT struct hypervisor_facts
static const struct format hypervisor_facts_format = {FIELDS(
    FIELD(qemu, OPTIONAL),
    FIELD(libvirt, OPTIONAL),
    FIELD(machine, OPTIONAL),
    FIELD(kvm_problem, NULLABLE))};
#undef STRUCT

#define STRUCT struct console
static const struct format console_format = {FIELDS(FIELD(bytes, REQUIRED)), .style = AS_FIRST_FIELD};
#undef STRUCT

/* A batch's evidence has these keys too. */
#define STRUCT struct job_result
const struct format job_result_format = {FIELDS(
    LIST(steps, REQUIRED, VALUE_POINTER, &step_log_format),
    LIST(events, REQUIRED, VALUE_VERBATIM, NULL),
    FIELD(console, REQUIRED),
    ONE(ending, REQUIRED, VALUE_STRUCT, &batch_ending_format),
    LIST(false_starts, OPTIONAL, VALUE_TEXT, NULL),
    LIST(false_start_consoles, OPTIONAL, VALUE_POINTER, &console_format),
    ONE(facts, OPTIONAL, VALUE_POINTER, &hypervisor_facts_format),
    LIST(traffic, OPTIONAL, VALUE_POINTER, &traffic_format),
    FIELD(is_saved, OPTIONAL),
    FIELD(is_interim, OPTIONAL))};
#undef STRUCT

#define STRUCT struct job
const struct format job_format = {FIELDS(
    ENUM(kind, REQUIRED, job_kind_names),
    ONE(machine, REQUIRED, VALUE_STRUCT, &machine_format),
    LIST(steps, OPTIONAL, VALUE_POINTER, &job_step_format),
    ENUM(saving, OPTIONAL, saving_names),
    FIELD(saves_to, NULLABLE),
    ONE(trunk, OPTIONAL, VALUE_POINTER, &job_result_format),
    FIELD(boot_limit_s, OPTIONAL),
    FIELD(once, OPTIONAL))};
#undef STRUCT
/* clang-format on */

const struct evidence *job_result_evidence(struct arena *arena, const struct job_result *result)
{
    struct error unreadable;
    json_auto_t *written = codec_write(&job_result_format, result);
    return must(answer_read(arena, written, &unreadable));
}

bool job_send_interim(int coordinator, struct buffer bytes)
{
    return codec_send(coordinator, &job_result_format,
                      &(struct job_result){.console = bytes, .is_interim = true}) == 0;
}
