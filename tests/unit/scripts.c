/* The paths that a launcher script mounts. */
#include "tests/support/scans.h"

#define MADE "mount-source.sh "

static const struct setup *script_with(const char *lines)
{
    project_has("run.sh", FORMAT("%s\ndocker run -it $a agent\n", lines));
    return only_setup();
}

static const char *steps_of(const struct setup *setup)
{
    return get_text(setup->profile, "enter");
}

Test(scripts, nested_loops_braces_and_long_lists_lose_no_path)
{
    const char *names = "";
    for (int i = 0; i < 300; i++)
        names = FORMAT("%s a-tool-with-a-rather-long-name-%d", names, i);
    project_has("run.sh", FORMAT("for top in .config .cache; do for tool in one t{wo,hree}; do\n"
                                 "  p=\"$HOME/$top/$tool\"\n"
                                 "  [ -d \"$p\" ] && a=\"$a -v $p:$p\"\ndone; done\n"
                                 "for n in %s; do [ -f ~/$n ] && b+=(-v \"$HOME/$n:/$n\"); done\n"
                                 "docker run -it $a \"${b[@]}\" agent\n",
                                 names));
    const struct setup *setup = only_setup();
    const char *profile = kept_text(json_dumps(setup->profile, 0));
    EACH (path, kept(split_words(".config/one .config/three .cache/two")))
        assert_has(profile, FORMAT("mount-source.sh /home/dev/%s -d", text_of(path)));
    assert_has(profile, "mount-source.sh /home/dev/a-tool-with-a-rather-long-name-299 -f");
    assert_lacks(left_out_of(setup), "Write the path out");
}

Test(scripts, a_path_is_made_however_the_test_and_the_mount_spell_it)
{
    const char *const cases[][2] = {
        {"d=~/.a; [ -f \"${d}\" ] && a=\"-v $HOME/.a:/a\"", "/home/dev/.a -f"},
        {"d=$(realpath -m ~/.b/../.a 2>/dev/null); [ -d $d ] && a=\"-v $d:/a\"", "/home/dev/.a -d"},
        {"[ -d ~/.a ] && a=\"-v $(dirname \"$HOME/.a/b\"):/a\"", "/home/dev/.a -d"},
        {"d=`cd ~/.a && pwd -P`; test -d \"$d\" && a=\"-v $d:/a\"", "/home/dev/.a -d"},
        {"f=~/.a/b; [[ -d ${f%/*} ]] && a=\"-v ${f%/*}:/a\"", "/home/dev/.a -d"},
        {"d=/run/user/$(id -u)/keys; [ -d $d ] && a=\"-v $d:/a\"", "/run/user/1000/keys -d"},
        {"d=/srv/$(whoami)/$UID; [ -d $d ] && a=\"-v $d:/a\"", "/srv/dev/1000 -d"},
        {"if x; then d=~/.b; else d=~/.a; fi; [ -f $d ] && a=\"-v $d:/a\"", "/home/dev/.a -f"},
        {"d=~/.a; d+=/b; [ -f $d ] && a=\"-v $d:/a\"", "/home/dev/.a/b -f"},
        {"if x; then :; elif [ -f ~/.a ]; then a=\"-v $HOME/.a:/a\"; fi", "/home/dev/.a -f"},
        {"for d in ~/.b ~/.a; do p=$(readlink -f \"$d\"); [ -f $p ] && a=\"$a -v $p:/a\"; done",
         "/home/dev/.a -f"},
        {"d=${1:-${DIR:-$HOME/.a}}; [ -s $d ] && a=\"-v $d:/a\"", "/home/dev/.a -s"},
        {"[ -f ~/.a ] && d=~/.a; docker run ${d:+-v \"$d:/a\"} agent", "/home/dev/.a -f"},
        {"[ -f ~/.a.b/login ] && a=\"-v $HOME/.a.b:/a\"", "/home/dev/.a.b/login -f"},
        {"[ -f ~/.a.b/login ] && a=\"-v $HOME/.a.b:/a\"", "/home/dev/.a.b -d"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct setup *setup = script_with(cases[i][0]);
        cr_expect(strstr(steps_of(setup), FORMAT(MADE "%s", cases[i][1])), "%s\n%s", cases[i][0],
                  steps_of(setup));
        cr_expect_null(strstr(left_out_of(setup), " mounts "), "%s", cases[i][0]);
    }
}

Test(scripts, a_mount_that_cannot_be_made_blocks_approval)
{
    const char *const cases[][2] = {
        {"d=$(tool get store); [ -e \"$d\" ] && a=\"-v ${d}/x:/s\"", "comes from a command"},
        {"command -v tool && a=\"-v $(tool get store):/s\"", "comes from a command"},
        {"d=`tool --in $(pwd)`; mkdir -p $d; a=\"-v $d:/s\"", "comes from a command"},
        {"d=$(dirname \"$(tool get store)\"); a=\"-v $d:/s\"", "comes from a command"},
        {"d=$(tool); docker run ${d:+-v \"$d:/a\"} agent", "comes from a command"},
        {"d=$1/$(tool); a=\"--mount type=bind,src=$d,dst=/s\"", "comes from a command"},
        {"d=~/.a/b.c; a=\"-v ${d%.c}:/s\"", "comes from a command"},
        {"while read -r d; do a=\"$a -v $d:$d\"; done <~/.mounts", "comes from a command"},
        {"d=~/.a/$(hostname); [ -d $d ] && a=\"-v $d:/s\"", "comes from a command"},
        {"[ -S ~/.a/S.agent ] && a=\"-v $HOME/.a:/a\"", "the socket /home/dev/.a/S.agent"},
        {"for d in 0 1 2 3 4 5 6 7 8 9; do a=\"-v /srv/$d$d$d$d:/d\"; done", "more paths than"},
        {"d=/a; d=$d$d$d$d; d=$d$d$d$d; d=$d$d$d$d; d=$d$d$d$d; a=\"-v $d:/d\"", "more paths than"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *left_out = left_out_of(script_with(cases[i][0]));
        cr_expect(strstr(left_out, "run.sh:1 mounts") && strstr(left_out, cases[i][1]), "%s\n%s",
                  cases[i][0], left_out);
    }
}

Test(scripts, a_mount_that_is_the_same_in_the_test_vm_blocks_nothing)
{
    const char *const cases[] = {
        "d=$(cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")\" &>/dev/null && pwd); a=\"-v $d:/w\"",
        "d=$(git rev-parse --show-toplevel 2>/dev/null || pwd); [ -d $d ] && a=\"-v $d:/w\"",
        "d=$(mktemp -d); a=\"-v $d:/t\"",
        "for d in \"$@\"; do p=$(realpath \"$d\"); [ -d $p ] && a=\"$a -v $p:/m\"; done",
        "n=$(basename \"$PWD\" | tr A-Z a-z); a=\"-v $n-home:/h -v cache-$(tool):/c\"",
        "d=~/.cache/a/$(pwd | md5sum | cut -c1-8); mkdir -p \"${d}/b\"; a=\"-v $d:/c\"",
        "[ -S $SSH_AUTH_SOCK ] && a=\"-v $(dirname $SSH_AUTH_SOCK):/s\"",
        "[ -S /var/run/docker.sock ] && a=\"-v /var/run/docker.sock:/s\"",
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *left_out = left_out_of(script_with(cases[i]));
        cr_expect_null(strstr(left_out, " mounts "), "%s\n%s", cases[i], left_out);
    }
}
