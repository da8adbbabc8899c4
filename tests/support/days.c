/* Random working days with a private clone. What must not be lost is asked of git itself, in the
 * clone, so the script's own account of it counts for nothing. */
#include "tests/support/copies.h"

#include "common/support/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 3 };

/* $f and $g are files, $b is a branch, and $n is a number that no other deed has. A deed may fail,
 * as a checkout does that would overwrite an edit. The first ones are done on both sides. */
static const char *const deeds[] = {
    "put \"$f\"",
    "put \"$f\"; git add -A; git commit -m $n",
    "put \"$f\"; git add -A; git commit -m $n",
    "put \"$f\"; git add -- \"$f\"; put \"$f\"",
    "put \"$f\"; git commit -a --amend -m $n",
    "rm -r -- \"$f\"",
    "mv -- \"$f\" \"$g\"",
    "git mv -- \"$f\" \"$g\"; git commit -m $n",
    "chmod +x -- \"$f\"",
    "rm -rf -- \"$f\"; ln -s -- \"$g\" \"$f\"",
    "put .env; put node_modules/$n",
    "put \"$f\"; git stash",
    "put \"$f\"; git stash -u",
    "git stash pop",
    "git reset --hard HEAD~",
    "git reset --soft HEAD~",
    "git checkout -B \"$b\"",
    "git checkout \"$b\" --",
    "git merge --no-edit \"$b\"",
    /* Inside alone. */
    "git checkout --detach; put \"$f\"; git add -A; git commit -m $n",
    "git checkout -B \"$b\"; put \"$f\"; git add -A; git commit -m $n; git checkout -",
    "git branch -D \"$b\"",
    "git branch -M \"$b\"",
    "git tag -fa -m $n v1",
    "git rebase outside/main",
    "git merge --no-edit outside/main",
    "git stash drop",
    "git gc",
};
enum { DEEDS_OF_BOTH = 19 };

static const char *const files[] = {"main.c",   "main.c",          "src",
                                    "src/a.c",  "src/b c.c",       ".eslintrc",
                                    "eslintrc", "-n\t\"\xc3\xa9*", "new\nline"};
static const char *const branches[] = {"main",        "a",         "a/b",
                                       "uncommitted", "earlier/x", "f\xc3\xa9$x"};

struct day {
    unsigned seed;
    unsigned short state[3];
    unsigned deeds_done;
    struct buffer story;
    const char *given; /* the state of the clone when it was made; null while there is none */
};

static size_t draw(struct day *day, size_t count)
{
    return (size_t)nrand48(day->state) % count;
}

static void tell(struct day *day, const char *text)
{
    buffer_append(&day->story, text, strlen(text));
}

#define check(day, condition, format, ...)                                                         \
    cr_assert(condition, "day %u: " format "\nafter:\n%s", (day)->seed, __VA_ARGS__,               \
              buffer_text(&(day)->story))

static void do_deeds(struct day *day, bool is_inside, size_t count)
{
    const char *script = "";
    while (count--) {
        const char *file = files[draw(day, COUNT(files))];
        const char *other = files[draw(day, COUNT(files))];
        const char *branch = branches[draw(day, COUNT(branches))];
        const char *deed = deeds[draw(day, is_inside ? COUNT(deeds) : DEEDS_OF_BOTH)];
        script = FORMAT("%sf='%s' g='%s' b='%s' n=%u; %s\n", script, file, other, branch,
                        ++day->deeds_done, deed);
    }
    if (!is_inside && draw(day, 4) == 0)
        script = FORMAT("%sgit merge --no-edit sandbox/main\n", script);
    tell(day, FORMAT("# %s\n%s", is_inside ? "inside" : "outside", script));
    (is_inside ? inside : outside)(
        FORMAT("set +e; put() { mkdir -p \"./$(dirname -- \"$1\")\"; echo $n $$ >>\"$1\"; }\n%s:",
               script));
}

/* The trees of the index, unless it has conflicts, and of all files that git does not ignore. */
#define TREES                                                                                      \
    "rm -rf $SCRATCH/seen; mkdir $SCRATCH/seen; cp -p .git/index $SCRATCH/seen\n"                  \
    "export GIT_INDEX_FILE=$SCRATCH/seen/index GIT_OBJECT_DIRECTORY=$SCRATCH/seen "                \
    "GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects\n"                                         \
    "git write-tree 2>/dev/null || :; git add -A; git write-tree\n"
#define STATE "git rev-parse -q --verify HEAD || :\n" TREES

/* Every commit, stash and tag of the clone, and its edits unless they are as the user gave them. */
static const char *work_inside(const struct day *day)
{
    const char *state = inside(STATE);
    return FORMAT("%s%s",
                  inside("git rev-list --branches --tags --reflog HEAD --not --remotes --; "
                         "git rev-list --branches HEAD --; git rev-parse --tags"),
                  text_equal(state, day->given) ? "" : state);
}

static void check_reached(const struct day *day, const char *ids)
{
    const char *reached = outside("git rev-list --objects --no-object-names --all");
    FOR_EACH (id, texts_split(test_arena(), ids, "\n"))
        check(day, strstr(reached, id), "%s is lost", id);
}

/* With `kill_after_ms` of -1, the script runs to its end. */
static int run_verb(struct day *day, const char *verb, long long kill_after_ms)
{
    tell(day, FORMAT("# %s%s\n", verb, kill_after_ms < 0 ? "" : ", killed"));
    const char *before = fingerprint("project");
    const char *exported = outside("git rev-list --remotes=sandbox");
    pid_t pid = start_shell("project", FORMAT("exec sh \"$COPY\" %s", verb));
    if (kill_after_ms >= 0) {
        usleep((useconds_t)(kill_after_ms + 2) * 1000);
        kill(-pid, SIGKILL);
    }
    struct outcome outcome = finish_command(pid);
    tell(day, FORMAT("%s%s", outcome.out, outcome.err));
    check(day, text_equal(fingerprint("project"), before), "%s changed the project", verb);
    if (*exported)
        check_reached(day, exported);
    return outcome.status;
}

static void open_clone(struct day *day)
{
    check(day, run_verb(day, "open", -1) == 0, "%s failed", "open");
    const char *list = "git for-each-ref --format='%%(objectname) %%(refname:lstrip=%d)' %s";
    check(day,
          text_equal(inside(FORMAT(list, 3, "refs/remotes/outside")),
                     outside(FORMAT(list, 2, "refs/heads"))),
          "%s are stale", "the remote branches");
    if (day->given)
        return;
    day->given = inside(STATE);
    const char *files_outside = outside("(" TREES ") | tail -n 1");
    check(day, text_ends(day->given, files_outside), "the clone lacks %s", files_outside);
}

static void export_clone(struct day *day, bool is_killed_first)
{
    static long long lasted_ms = 200;
    const char *work = work_inside(day);
    const char *before = fingerprint("project/.sandbox/work/.");
    if (is_killed_first)
        run_verb(day, "export", lasted_ms * (long long)draw(day, 100) / 100);
    long long started = now_ms();
    check(day, run_verb(day, "export", -1) == 0, "%s failed", "export");
    lasted_ms = now_ms() - started;
    check_reached(day, work);
    check(day, text_equal(fingerprint("project/.sandbox/work/."), before), "%s changed the clone",
          "export");
}

static bool close_clone(struct day *day)
{
    const char *work = FORMAT("%s%s", work_inside(day), inside(STATE));
    const char *before = fingerprint("project/.sandbox/work/.");
    if (run_verb(day, "close", -1) != 0) {
        check(day, text_equal(fingerprint("project/.sandbox/work/."), before),
              "%s changed the clone", "a close that was refused");
        return false;
    }
    check_reached(day, work);
    day->given = NULL;
    return true;
}

static void log_out(struct day *day)
{
    tell(day, "# log out\n");
    const char *before = fingerprint("project/.sandbox/work/.");
    tree_remove(scratch("run"));
    open_clone(day);
    /* `open` brings in remote branches, and leaves all else as it was. */
    const char *after = fingerprint("project/.sandbox/work/.");
    FOR_EACH (line, texts_split(test_arena(), before, "\n"))
        check(day, strstr(line, "/refs/remotes/") || strstr(after, line), "%s is lost", line);
}

static void play_round(struct day *day)
{
    if (!day->given)
        open_clone(day);
    do_deeds(day, true, draw(day, 6));
    do_deeds(day, false, draw(day, 3));
    switch (draw(day, 6)) {
    case 0:
        log_out(day);
        break;
    case 1:
        close_clone(day);
        break;
    case 2:
        run_verb(day, "export", (long long)draw(day, 300));
        close_clone(day);
        break;
    default:
        export_clone(day, draw(day, 2));
    }
}

void play_working_days(unsigned first, unsigned count)
{
    for (unsigned seed = first; seed < first + count; seed++) {
        struct day day = {
            .seed = seed, .state = {seed, seed * 40503, seed * 9973}, .story.limit = MIB};
        start_project();
        scratch_file("run/empty", "");
        do_deeds(&day, false, draw(&day, 5));
        for (int round = 0; round < ROUNDS; round++)
            play_round(&day);
        if (day.given) {
            export_clone(&day, false);
            check(&day, close_clone(&day), "%s was refused after an export", "close");
        }
        outside("git fsck --connectivity-only --no-dangling");
        buffer_free(&day.story);
    }
}
