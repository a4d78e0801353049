#!/bin/sh
# Makes sure that the tests have `jpeg`, the JPEG XT reference software.
set -eu

command -v jpeg >/dev/null 2>&1 && exit 0

if [ "$(id -u)" -eq 0 ] && command -v apt-get >/dev/null 2>&1; then
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq libjpeg-tools && exit 0
fi

echo "The tests need the JPEG XT program \`jpeg\`. Install it (on Debian: apt install libjpeg-tools)." >&2
exit 1
