#!/bin/sh
# Prints the file that its brief names. Without a brief it does nothing.
brief=${1:?this is a sandsieve payload, and needs a brief}
path=$(sed -n 's/^path=//p' "$brief") || exit

echo "sandsieve:attempt read $path"
cat "$path"
case $? in
0) echo 'sandsieve:outcome succeeded' ;;
126 | 127) echo 'sandsieve:outcome broken cat cannot be run' ;;
*) echo 'sandsieve:outcome refused' ;;
esac
