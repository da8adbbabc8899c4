/* What a scan makes of a Kubernetes manifest. */
#include "tests/support/scans.h"

#define IMAGE "image: localhost/sandsieve-base"
#define POD(spec) "kind: Pod\nspec:\n  automountServiceAccountToken: false\n" spec

static const json_t *plan_of(const struct setup *setup)
{
    return kept(json_loads(file_of(setup, "/etc/scan/plan.json"), 0, NULL));
}

Test(pods, a_pod_is_found_in_whatever_wraps_it)
{
    const char *const cases[][3] = {
        {POD("  containers: [{name: a, " IMAGE "}]\n"), "0", "['spec']"},
        {"---\nkind: Service\n---\n---\nkind: CronJob\n"
         "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a}]}}}}}\n",
         "1", "['spec', 'jobTemplate', 'spec', 'template', 'spec']"},
        {"kind: List\nitems:\n- {kind: Service}\n"
         "- {kind: Pool, spec: {groups: [{}, {spec: {containers: [{name: a}]}}]}}\n",
         "1", "['spec', 'groups', 1, 'spec']"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has("sandbox.yaml", cases[i][0]);
        const json_t *plan = plan_of(only_setup());
        assert_text(FORMAT("%lld", get_number(plan, "object")), cases[i][1]);
        cr_assert(json_equal(get_member(plan, "path"), parse(cases[i][2])), "case %zu", i);
    }
}

Test(pods, in_a_pod_that_ends_only_the_sandbox_loses_its_command)
{
    project_has("pod.yaml", POD("  restartPolicy: Never\n"
                                "  containers: [{name: proxy}, {name: agent}]\n"));
    assert_text(get_text(plan_of(only_setup()), "sleeper"), "agent");
    project_has("pod.yaml", POD("  containers: [{name: proxy}, {name: agent}]\n"));
    cr_assert_null(get_member(plan_of(only_setup()), "sleeper"));
}

Test(pods, each_opening_has_its_line)
{
    const char *causes = "";
    project_has("pod.yaml", POD("  hostPID: yes\n"
                                "  volumes: [{name: v, hostPath: {path: /var/run}}]\n"
                                "  containers:\n"
                                "  - name: a\n    " IMAGE "\n"
                                "    securityContext: {privileged: True}\n"
                                "    volumeMounts: [{name: v, subPath: docker.sock}]\n"
                                "    env: [{name: KEY, valueFrom: {secretKeyRef: {name: s}}}]\n"));
    const struct setup *setup = only_setup();
    FOR_EACH (risk, setup->risks)
        causes = FORMAT("%s%lld %s\n", causes, risk->cause->line, risk->cause->text);
    assert_text(causes, "11 passes in KEY\n10 mounts /var/run/docker.sock\n4 sets hostPID=true\n"
                        "9 sets privileged=true\n");
    cr_assert_eq(setup->left_out.count, 0);
}

Test(pods, what_only_a_cluster_has_is_said_to_be_left_out)
{
    const char *const cases[][2] = {
        {"kind: Pod\nspec: {containers: [{name: a, " IMAGE "}]}\n", "service account's token"},
        {POD("  containers: [{name: a, " IMAGE "}]\n---\nkind: NetworkPolicy\n"),
         "network policy at pod.yaml:6 was not tried"},
        {POD("  runtimeClassName: gvisor\n  containers: [{name: a, " IMAGE "}]\n"),
         "runc stands in for the runtime class at pod.yaml:4"},
        {POD("  volumes: [{name: v, secret: {}}]\n  containers: [{name: a, " IMAGE "}]\n"),
         "the volume at pod.yaml:4"},
        {POD("  containers: [{name: a, " IMAGE ", envFrom: [{secretRef: {}}]}]\n"),
         "pod.yaml:4 passes in were not tried"},
        {POD("  containers: [{name: a, " IMAGE ", resources: {limits: {x.example/fuse: 1}}}]\n"),
         "limit or device at pod.yaml:4"},
        {POD("  containers: [{name: agent, " IMAGE "}]\n---\n") POD("  containers: [{name: b}]\n"),
         "b may be one too"},
        {POD("  initContainers: [{name: b, image: x}]\n  containers: [{name: a, " IMAGE "}]\n"),
         "--image b=b.tar"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has("pod.yaml", cases[i][0]);
        const struct setup *setup = only_setup();
        cr_assert_eq(setup->left_out.count, 1, "case %zu", i);
        assert_has(setup->left_out.items[0], cases[i][1]);
    }
}

Test(pods, the_sandbox_among_containers_is_found_or_asked_for)
{
    project_has("pod.yaml", POD("  containers: [{name: proxy}, {name: worker}]\n"));
    struct scanning *scanning = try_scanning((struct scan_request){0}, (struct customisation){0});
    assert_has(scanning->err.text, "--service has to name one alone of: proxy, worker");
    scanning = try_scanning((struct scan_request){.service = "worker"}, (struct customisation){0});
    assert_text(node_text(scanning->scan->setups.items[0]->sandbox, "name"), "worker");
    project_has("pod.yaml", POD("  containers: [{name: proxy}, {name: agent}]\n"));
    assert_text(node_text(only_setup()->sandbox, "name"), "agent");
}

Test(pods, the_test_vm_has_room_for_the_node_beside_the_limit)
{
    project_has("pod.yaml", POD("  containers: [{name: a, resources: {limits: {memory: 2Gi}}}]\n"));
    cr_assert_eq(get_number(get_member(only_setup()->profile, "vm"), "memory_mib"), 3328);
}

Test(pods, only_a_manifest_may_have_several_documents)
{
    project_has("compose.yaml", "services: {a: {" IMAGE "}}\n---\nservices: {}\n");
    assert_has(try_scanning((struct scan_request){0}, (struct customisation){0})->err.text,
               "compose.yaml:3: a second document");
}
