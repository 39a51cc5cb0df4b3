# shellcheck shell=bash disable=SC2034  # The lists are for the scripts that source this file.
# The Debian, Ubuntu and Python packages that each job needs. "a|b" stands for either.

demo_packages=(g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libfmt-dev zlib1g-dev libcli11-dev)
module_packages=("${demo_packages[@]}" python3 python3-dev python3-venv)
# Debian 12's usual Boost lacks the flat hash map, which is the benchmarks' strongest peer.
test_packages=("${module_packages[@]}" "libcatch2-dev|catch2" libbenchmark-dev
  "libboost1.81-dev|libboost-dev" libabsl-dev libcsv-dev libhowardhinnant-date-dev libopenmpi-dev
  openmpi-bin git "pkgconf|pkg-config" dpkg-dev file bedtools)
site_packages=("${module_packages[@]}" doxygen)
clang_packages=(clang libclang-rt-dev libomp-dev)
lint_packages=("${test_packages[@]}" "${clang_packages[@]}" clang-format clang-tidy shellcheck)
offline_packages=(clang-15 rocm-device-libs libigc1 libigdfcl1 libigdgmm12)

# install_missing <package>...
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming that you have the equivalents of: $*" >&2
    return
  fi
  local package choices missing=()
  for package in "$@"; do
    IFS='|' read -ra choices <<<"$package"
    if [[ $(dpkg-query -Wf '<${db:Status-Status}>' "${choices[@]}" 2>&1) != *'<installed>'* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi

  echo "Installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  if ((EUID != 0)); then
    apt=(sudo "${apt[@]}")
  fi
  # An unrelated source that is out of reach fails the update, but not the installation.
  "${apt[@]}" update || true
  if ! "${apt[@]}" satisfy -y --no-install-recommends "${missing[@]}"; then
    echo "Could not install them. As root, run: apt-get satisfy ${missing[*]@Q}" >&2
    return 1
  fi
}

# Puts Python's packages in an environment of the project's own, unless it has them.
venv=$PWD/build/venv
install_python_packages() {
  if ! cmp -s python/requirements.txt "$venv/requirements.txt"; then
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement python/requirements.txt
    cp python/requirements.txt "$venv"
  fi
}
