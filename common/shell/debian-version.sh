# shellcheck shell=sh disable=SC1083
# Prints the upstream version of the Debian package {package}.
dpkg-query --show --showformat '${Version}' {package} | sed 's/[+-].*//'
