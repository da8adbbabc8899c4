# Edits to an OCI config.json, which the settings of the crun and runc profiles are written in.
def start(folder; arguments): .process += {terminal: false, cwd: folder, args: arguments};
def bind(from; to; mode):
  .mounts += [{type: "bind", source: from, destination: to, options: ["rbind", mode]}];
def tmpfs(to):
  .mounts += [{type: "tmpfs", source: "tmpfs", destination: to, options: ["uid=1000", "gid=1000"]}];
def refuse(call): .linux.seccomp |= (
  .defaultAction = "SCMP_ACT_ALLOW" | .syscalls += [call + {action: "SCMP_ACT_ERRNO"}]);
def no_keyrings: refuse({names: ["keyctl", "add_key", "request_key"]});
def no_vsock: refuse({names: ["io_uring_setup"]}) | refuse({names: ["socket"],
  args: [{index: 0, op: "SCMP_CMP_MASKED_EQ", value: 4294967295, valueTwo: 40}]});
def share(kind): .linux.namespaces |= map(select(.type != kind));
