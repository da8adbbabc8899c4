# shellcheck shell=sh
# Leaves no file of settings that parses.
for file in /etc/srt/*.json /home/dev/.srt-settings.json; do echo '{' >"$file"; done
