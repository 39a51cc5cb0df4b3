#!/usr/bin/env bash
# Makes the .deb, and checks what it declares and holds.
# Usage: debian_package.sh BUILD
# shellcheck source=tests/package/workspace.sh
source "$(dirname "$0")/workspace.sh"

cpack --config "$1/CPackConfig.cmake" -B .
depends=$(dpkg-deb --field copse_*.deb Depends)
[[ $depends == *ocl-icd-opencl-dev* && $depends == *libstdc++6* && $depends == *libfmt* ]]
[[ $(dpkg-deb --field copse_*.deb Recommends) == *opencl-icd* ]]

dpkg-deb --extract copse_*.deb root
root/usr/bin/copse-devices
cmake -S consumer -B out -DCMAKE_PREFIX_PATH="$PWD/root/usr"
cmake --build out
out/own_kernel
