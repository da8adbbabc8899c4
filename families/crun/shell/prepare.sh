# shellcheck shell=sh disable=SC1083
# Has the runtime write its default configuration.
cd /var/lib/bundle && rm -f config.json && command {program} spec && mv config.json spec.json
