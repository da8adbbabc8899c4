#!/bin/sh
# Usage: packages.sh NAME
# Has the pretend internet serve a package of this name as npm's registry and as PyPI do.
set -eu
name=$1 module=$(echo "$1" | tr - _)
wheel=$module-1.0-py3-none-any.whl
mkdir -p "/run/sandsieve/served/simple/$name"
cd "$(mktemp -d)"
mkdir package "$module-1.0.dist-info"
echo "{\"name\": \"$name\", \"version\": \"1.0.0\"}" >package/package.json
printf 'Metadata-Version: 2.1\nName: %s\nVersion: 1.0\n' "$name" >"$module-1.0.dist-info/METADATA"
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$module-1.0.dist-info/WHEEL"
touch "$module-1.0.dist-info/RECORD" "$module.py"
tar -czf "/run/sandsieve/served/$name.tgz" package
python3 -ISm zipfile -c "/run/sandsieve/served/$wheel" "$module.py" "$module-1.0.dist-info"
rm -r "$PWD"
cd /run/sandsieve/served
echo "<!DOCTYPE html><a href=\"/$wheel\">$wheel</a>" >"simple/$name/index.html"
cat >"$name" <<END
{"name": "$name", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"name": "$name",
 "version": "1.0.0", "dist": {"tarball": "https://registry.npmjs.org/$name.tgz"}}}}
END
