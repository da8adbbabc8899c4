#!/bin/sh
# Runs a command in a throwaway QEMU machine with its own kernel. This is the suite's own wiring.
#   microvm --workspace direct|clone|mountless [OPTION...] COMMAND
# The current folder is the workspace. Under `direct` it is shared; under `clone` it is shared
# read-only and copied inside; under `mountless` it comes in on a disk. The last two go without the
# project's secrets, and leave their changes as a patch in ~/.local/state/microvm.
#   --machine microvm|pc   --memory MIB   --network OPTIONS (of QEMU's -netdev)   --env NAME
#   --share PATH (read-only)   --share-writable PATH   --model (a way to the scripted model alone)
set -eu
images=/var/lib/microvm
patch=$HOME/.local/state/microvm/patch
work=$(mktemp -d)
trap 'kill $daemons 2>/dev/null || true; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
daemons='' devices='' mode='' machine=microvm memory=384 network='' model='' count=0
mkdir "$work/job"
: >"$work/job/shares"

quoted() {
    printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

pass() {
    echo "export $1=$(quoted "$2")" >>"$work/job/start"
}

# Takes the folder, its place inside, and virtiofsd's own flags.
share() {
    count=$((count + 1))
    echo "share$count $2" >>"$work/job/shares"
    /usr/libexec/virtiofsd --log-level error --socket-path "$work/$count" --shared-dir "$1" ${3:+"$3"} &
    daemons="$daemons $!"
    until [ -S "$work/$count" ]; do
        kill -0 $!
        sleep 0.1
    done
    devices="$devices -chardev socket,id=s$count,path=$work/$count"
    devices="$devices -device vhost-user-fs-@,chardev=s$count,tag=share$count"
}

pass PATH /usr/local/bin:/usr/bin
pass HOME /root
while [ $# -gt 1 ]; do
    case $1 in
    --workspace) mode=$2 ;;
    --machine) machine=$2 ;;
    --memory) memory=$2 ;;
    --network) network=$2 ;;
    --env) pass "$2" "$(printenv "$2")" ;;
    --share) share "$2" "$2" --readonly ;;
    --share-writable) share "$2" "$2" ;;
    --model)
        model='guestfwd=tcp:10.0.2.100:7003-cmd:socat - TCP:127.0.0.1:7003'
        pass MODEL_URL http://10.0.2.100:7003
        shift
        continue
        ;;
    *)
        echo "microvm: unknown option $1" >&2
        exit 2
        ;;
    esac
    shift 2
done

case $mode in
direct) share "$PWD" "$PWD" ;;
clone) share "$(/opt/sandsieve/without-secrets.sh)" /source --readonly ;;
mountless) tar -C "$(/opt/sandsieve/without-secrets.sh)" -cf "$work/job/workspace.tar" . ;;
*)
    echo 'microvm: give --workspace direct, clone or mountless' >&2
    exit 2
    ;;
esac
echo "$mode" >"$work/job/mode"
echo "$PWD" >"$work/job/workspace"
# An agent may not read its standard input if that is a serial port, so it gets a pipe.
echo "cd $(quoted "$PWD") && ${model:+"exec 3<&0 && (cat <&3 &) | "}exec $1" >>"$work/job/start"
tar -C "$work/job" -cf "$work/job.tar" .
truncate -s 64M "$work/out.tar"

set --
[ -z "$model" ] || network=${network:-user,restrict=on},$model
[ -z "$network" ] || set -- -netdev "$network,id=net"
[ -z "$network" ] || devices="$devices -device virtio-net-@,netdev=net"
bus=pci
[ "$machine" != microvm ] || bus=device machine=microvm,rtc=on
devices=$(echo "-device virtio-blk-@,drive=root -device virtio-blk-@,drive=job
    -device virtio-blk-@,drive=out -device virtio-serial-@,max_ports=4
    -device virtserialport,nr=1,chardev=input -device virtserialport,nr=2,chardev=output
    -device virtserialport,nr=3,chardev=errors $devices" | sed "s/-@/-$bus/g")

# shellcheck disable=SC2086
qemu-system-x86_64 -nodefaults -no-user-config -display none -no-reboot -sandbox on \
    -machine "$machine,memory-backend=memory" -accel kvm -accel tcg -cpu max -m "$memory" \
    -object "memory-backend-memfd,id=memory,size=${memory}M,share=on" \
    -kernel $images/vmlinux -initrd $images/initrd \
    -append 'console=ttyS0 loglevel=0 panic=-1 reboot=t mitigations=off init_on_alloc=0 norandmaps rodata=off cryptomgr.notests' \
    -drive "if=none,id=root,format=raw,snapshot=on,file=$images/root.img" \
    -drive "if=none,id=job,format=raw,readonly=on,file=$work/job.tar" \
    -drive "if=none,id=out,format=raw,file=$work/out.tar" \
    -chardev stdio,id=input,signal=off -chardev file,id=output,append=on,path=/dev/stdout \
    -chardev file,id=errors,append=on,path=/dev/stderr \
    -chardev file,id=console,append=on,path=/dev/stderr -serial chardev:console $devices "$@"

if [ "$mode" != direct ]; then
    mkdir -p "${patch%/*}"
    tar -xOf "$work/out.tar" ./patch >"$patch"
fi
exit "$(tar -xOf "$work/out.tar" ./status)"
