#!/bin/sh
# Makes sure that the tests have a Chromium: the system's if possible, else Playwright's own.
set -eu

for browser in "${NOTICEABLE_CHROMIUM:-}" chromium chromium-browser google-chrome; do
  command -v "$browser" >/dev/null 2>&1 && exit 0
done

if [ "$(id -u)" -eq 0 ] && grep -qs '^ID=debian' /etc/os-release; then
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium && exit 0
fi
.venv/bin/playwright install chromium && exit 0

echo "The tests need Chromium, and it could not be installed. Install it (on Debian: apt install chromium)," >&2
echo "or set NOTICEABLE_CHROMIUM to its path." >&2
exit 1
