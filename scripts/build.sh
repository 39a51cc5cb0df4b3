# shellcheck shell=bash
# How the scripts configure a build and run its tests, from the project's root.

# configure <folder> [<CMake option>...]
configure() {
  # As a variable, the generator gives way to that of a folder which is configured already.
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$1" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 --log-level=NOTICE "${@:2}"
}

# build <folder> [<target>...]
build() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${targets[@]:-all}"
}

# run_tests <folder> [<CTest option>...]
run_tests() {
  # Each test opens the device for itself, so more at a time could exhaust a GPU.
  ctest --test-dir "$1" --parallel "${CTEST_PARALLEL_LEVEL:-2}" --output-on-failure \
    --no-tests=error --timeout 900 "${@:2}"
}
