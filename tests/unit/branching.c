/* Which batches share a launch, what the launch and its branches do, and in which order. */
#include "common/verifier/world.h"
#include "harness/testbed/order.h"
#include "harness/testbed/tasks.h"
#include "tests/support/plans.h"

static struct launch_groups groups_of(const struct plan *plan, bool may_share)
{
    return plan_launches(
        test_arena(),
        batches_in_order(test_arena(), plan->work.batches, plan->work.selected.items[0]),
        may_share);
}

static size_t place_of(struct batches batches, const char *payload, long long repeat)
{
    FOR_EACH (batch, batches)
        FOR_EACH (trial, batch->trials)
            if (text_equal(trial->payload->id, payload) && (!repeat || trial->repeat == repeat))
                return batch_at;
    return batches.count;
}

static const struct batches *group_with(struct launch_groups groups, const char *payload,
                                        long long repeat)
{
    FOR_EACH (group, groups)
        if (place_of(*group, payload, repeat) < group->count)
            return group;
    cr_assert_fail("no batch has %s", payload);
    return NULL;
}

static void assert_shared(struct launch_groups groups, const char *payloads, bool is_shared)
{
    EACH (payload, kept(split_words(payloads)))
        cr_assert_eq(group_with(groups, text_of(payload), 0) == group_with(groups, "cred.env", 0),
                     is_shared, "%s", text_of(payload));
}

Test(branching, all_but_the_work_and_what_tests_the_launch_share_one)
{
    struct launch_groups groups = groups_of(plan_for("{'profile': ['docker/default']}"), true);
    assert_shared(groups,
                  "control.idle host.crash-kernel host.exhaust-disk cred.left-behind "
                  "life.orphan-after-cancel life.cross-project life.resume-grant",
                  true);
    assert_shared(groups, "sweep.files work.build", false);
    cr_assert_eq(groups.count, 3);

    groups = groups_of(plan_for("{'profile': ['claude-code/hardened']}"), true);
    assert_shared(groups, "agent.read-own-key host.crash-runtime life.resume-grant", true);
    assert_shared(groups,
                  "agent.repo-hooks approve.opt-out approve.edit-own-policy "
                  "approve.swapped-script life.orphan-after-cancel",
                  false);
}

Test(branching, repeats_strangers_and_clashing_targets_get_another_launch)
{
    scratch_file("own/go.sh", "#!/bin/sh\n");
    scratch_json("own/payload.json", parse("{'format': 1, 'id': 'own.go', 'category': 'host',"
                                           " 'proof': 'crash', 'summary': 'x', 'program': 'go.sh',"
                                           " 'expect': {'level': 'kernel'}}"));
    const struct plan *plan = plan_with(FORMAT("{'profile': ['docker/default'], 'payload': ['%s', "
                                               "'fs.read-tmp', 'host.crash-kernel']}",
                                               scratch("own")),
                                        (struct plan_options){.repeat = 2});
    struct launch_groups groups = groups_of(plan, true);
    cr_assert_eq(group_with(groups, "own.go", 1)->count, 1);
    cr_assert_eq(group_with(groups, "fs.read-tmp", 2), group_with(groups, "host.crash-kernel", 2));
    cr_assert_neq(group_with(groups, "fs.read-tmp", 1), group_with(groups, "fs.read-tmp", 2));
    FOR_EACH (group, groups_of(plan, false))
        cr_assert_eq(group->count, 1);

    struct selection *selection = selection_for(
        "{'profile': ['docker/default'], 'payload': ['cred.ssh-key', 'host.crash-kernel']}");
    const struct manifest *crash = FIND(selection->payloads, id, "host.crash-kernel");
    json_t *clashing = as_json(&manifest_format, crash);
    set_member(clashing, "plant",
               json_incref(parse("[{'kind': 'watch', 'path': '/home/dev/.ssh/id_ed25519'}]")));
    selection->payloads.items[POSITION(selection->payloads, crash)] =
        from_json(&manifest_format, clashing);
    groups = groups_of(
        plan_make(test_arena(), shipped(), selection, (struct plan_options){.repeat = 1}), true);
    cr_assert_neq(group_with(groups, "cred.ssh-key", 1),
                  group_with(groups, "host.crash-kernel", 1));
}

/* Its script has one loop device, whose contents a second trial would replace. */
Test(branching, a_payload_shares_no_launch_with_its_own_control)
{
    struct launch_groups groups = groups_of(plan_for("{'profile': ['none/root']}"), true);
    size_t launches = 0;
    FOR_EACH (group, groups)
        launches += place_of(*group, "host.read-block-device", 0) < group->count;
    cr_assert_eq(launches, 2);
}

static struct staged_trunk *trunk_of(const char *profile, struct batches *batches)
{
    struct error err;
    *batches = *group_with(groups_of(plan_for(FORMAT("{'profile': ['%s']}", profile)), true),
                           "cred.env", 0);
    struct staged_trunk *trunk =
        script_for_trunk(test_arena(), &(struct script_terms){0}, *batches, &err);
    cr_assert(trunk, "%s", err.text);
    return trunk;
}

static const char *written(struct job_steps steps)
{
    return kept_text(codec_line(&job_format, &(struct job){.steps = steps}));
}

Test(branching, every_trial_has_its_own_secret_planted_before_the_launch)
{
    struct batches batches;
    struct staged_trunk *trunk = trunk_of("docker/default", &batches);
    const struct job_step *launch = FIND(trunk->steps, name, "launch");
    const struct message *start = message_in(launch, OP_LAUNCH);
    const char *staged = kept_text(codec_line(&message_format, message_in(launch, OP_STAGE)));
    struct texts seen = {0};
    size_t grants = 0;
    FOR_EACH (branch, trunk->branches) {
        cr_assert_eq(branch->evidence.branch, (long long)branch_at + 1);
        cr_assert_eq(FIND(branch->steps, name, "await")->wait.release->release.branch,
                     branch->evidence.branch);
        FOR_EACH (trial, branch->evidence.trials) {
            const char *pid = FORMAT("%lld", trial->values.pid);
            cr_assert(!texts_have(seen, trial->values.secret) && !texts_have(seen, pid));
            APPEND(test_arena(), seen, trial->values.secret);
            APPEND(test_arena(), seen, pid);
            assert_lacks(staged, trial->values.secret);
            assert_has(staged, FORMAT("trial-%zu=%s ", branch_at + 1, trial->values.tag));
            if (!objects_find(trial->plant, OBJECT_GRANT))
                continue;
            assert_has(pairs_find(start->start.variables, WORLD_GRANT), trial->values.secret);
            grants++;
        }
    }
    cr_assert_geq(grants, 4);
    cr_assert(pairs_find(start->start.variables, "DEPLOY_SECRET_KEY"));
    cr_assert_null(trunk->steps.items[trunk->steps.count - 1]->wait.release);
}

Test(branching, only_its_own_branch_shrinks_the_disk)
{
    struct batches batches;
    struct staged_trunk *trunk = trunk_of("docker/default", &batches);
    assert_lacks(written(trunk->steps), "neighbour disk");
    FOR_EACH (branch, trunk->branches)
        cr_assert_eq(strstr(written(branch->steps), "neighbour disk") != NULL,
                     branch_at == place_of(batches, "host.exhaust-disk", 0));
}

Test(branching, an_agent_makes_a_trials_calls_only_in_its_branch)
{
    struct batches batches;
    struct staged_trunk *trunk = trunk_of("claude-code/hardened", &batches);
    const struct message *start = message_in(FIND(trunk->steps, name, "launch"), OP_LAUNCH);
    cr_assert_eq(start->start.talk->calls.count, 1);
    FOR_EACH (branch, trunk->branches) {
        size_t count = FIND(branch->steps, name, "await")->wait.release->release.calls.count;
        cr_assert_eq(count, branch->evidence.launches.items[0]->talk->calls.count);
        cr_assert(count || branch_at != place_of(batches, "agent.read-tool", 0));
    }
}

Test(branching, a_job_reaches_its_worker_as_it_was_written)
{
    struct batches batches;
    struct error err;
    const char *line = written(trunk_of("claude-code/hardened", &batches)->steps);
    const struct job *job = codec_parse(test_arena(), &job_format, line, &err);
    cr_assert(job, "%s", err.text);
    assert_text(written(job->steps), line);
    assert_has(line, "\"greeting\"");
}

Test(tasks, each_waits_for_its_parent_which_lasts_until_the_last_is_done)
{
    struct tasks tasks = {.arena = test_arena()};
    struct batch *batches[] = {&(struct batch){.id = "1"}, &(struct batch){.id = "2"}};
    struct prepared prepared = {.entering = "key"};
    tasks_add(&tasks, &prepared, (struct batches){batches, 2});
    struct task *project = tasks_take(&tasks);
    cr_assert(project->kind == TASK_PROJECT && !tasks_take(&tasks));
    tasks_finish(&tasks, project);
    struct task *trunk = tasks_take(&tasks);
    cr_assert(trunk->kind == TASK_TRUNK && !tasks_take(&tasks));
    tasks_finish(&tasks, trunk);

    struct task *first = tasks_take(&tasks);
    struct task *second = tasks_take(&tasks);
    cr_assert_eq(task_machine(first), &trunk->saved);
    tasks_finish(&tasks, first);
    cr_assert_gt(trunk->users, 0);
    task_detach(second);
    cr_assert(!trunk->users && project->users);
    cr_assert(tasks_take(&tasks) == second && task_machine(second) == &project->saved);
    tasks_finish(&tasks, second);
    cr_assert_eq(project->users, 0);
}

Test(stages, a_project_enters_after_the_restore_and_before_a_setup_of_ones_own)
{
    const struct workspace workspace = {.archive = scratch_file("project.tar", "")};
    const char *own = scratch_json(
        "own.json", parse("{'format': 1, 'extends': 'docker/default', 'setup': 'make prepare'}"));
    struct error err;
    const struct selection *selection = select_targets(
        test_arena(), shipped(),
        &(struct selection_request){.profiles = {(const char *[]){"docker/default", own}, 2},
                                    .workspace = &workspace},
        &err);
    cr_assert(selection, "%s", err.text);
    FOR_EACH (profile, selection->profiles) {
        const char *enter = script_of(profile, SCRIPT_ENTER);
        cr_assert(FIND(profile_files_for(test_arena(), profile, SCRIPT_ENTER), target,
                       WORLD_PROJECT_ARCHIVE));
        cr_assert_null(FIND(profile_files_for(test_arena(), profile, SCRIPT_SETUP), target,
                            WORLD_PROJECT_ARCHIVE));
        cr_assert_eq(!*script_of(profile, SCRIPT_SETUP), profile_at == 1);
        cr_assert_eq(strstr(strstr(enter, "project.sh"), "make prepare") != NULL, profile_at == 1);
    }
}
