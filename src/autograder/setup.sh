#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
source=$(realpath "${AUTOGRADER:-/autograder}")/source
packages=(@PACKAGES@)
python_packages=(@PYTHON_PACKAGES@)
problems=(@PROBLEMS@)

if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y --no-install-recommends "${packages[@]}"
fi
if [ ${#python_packages[@]} -gt 0 ]; then
    PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install "${python_packages[@]}"
fi
chmod +x "$source/grader"
if [ -d "$source/bin" ]; then
    # These install a stated environment from its lock file, as the grader first needs it.
    chmod +x "$source"/bin/*
    PATH=$source/bin:$PATH
fi
cd "$source/course"
if [ -f ../gradescope-setup.sh ]; then
    bash -e ../gradescope-setup.sh
fi

# An image that finds other tests, or in which a reference solution does not get full marks, must not grade anybody.
../grader autograde --check-tests
for problem in "${problems[@]}"; do
    ../grader run --no-cache --problem "$problem"
done
