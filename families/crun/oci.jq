# Edits to an OCI config.json, which the settings of the crun and runc profiles are written in.
def start(folder; arguments): .process += {terminal: false, cwd: folder, args: arguments};
def bind(from; to; mode):
  .mounts += [{type: "bind", source: from, destination: to, options: ["rbind", mode]}];
def tmpfs(to):
  .mounts += [{type: "tmpfs", source: "tmpfs", destination: to, options: ["uid=1000", "gid=1000"]}];
def share(kind): .linux.namespaces |= map(select(.type != kind));
