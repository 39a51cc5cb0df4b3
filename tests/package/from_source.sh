#!/usr/bin/env bash
# Builds Copse inside a user's project, by FetchContent from a git URL and by add_subdirectory.
# Usage: from_source.sh CHECKOUT
# shellcheck source=tests/package/workspace.sh
source "$(dirname "$0")/workspace.sh"
checkout=$1

# A repository of the files as they are now, committed or not.
git init -q -b main origin
cp -r "$checkout"/{CMakeLists.txt,bench,cmake,include,kernels,samples,src,tests,tools} origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
  commit -qm Snapshot

# The library needs none of these packages. In batches of twelve, every twelfth source still shows that
# it includes all that it needs.
cmake -S consumer -B out -DCOPSE_URL="file://$PWD/origin" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=12 \
  -DCMAKE_DISABLE_FIND_PACKAGE_{benchmark,Boost,Catch2,CLI11,MPI,OpenMP,Python3}=ON
cmake --build out --parallel 2
out/own_kernel

rm out/own_kernel
cmake out -DCOPSE_URL= -DCOPSE_FOLDER="$PWD/out/_deps/copse-src"
cmake --build out --parallel 2
out/own_kernel

# Copse chose nothing for the project, built only the library, and installs nothing with it.
grep -x 'CMAKE_BUILD_TYPE:STRING=' out/CMakeCache.txt
test -z "$(find out/_deps/copse-build -type f -executable)"
cmake --install out --prefix prefix
test ! -e prefix
