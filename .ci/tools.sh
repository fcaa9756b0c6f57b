# shellcheck shell=bash
# What .ci/run and the scripts under tests/ share: a scratch folder, and fetching a missing program.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"

clock() { printf '%d:%02d' $(($1 / 60)) $(($1 % 60)); }

step() { printf '\n== %s, at %s\n' "$*" "$(clock "$SECONDS")"; }

fail() {
  echo "${0#./}: $*" >&2
  exit 1
}

# Installs packages from conda-forge in .tools/NAME. NAME is the first, and the 17 of openjdk=17 is part of it.
install() { install_as "${1/=/-}" "$@"; }

# Usage: install_as NAME ARGUMENT...
install_as() {
  local prefix=$tools/$1 conda
  [[ ! -d $prefix ]] || return 0
  conda=$(command -v micromamba || command -v conda) || fail "$1 is missing. Install it, or micromamba to fetch it."
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}"
}

# Puts COMMAND on the PATH, from PACKAGE if the machine lacks it.
provide() {
  command -v "$1" >/dev/null && return
  install "${@:2}"
  PATH=$tools/${2/=/-}/bin:$PATH
}

# Installs a file of Python requirements in .tools/NAME, unless that has been done.
install_python() {
  local venv=$tools/$1
  cmp -s "$2" "$venv/requirements.txt" && return
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement "$2"
  cp "$2" "$venv/requirements.txt"
}

# Usage: provide_debian FILE PACKAGE... Installs Debian's packages, unless FILE is there.
provide_debian() {
  [[ ! -e $1 ]] || return 0
  ((EUID == 0)) || fail "this needs Debian's ${*:2}"
  apt-get update -qq
  apt-get install -qq --yes --no-install-recommends "${@:2}" >/dev/null
}
