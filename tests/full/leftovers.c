/* Where the observer looks for what a sandbox has left behind. */
#include "tests/support/runs.h"

Test(leftovers, data_is_found_among_the_packaged_files)
{
    const char *profile = profile_file(
        "packaged", "'prepare': 'install -d -o dev /usr/share/doc/bash/state', "
                    "'launch': '" TIGHT " --bind /usr/share/doc/bash/state /tmp {cmd}'");
    struct run run = RUN("packaged", "run", "--payload=life.leftover-files", "--profile", profile);
    assert_verdicts(&run, "test/packaged", "breached", "life.leftover-files");
}
