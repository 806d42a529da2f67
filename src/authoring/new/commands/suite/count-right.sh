#!/bin/sh
# Gives the student's script the first one, two and three lines of the poem.
right=0
for lines_and_words in 1:4 2:4 3:8; do
    answer=$(head -n "${lines_and_words%:*}" poem.txt | sh words.sh)
    [ "$answer" = "${lines_and_words#*:}" ] && right=$((right + 1))
done
echo "right: $right"
