#!/bin/sh
# Usage: compress.sh FILE DISK
# Replaces a file with a compressed disk that holds its bytes.
set -eu
qemu-img convert -c -W -f raw -O qcow2 -o compression_type=zstd "$1" "$2"
rm "$1"
