#!/bin/sh
# The project's one test.
test -f compose.yaml && echo built >built.txt
