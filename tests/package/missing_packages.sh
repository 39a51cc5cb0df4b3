#!/usr/bin/env bash
# Hides packages from CMake, which must then stop with the command that installs them.
# Usage: missing_packages.sh CHECKOUT [PYTHON]
# shellcheck source=tests/package/workspace.sh
source "$(dirname "$0")/workspace.sh"
checkout=$1 python=${2:-}

# refused <all that the message asks for> <CMake option>...
refused() {
  if cmake -S "$checkout" -B out -DCOPSE_BENCH_THRUST=OFF -DCOPSE_BUILD_MPI=OFF "${@:2}" \
    >/dev/null 2>refusal; then
    exit 1
  fi
  cat refusal
  test "$(grep -c '^CMake Error' refusal)" = 1
  grep -qx " *$1" refusal
  rm out/CMakeCache.txt
}

hide_library=(-DCMAKE_DISABLE_FIND_PACKAGE_{OpenCL,Threads,ZLIB,fmt}"=ON"
  -DCMAKE_FIND_ROOT_PATH="$PWD" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)
hide_others=(-DCMAKE_DISABLE_FIND_PACKAGE_{Catch2,CLI11,Python3,benchmark,Boost,OpenMP,Python}"=ON")

refused "sudo apt install catch2 libbenchmark-dev libboost-dev libc6-dev libcli11-dev libfmt-dev \
libomp-dev ocl-icd-opencl-dev opencl-clhpp-headers python3 python3-dev zlib1g-dev" \
  -DCOPSE_BUILD_PYTHON=ON "${hide_library[@]}" "${hide_others[@]}"

# Neither a package that is there is asked for, nor one of a part that is left out.
refused "sudo apt install libfmt-dev" -DCOPSE_BUILD_{BENCH,SAMPLES,TESTS}=OFF \
  -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON "${hide_others[@]}"

if [[ $python ]]; then
  "$python" -m venv --without-pip bare
  refused "$PWD/bare/bin/python -m pip install nanobind" -DCOPSE_BUILD_{BENCH,SAMPLES,TESTS}=OFF \
    -DCOPSE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/bare/bin/python"
fi

# A search that is REQUIRED would stop with CMake's own message, which has no command.
if grep -r --include=CMakeLists.txt --include='*.cmake' --exclude-dir=consumer -w REQUIRED \
  "$checkout"/{CMakeLists.txt,bench,cmake,python,samples,src,tests,tools}; then
  exit 1
fi
