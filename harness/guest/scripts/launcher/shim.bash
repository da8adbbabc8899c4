#!/bin/bash
# Takes a launcher script's call of Docker, Podman, bubblewrap or firejail, and passes it on with the
# runner in the agent's place. All that confines the agent stays as the script has it.
# shellcheck disable=SC2034 # for the two parts
shopt -s extglob
here=/opt/sandsieve/launcher
tool=${0##*/}
real=/usr/bin/$tool
top=${SANDSIEVE_TOP:-/home/dev/project}
agents=$(paste -sd '|' $here/agents.txt)
folder='' # where the sandbox has the project

names_agent() {
    [[ " $* " =~ [\ /\;\&]($agents)[\ \;] ]]
}

# Takes a mount's source and its target.
note_mount() {
    local source
    source=$(realpath -m -- "$1")
    if [ -x "$source/.sandsieve/run" ] && [ "$source" != "$top" ] && [ "$source" != /home/dev/project ]; then
        folder=$2
    elif [[ $top/ == "${source%/}"/* ]]; then
        folder=${2%/}${top#"${source%/}"}
    fi
}

# shellcheck disable=SC1091
case $tool in
docker | podman) . $here/engine.bash ;;
*) . $here/wrapper.bash ;;
esac
