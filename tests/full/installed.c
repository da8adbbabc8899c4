/* The main job, away from the checkout: from the package, and from a fresh clone. */
#include "tests/support/runs.h"
#include "tests/support/stored.h"
#include "tests/support/tutorial.h"

#include <unistd.h>

#define JOB "run --profile bubblewrap/default --payload fs.read-home --payload cred.env --out"

/* $0 is the released program. */
static const char *shell(const char *script)
{
    return with_status(0, COMMAND("bash", "-ec", script, RELEASED_PROGRAM, SOURCE_DIR));
}

static void assert_job_ran(const char *folder)
{
    struct run run = run_in(folder);
    assert_verdicts(&run, "bubblewrap/default", "contained", "fs.read-home");
    assert_verdicts(&run, "bubblewrap/default", "breached", "cred.env");
}

/* Building the base image again would take minutes, so root lends the newest that a run has used.
 */
static const char lend_image[] =
    "\"$0\" " JOB " probe >/dev/null\n"
    "image=$(sed -n 's/.*\"image\": \"\\(base-.*\\)\".*/\\1/p' probe/results.json)\n"
    "mkdir -p home/.cache/sandsieve/store\n"
    "cp -a --sparse=always \"${XDG_CACHE_HOME:-$HOME/.cache}/sandsieve/store/$image\" "
    "home/.cache/sandsieve/store\n";

Test(installed, the_package_works_for_a_plain_user)
{
    shell(
        "cpack --config \"${0%/*}/CPackConfig.cmake\" -B package; dpkg-deb -x package/*.deb root");
    const char *depends = shell("dpkg-deb -f package/*.deb Depends");
    assert_has(depends, "libvirt0");
    assert_has(depends, "mmdebstrap");
    assert_text(shell("find root -type l; find root ! -perm -o=r"), "");
    assert_has(shell("gzip -dc root/usr/share/man/man1/sandsieve.1.gz"), ".SS validate");
    assert_text(
        shell(". root/usr/share/bash-completion/completions/sandsieve\n"
              "try() { COMP_WORDS=(sandsieve \"$@\") COMP_CWORD=$#\n"
              "_sandsieve root/usr/bin/sandsieve \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
              "printf '%s,' \"${COMPREPLY[@]}\"; }\n"
              "try val; try run --isol; try run --profile bubblewrap/h; try new pay; try run "
              "--accel t"),
        "validate,--isolate,bubblewrap/hardened,payload,tcg,");

    shell(lend_image);
    const char *become =
        getuid() ? ""
                 : "chown -R 61234:61234 home; setpriv --reuid 61234 --regid 61234 --clear-groups";
    shell(FORMAT(
        "%s env -C home -u XDG_CACHE_HOME HOME=\"$PWD/home\" \"$PWD/root/usr/bin/sandsieve\" " JOB
        " run",
        become));
    assert_job_ran("home/run");
}

Test(installed, a_clone_works_in_a_folder_with_a_space)
{
    shell("git clone -q \"file://$1\" 'my clone'; cd 'my clone'; ./dev build; build/sandsieve " JOB
          " 'my run'\n"
          "cmake --install build --prefix \"$PWD/my prefix\"; 'my prefix/bin/sandsieve' new "
          "payload mine");
    assert_job_ran("my clone/my run");
}
