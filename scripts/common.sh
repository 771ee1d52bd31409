# shellcheck shell=bash
# What the scripts in this folder share. Source it.

set -euo pipefail
root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# install_packages PURPOSE...: installs what packages.txt lists for these purposes, unless it is there.
install_packages() {
  local purpose names name missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get; $root/scripts/packages.txt says what piso needs." >&2
    return
  fi
  while read -r purpose names; do
    [[ " $* " == *" $purpose "* ]] || continue
    for name in $names; do
      [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$name" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$name")
    done
  done <"$root/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "first run, as root: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable third-party source should not stop an install that does not need it.
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# configure FOLDER NAME=VALUE...: makes FOLDER a build tree with these CMake options, unless it is one already.
configure() {
  local folder=$1 option current=yes generator=()
  shift
  for option; do
    grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$folder/CMakeCache.txt" || current=no
  done
  [[ $current == yes && (-f $folder/build.ninja || -f $folder/Makefile) ]] && return
  [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "${@/#/-D}" </dev/null >&2
}

# build FOLDER NAME=VALUE...
build() {
  configure "$@" && cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" </dev/null >&2
}
