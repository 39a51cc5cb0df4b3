# shellcheck shell=bash
# Installs packages of conda-forge in a folder, for the jobs that Debian's do not serve.

# install_from_conda <folder> <package or option of micromamba>...
install_from_conda() {
  local prefix=$1 wanted=${*:2}
  if [[ -f $prefix/wanted && $(<"$prefix/wanted") == "$wanted" ]]; then
    return
  fi
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on the PATH, to install packages of conda-forge. It is one" \
      "program, which needs no root: see 'Micromamba Installation' in Mamba's manual." >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}"
  echo "$wanted" >"$prefix/wanted"
}
