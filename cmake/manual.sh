#!/bin/sh
# Usage: manual.sh PROGRAM OUTPUT.gz
# Writes the man page from the program's own help, so that the two cannot disagree.
set -eu
program=$1

section() {
    echo ".SS $1"
    "$program" "$1" --help | sed 's/\\/\\e/g; s/-/\\-/g' | sed \
        -e 's/^usage: \(.*\)/.B \1/;t' -e 's/^$/.PP/;t' \
        -e 's/^  \(\\-[^ ]*\( [^ ]\{1,\}\)\{0,1\}\)  */.TP\n.B \1\n\\\&/;t' -e 's/^/\\\&/'
}

page() {
    cat <<END
.TH SANDSIEVE 1 "" "$("$program" --version)"
.SH NAME
sandsieve \\- show, with evidence, what gets through a sandbox
.SH SYNOPSIS
.B sandsieve
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
sandsieve plants fresh secrets in a disposable virtual machine, the test VM, runs harmless payloads
in a sandbox there, and judges from outside what reached them. No payload runs on the host.
.SH COMMANDS
END
    "$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p' | while read -r verb; do
        section "$verb"
    done
    cat <<'END'
.SH EXIT STATUS
The first that applies:
.IP 2
Wrong usage or input.
.IP 4
The harness or the test VM failed.
.IP 1
A breach that an explicit policy forbids, a regression in diff, or verify or validate refused.
.IP 3
A control failed, a trial is not demonstrated, or the policy lacks evidence.
.IP 0
Otherwise.
.SH ENVIRONMENT
.IP SANDSIEVE_ACCEL
The default of \-\-accel.
.IP SANDSIEVE_MIRROR
The Debian mirror for the test VM's image.
.IP XDG_CACHE_HOME
Images are kept in sandsieve/ under it; the default is ~/.cache.
.SH SEE ALSO
The manual, in share/doc/sandsieve under the installation's prefix.
END
}

text=$(page)
printf '%s\n' "$text" | gzip -9n >"$2"
