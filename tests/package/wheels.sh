#!/usr/bin/env bash
# Checks what the wheels hold, and uses them in new environments. scripts/build-wheel runs this.
# Usage: wheels.sh WHEELS WORK, where WORK is the folder with its Pythons and its tools
# shellcheck source=tests/package/workspace.sh
source "$(dirname "$0")/workspace.sh"
work=$2
for_3_11=$(ls "$1"/pycopse-*-cp311-cp311-manylinux_2_28_x86_64.whl)
stable=$(ls "$1"/pycopse-*-cp312-abi3-manylinux_2_28_x86_64.whl)
tools=$work/python3.11/bin
export COPSE_CACHE=off

for wheel in "$for_3_11" "$stable"; do
  "$tools/python" -m zipfile --extract "$wheel" unpacked
  # Any other library would need a notice too.
  [[ $(ls unpacked/pycopse.libs) =~ ^libOpenCL-[0-9a-f]+\.so[.0-9]*$ ]]
  for part in fmt libstdc++ nanobind ocl-icd opencl-clhpp opencl-headers robin-map zlib; do
    grep -qiE 'copyright|\(C\)' unpacked/*.dist-info/licenses/"$part.txt"
  done
  rm -r unpacked
done
"$tools/abi3audit" --strict "$stable"

# install <Python> <requirement>
install() {
  "$work/$1/bin/python" -m venv --without-pip "$1"
  "$tools/pip" --python "$1" install --quiet --no-compile "$2"
}

install python3.11 "$for_3_11"
python3.11/bin/python -I -m copse

install python3.12 "$stable"
python3.12/bin/python -I -m copse

# The loader alone, since Copse would make up for one that misses the system's drivers.
count_platforms() {
  python3.12/bin/python -c 'import ctypes, sys
count = ctypes.c_uint()
ctypes.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, ctypes.byref(count))
print(count.value)' python3.12/lib/python3.12/site-packages/pycopse.libs/libOpenCL-*
}
mkdir no-drivers
test "$(count_platforms)" -gt 0
test "$(OCL_ICD_VENDORS=$PWD/no-drivers count_platforms)" = 0

# On glibc 2.28 itself, which cannot load this system's drivers.
install python-newest "${stable}[cpu]"
glibc=$work/tools/x86_64-conda-linux-gnu/sysroot/lib64
on_old_system=("$glibc/ld-2.28.so" --inhibit-cache --library-path "$glibc:$work/tools/lib")
COPSE_DEVICE=cpu "${on_old_system[@]}" python-newest/bin/python -I -m copse | tee answer
grep -qF '(cpu, Intel(R) OpenCL)' answer
