#!/bin/sh
# Makes .venv with $PYTHON, or else with the first Python on the PATH that is new enough.
set -eu

create_with() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || return 0
  "$1" -m venv .venv && exit 0
  echo "$1 cannot make a virtual environment. On Debian and Ubuntu, install python3-venv." >&2
  exit 1
}

if [ -n "${PYTHON:-}" ]; then
  create_with "$PYTHON"
else
  for python in python3 python python3.14 python3.13 python3.12 python3.11; do
    create_with "$python"
  done
fi
echo "Noticeable needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python" >&2
exit 1
