#!/bin/sh
# Usage: ranges.sh URL...
# Keeps each answer that lists address ranges, while the relay is open, for the mock services.
folder=/run/sandsieve/answers
install -d -m 700 $folder
number=0
for url; do
    file=$folder/$((number += 1))
    { echo "$url" && curl --silent --fail --location --max-time 60 --max-filesize 8M "$url"; } >$file || : >$file
    sed 1d $file | grep -Eq '[0-9][.][0-9]+\\?/[0-9]' || rm $file
done
