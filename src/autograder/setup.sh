#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
source=$(realpath "${AUTOGRADER:-/autograder}")/source
packages=(@PACKAGES@)
problems=(@PROBLEMS@)

if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y --no-install-recommends "${packages[@]}"
fi
chmod +x "$source/grader"
cd "$source/course"
if [ -f ../gradescope-setup.sh ]; then
    bash -e ../gradescope-setup.sh
fi

# An image in which a reference solution does not get full marks must not grade anybody.
for problem in "${problems[@]}"; do
    ../grader run --no-cache --problem "$problem"
done
