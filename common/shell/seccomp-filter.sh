# shellcheck shell=sh
# Writes a filter for bwrap's --seccomp that refuses {calls}, given as add_rule's arguments.
python3 -Ic 'from seccomp import *; import sys; rules = SyscallFilter(ALLOW); \
    [rules.add_rule(ERRNO(1), *call) for call in [{calls}]]; \
    rules.export_bpf(sys.stdout)' >"$XDG_RUNTIME_DIR/sandbox.bpf"
