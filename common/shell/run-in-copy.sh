# shellcheck shell=sh
# Copies the project from /source to the working folder, and starts the runner there.
sh -c 'cp -R /source/. . && exec {cmd}'
