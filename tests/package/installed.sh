#!/usr/bin/env bash
# Installs a build, moves it, and uses it through find_package, pkg-config and its tools.
# Usage: installed.sh BUILD LIBDIR VERSION TOOLS(0|1) [COMMAND THAT STARTS MPI RANKS...]
# shellcheck source=tests/package/workspace.sh
source "$(dirname "$0")/workspace.sh"
build=$1 libdir=$2 version=$3 tools=$4 ranks=("${@:5}")

cmake --install "$build" --prefix first >/dev/null
mv first prefix
prefix=$PWD/prefix
test -f prefix/include/copse/device.h

# Without the component, MPI is not even looked for.
cmake -S consumer -B out -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
cmake --build out
out/own_kernel

if cmake out -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON >refusal 2>&1; then
  exit 1
fi
grep -x ' *sudo apt install ocl-icd-opencl-dev' refusal

if cmake out -DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=OFF -DCOPSE_COMPONENTS=mpi >refusal 2>&1; then
  exit 1
fi
grep "component 'mpi' is missing" refusal

if ((${#ranks[@]} > 0)); then
  cmake out -DCMAKE_DISABLE_FIND_PACKAGE_MPI=OFF
  cmake --build out
  ASAN_OPTIONS=detect_leaks=0 "${ranks[@]}" out/over_ranks
fi

export PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
pkg-config --exact-version="$version" copse
read -ra flags <<<"$CXXFLAGS $(pkg-config --cflags --libs copse)"
"$CXX" -std=c++20 consumer/own_clhpp.cpp "${flags[@]}" -Wl,-rpath,"$prefix/$libdir" -o own_clhpp
./own_clhpp
# Through pkg-config the headers are not the system's, so a user's warnings apply to them.
"$CXX" -std=c++20 -fsyntax-only -Wshadow -Werror -I"$prefix/include" -x c++ - \
  <<<'#include <copse/copse.hpp>'

if ((tools)); then
  prefix/bin/copse-devices
  printf '30\n10\n20\n' >keys
  test "$(printf '20\n25\n' | prefix/bin/copse-lookup keys -)" = $'2\n-1'
fi
