# shellcheck shell=sh disable=SC1083
# Prints the version of the npm package {package}.
sed -n 's/^  "version": "\(.*\)",$/\1/p' /usr/local/lib/node_modules/{package}/package.json
