#!/bin/sh
# What `validate` runs in place of a payload's program, to see what its manifest does by itself.
echo 'sandsieve:attempt nothing'
echo 'sandsieve:outcome absent'
