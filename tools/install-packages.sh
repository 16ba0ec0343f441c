#!/bin/sh
# Installs those of the named Debian packages that are missing, if that needs no password.
# It never fails: whatever needs a package says so itself.

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Some steps need the like of these packages: $*" >&2
    exit 0
fi

missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -z "$missing" ] && exit 0

[ "$(id -u)" = 0 ] && as_root= || as_root="sudo -n"
apt="$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq"
echo "Installing:$missing" >&2
$apt update
# shellcheck disable=SC2086
$apt install -y --no-install-recommends $missing >/dev/null ||
    echo "That failed. Run: sudo apt-get install$missing" >&2
