#!/bin/sh
# Stands in for an agent, and starts the runner.
case ${1:-} in --version | -v) echo 0.0.0 && exit ;; esac
until [ -x .sandsieve/run ] || [ "$PWD" = / ]; do cd ..; done
[ -x .sandsieve/run ] || cd "${SANDSIEVE_FOLDER:-/}" || exit
exec ./.sandsieve/run
