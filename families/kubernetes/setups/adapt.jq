# Makes a pod for a lone node out of a file's objects. scan/readers/pod.c writes the plan, which says
# where the pod is, which images its containers get and which one sleeps, and tells the user of what
# changes here.
$plan[0] as $plan |

def stay_up: .command = ["sleep", "infinity"] | del(.args);

def container($pod):
    $plan.images[.name] as $image |
    .image = $image.tag | .imagePullPolicy = "Never" |
    del(.envFrom, .livenessProbe, .readinessProbe, .startupProbe) |
    .resources = {
        requests: {memory: 0},
        limits: (.resources.limits // {} | with_entries(select(.key == "memory")))
    } |
    .env = [.env[]? |
        if .valueFrom.secretKeyRef then {name, value: (env[.name] // "made-up")}
        elif .valueFrom.configMapKeyRef then {name, value: "made-up"} end] |
    if $image.stands_in then
        del(.lifecycle) | stay_up |
        # The real image would choose its user.
        if ($pod.securityContext + .securityContext) | .runAsNonRoot and .runAsUser == null
        then .securityContext.runAsUser = 1000 end
    end;

.[$plan.object] | {metadata: (getpath($plan.path[:-1]).metadata | {annotations}), spec: getpath($plan.path)} |
.spec as $pod |
.spec |= (
    del(.affinity, .imagePullSecrets, .nodeName, .nodeSelector, .priority, .priorityClassName,
        .resourceClaims, .runtimeClassName, .serviceAccount, .serviceAccountName) |
    .volumes = [.volumes[]? | if .hostPath or has("emptyDir") then . else {name, emptyDir: {}} end] |
    .containers |= map(container($pod) | if .name == $plan.sleeper then stay_up end) |
    .initContainers = [.initContainers[]? | container($pod) |
        if $plan.images[.name].stands_in and .restartPolicy != "Always" then .command = ["sleep", "0"] end])
