#!/bin/sh
# cp, for a launcher's copy of the project in which nothing but the payloads runs. What a process
# opens after it has started this script does not count as read by the launch.
exec cp "$@"
