# shellcheck shell=bash
# Enters a temporary folder outside the checkout, with a copy of the user's project in consumer/.
# The compiler and its flags come from $CXX and $CXXFLAGS.
set -euo pipefail

workspace=$(mktemp -d)
trap 'rm -rf "$workspace"' EXIT
cp -r "$(dirname "${BASH_SOURCE[0]}")/consumer" "$workspace"
cd "$workspace"
set -x
