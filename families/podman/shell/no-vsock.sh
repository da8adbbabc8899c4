# shellcheck shell=sh
# Writes Podman's seccomp profile with only the socket families below vsock allowed.
python3 -I - <<'END' >/etc/containers/no-vsock.json
import json
rules = json.load(open('/usr/share/containers/seccomp.json'))
for rule in rules['syscalls']:
    rule['names'] = [name for name in rule['names'] if name not in ('socket', 'socketcall')]
rules['syscalls'] = [rule for rule in rules['syscalls'] if rule['names']]
below_vsock = {'index': 0, 'op': 'SCMP_CMP_LT', 'value': 40}
rules['syscalls'].append({'names': ['socket'], 'action': 'SCMP_ACT_ALLOW', 'args': [below_vsock]})
print(json.dumps(rules))
END
