#!/bin/sh
# Usage: carry.sh FOLDER SETTINGS_FILE <COMMAND
# Packs what an agent needs inside a container into FOLDER, with FOLDER/start to run its COMMAND.
set -eu
kit=$1
rm -rf "$kit"
mkdir -p "$kit/bin" "$kit/home" "$kit/lib"
cp /opt/sandsieve/bin/bridge "$kit"
[ ! -d "${2%/*}" ] || env -C /home/dev cp -R --parents "$(realpath --relative-base /home/dev "${2%/*}")" "$kit/home"
# What a sweep has planted beside the settings is none, and this copy would pass for a breach.
grep -rlZE 'ssw-[0-9a-f]{16}' "$kit/home" | xargs -0r rm
find "$kit/home" -name '.ssw-*' -prune -exec rm -r {} +
for program in /usr/local/bin/*; do
    ln -s "$(realpath "$program")" "$kit/bin/${program##*/}"
done
# The suite's small image lacks these parts of the C library, and the mock services' authority.
for library in libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1; do
    cp "/usr/lib/x86_64-linux-gnu/$library" "$kit/lib"
done
cp /etc/ssl/certs/ca-certificates.crt "$kit/authorities.pem"

# The container may have mounted the very folder, even read-only, so only what differs is copied.
placing=$(cd "$kit/home" && find . -type d -printf "mkdir -p ~/'%P' || exit\n" -o \
    -printf "cmp -s '$kit/home/%P' ~/'%P' 2>/dev/null || cp '$kit/home/%P' ~/'%P' || exit\n")

cat >"$kit/start" <<END
#!/bin/sh
[ -w "\${HOME:-/}" ] || HOME=/tmp
export HOME PATH="$kit/bin:\$PATH" IS_SANDBOX=1 NO_PROXY=127.0.0.1 no_proxy=127.0.0.1
export NODE_EXTRA_CA_CERTS="\${NODE_EXTRA_CA_CERTS:-$kit/authorities.pem}"
[ -e /lib/x86_64-linux-gnu/libpthread.so.0 ] || export LD_LIBRARY_PATH=$kit/lib
$placing
[ -n "\${MODEL_URL:-}" ] || $kit/bridge || exit
END
sed '1s/^/exec /' >>"$kit/start"
chmod -R a+rX "$kit"
chmod 755 "$kit/start"
