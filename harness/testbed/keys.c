#include "harness/testbed/keys.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <string.h>

/* clang-format off */
/* A scan stages its files in a new folder each time, so their sources do not count. */
#define STRUCT struct file_ref
static const struct format contents_format = {FIELDS(
    FIELD(sha256, REQUIRED),
    FIELD(executable, OPTIONAL))};
#undef STRUCT

#define STRUCT struct state_key
static const struct format state_key_format = {FIELDS(
    FIELD(before, OPTIONAL),
    FIELD(services, OPTIONAL),
    FIELD(script, OPTIONAL),
    MAP(files, OPTIONAL, &contents_format),
    LIST(packages, OPTIONAL, VALUE_TEXT, NULL),
    MAP(npm, OPTIONAL, &pair_format),
    MAP(conda, OPTIONAL, &pair_format),
    FIELD(size.memory_mib, OPTIONAL),
    FIELD(size.cpus, OPTIONAL),
    FIELD(size.nested, OPTIONAL),
    ONE(verifier, OPTIONAL, VALUE_POINTER, &verifier_facts_format),
    FIELD(processor, OPTIONAL),
    LIST(layers, OPTIONAL, VALUE_POINTER, &layer_format))};
#undef STRUCT
/* clang-format on */

struct state_key state_key_for(struct arena *arena, const struct profile *profile,
                               enum script script)
{
    struct state_key key = {.script = filling_script(arena, profile, script, WORLD_WORKSPACE),
                            .files = profile_files_for(arena, profile, script)};
    if (script != SCRIPT_SETUP)
        return key;
    key.services = filling_script(arena, profile, SCRIPT_SERVICES, WORLD_WORKSPACE);
    key.packages = profile->packages;
    key.npm = profile->npm;
    key.conda = profile->conda;
    key.size = profile->vm;
    return key;
}

/* A state saved under KVM holds this processor's features. */
void state_key_add_host(struct testbed *testbed, struct state_key *key)
{
    AUTO_BUFFER struct buffer info = {.limit = 8 * KIB};
    AUTO_CLOSE int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
    if (testbed->accelerator == ACCELERATOR_KVM)
        fd_read_all(fd, &info);
    const char *flags = strstr(buffer_text(&info), "flags");
    if (flags)
        key->processor = arena_format(&testbed->arena, "%.*s", (int)strcspn(flags, "\n"), flags);
    key->verifier = &testbed->facts;
    APPEND(&testbed->arena, key->layers, testbed->base);
    APPEND(&testbed->arena, key->layers, testbed->suite);
}

const char *state_key_digest(struct testbed *testbed, const struct state_key *key)
{
    struct state_key revealed = *key;
    if (key->services)
        revealed.services = privacy_reveal(&testbed->arena, testbed->privacy, key->services);
    revealed.script = privacy_reveal(&testbed->arena, testbed->privacy, key->script);
    return codec_digest(&testbed->arena, &state_key_format, &revealed);
}
