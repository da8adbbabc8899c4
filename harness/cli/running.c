#include "harness/cli/running.h"

#include "common/support/file.h"
#include "common/support/mask.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/cli/verb.h"
#include "harness/plan/plan.h"
#include "harness/plan/shard.h"
#include "harness/testbed/schedule.h"
#include "results/audit/audit.h"
#include "results/folder/folder.h"
#include "results/notices.h"
#include "results/report/printable.h"
#include "results/signing/attest.h"
#include "scan/reuse/basis.h"
#include "scan/reuse/reuse.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OBSTACLES_TOLD = 10 };

/* An order while it is carried out. */
/* Of the files at a project's top that a plan names. */
enum { NAME_LIMIT = 200 };

struct running {
    struct arena *arena;
    const struct run_order *order;
    const struct catalogue *catalogue;
    struct testbed *testbed;
    const char *folder;
    struct selection_request wanted;  /* with what the project adds */
    const struct scan *scan;          /* null without a project */
    const struct scan_source *source; /* null unless it is a scan */
    const struct online *online;      /* null unless that may download */
    struct error *err;
};

static const char *dated_folder(struct arena *arena)
{
    char name[64];
    time_t now = time(NULL);
    strftime(name, sizeof name, "sandsieve-%Y%m%d-%H%M%S", localtime(&now));
    return arena_text(arena, name);
}

static int take_source(struct running *running)
{
    struct arena *arena = running->arena;
    const struct project_copy *project = running->scan->project;
    struct scan_source source = {
        program_digest(arena, "/proc/self/exe", running->catalogue->folder, running->err),
        accelerator_for(&running->order->testbed),
        repository_commit(arena, project->root),
        basename(project->root),
        {0}};
    FOR_EACH (file, project->files)
        if (text_equal(path_parent(arena, file->path), WORLD_WORKSPACE) &&
            source.names.count < NAME_LIMIT)
            APPEND(arena, source.names, basename(file->path));
    running->source = ARENA_NEW(arena, source);
    return source.program ? 0 : -1;
}

static int open_subject(struct running *running)
{
    const struct run_order *order = running->order;
    struct run_subject *subject = arena_copy(running->arena, &order->subject, sizeof *subject);
    struct selection_request *wanted = &running->wanted;
    if (order->uplink.hosts.count && (subject_has_project(subject) || wanted->work.count))
        return fail_input(running->err,
                          "--uplink cannot be combined with a project of yours, whose code "
                          "could use it; leave out --workspace and --work");
    wanted->privacy = ARENA_NEW(running->arena, (struct privacy){.arena = running->arena});
    running->testbed->privacy = wanted->privacy;
    subject->project.lists_only = false;
    subject->project.packs_later = order->reuse != NULL;
    subject->project.announce = order->terms.view == VIEW_NOTHING ? NULL : describe_scan;
    if (subject_go_online(running->arena, subject, running->err) < 0)
        return -1;
    running->testbed->uplink.relay = subject->relay;
    running->online = subject->how.online;
    if (subject_has_project(subject) &&
        !(running->scan =
              subject_open(running->arena, running->catalogue, subject, wanted, running->err)))
        return -1;
    if (subject->scans && order->terms.view != VIEW_NOTHING)
        describe_news(running->scan);
    if (order->repeats)
        print_sentences("Changed since the first scan",
                        scan_changes_since(running->scan, order->repeats));
    if (!subject->how.controls_only && !wanted->profiles.count && !wanted->wrap && !wanted->scanned)
        wanted->profiles = running->catalogue->controls.default_profiles;
    return running->scan && subject->scans ? take_source(running) : 0;
}

static int check_released(const struct plan *plan, struct error *err)
{
    if (audit_catalogue(plan, err))
        return 0;
    fail_within(err, "the shipped manifests are not those of a released catalogue; `./dev "
                     "catalogue` makes them one");
    return -1;
}

static const struct plan *make_plan(const struct running *running)
{
    struct arena *arena = running->arena;
    const struct run_order *order = running->order;
    const struct shard_request *shard = &order->subject.shard;
    struct plan_options how = order->subject.how;
    struct error *err = running->err;
    how.online = running->online;
    struct selection *selection = select_targets(arena, running->catalogue, &running->wanted, err);
    if (!selection || check_testbed_request(&order->testbed, err) < 0 ||
        take_uplink(arena, &order->uplink, order->testbed.uri, selection, &running->testbed->uplink,
                    &how.uplink, err) < 0 ||
        compile_selection(arena, selection, running->catalogue->folder, &order->testbed, err) < 0)
        return NULL;
    const struct plan *whole = plan_make(arena, running->catalogue, selection, how);
    struct plan *plan = arena_copy(
        arena, shard->count ? plan_shard(arena, whole, shard->index, shard->count) : whole,
        sizeof *plan);
    plan->source = running->source;
    return check_released(plan, err) < 0 ? NULL : plan;
}

/* A folder that no longer matches its signature must not come out of a resume freshly signed. */
static int take_up_signed_run(const char *folder, EVP_PKEY *key, struct error *err)
{
    if (attest_check(folder, key, err) < 0)
        return -1;
    folder_unsign(folder);
    return 0;
}

static int run_plan(const struct running *running, const struct plan *plan)
{
    const struct run_order *order = running->order;
    const struct run_terms *terms = &order->terms;
    const char *folder = running->folder;
    struct error *err = running->err;
    AUTO_CLOSE int lock = folder_begin(folder, plan, order->resume, err);
    if (lock < 0)
        return -1;
    if (folder_is_signed(folder) && !terms->key)
        return show_signed_run(folder, terms, err);
    if (take_up_signed_run(folder, terms->key, err) < 0)
        return -1;

    bool ran =
        open_testbed(running->testbed, running->catalogue->folder, &order->testbed, err) == 0 &&
        (!order->is_fixable || subject_remember(folder, &order->subject, err) == 0) &&
        schedule_run(running->testbed, plan, folder, err) == 0 &&
        (!plan->source || basis_store(running->scan, plan, folder, err) == 0);
    testbed_close(running->testbed);
    if (ran)
        return conclude_run(folder, terms, err);
    struct texts pieces = privacy_pieces(running->arena, running->wanted.privacy);
    mask_apply(mask_new(running->arena, pieces), err->text, strlen(err->text));
    struct error later;
    if (!folder_abandon(folder))
        conclude_run(folder, terms, &later);
    return -1;
}

static void tell_obstacles(const char *folder, struct texts obstacles)
{
    print_phrase(stdout, 0, "The run in %s cannot be reused, so the scan runs afresh:", folder);
    FOR_EACH (obstacle, obstacles)
        if (obstacle_at < OBSTACLES_TOLD)
            print_phrase(stdout, 2, "%s", obstacle);
    if (obstacles.count > OBSTACLES_TOLD)
        print_wrapped(stdout, 2, "and %zu more", obstacles.count - OBSTACLES_TOLD);
    fflush(stdout);
}

/* Returns 1 if the earlier run can stand for this one, and then with `stores` it is in the folder;
 * 0 if it cannot; or -1. */
static int try_reuse(const struct running *running, bool stores)
{
    const struct run_order *order = running->order;
    struct earlier_run earlier = {.review.folder = order->reuse};
    const struct intended_run intended = {running->scan, make_plan(running), order->terms.policy,
                                          order->terms.key};
    if (!intended.plan)
        return -1;
    struct texts obstacles = reuse_obstacles(&earlier, &intended);
    int result = !obstacles.count;
    if (obstacles.count)
        tell_obstacles(order->reuse, obstacles);
    else if (stores && reuse_store(&earlier, &intended, running->folder, running->err) < 0)
        result = -1;
    else
        print_phrase(stdout, 0, "%s the run in %s: nothing that it rests on has changed. %s",
                     stores ? "Reusing" : "A scan would reuse", order->reuse,
                     measured_in_words(running->arena, earlier.review.plan));
    review_free(&earlier.review);
    return result;
}

static int carry_out(const struct running *running)
{
    const struct run_order *order = running->order;
    int is_reused = order->reuse ? try_reuse(running, true) : 0;
    if (is_reused < 0 || (!is_reused && order->reuse && scan_pack(running->scan) < 0))
        return -1;
    if (is_reused)
        return subject_remember(running->folder, &order->subject, running->err) < 0
                   ? -1
                   : conclude_run(running->folder, &order->terms, running->err);
    const struct plan *plan = make_plan(running);
    return plan ? run_plan(running, plan) : -1;
}

static int foretell(const struct running *running)
{
    return try_reuse(running, false) < 0 ? -1 : EXIT_OK;
}

static int with_subject(const struct run_order *order, int (*act)(const struct running *running),
                        struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    AUTO_TESTBED struct testbed testbed = {0};
    struct running running = {.arena = &arena,
                              .order = order,
                              .catalogue = &catalogue,
                              .testbed = &testbed,
                              .folder = order->out ? order->out : dated_folder(&arena),
                              .wanted = order->subject.selection,
                              .err = err};
    return catalogue_load(&catalogue, NULL, err) < 0 || open_subject(&running) < 0 ? -1
                                                                                   : act(&running);
}

int run_ordered(const struct run_order *order, struct error *err)
{
    return with_subject(order, carry_out, err);
}

int foretell_reuse(const struct run_order *order, struct error *err)
{
    return with_subject(order, foretell, err);
}
