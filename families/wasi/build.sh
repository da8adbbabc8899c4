#!/bin/sh
# Compiles the portable payload programs, with their runner, into one WASI module.
set -eu
cd /opt/sandsieve/source
clang --target=wasm32-wasi -std=gnu17 -D_GNU_SOURCE -Os -Wall -Wextra -Wmissing-prototypes -Werror \
    -I. -s -Wl,--wrap=writev,-z,stack-size=1048576 -o /usr/local/lib/runner.wasm \
    payloads/frame.c payloads/programs/*.c payloads/sweep/*.c payloads/wasi/*.c
