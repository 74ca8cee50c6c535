# shellcheck shell=bash
# What the other scripts source to get packages, build trees and peer servers. These functions
# write to stderr only and never read stdin, so both other streams stay with the caller's program.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# Debian 12 names, by what they are needed for.
declare -A package_groups=(
  [server]="g++ cmake make pkg-config libasio-dev libspdlog-dev libfmt-dev libcli11-dev
            libxxhash-dev libmimalloc-dev libssl-dev liblua5.1-0-dev rapidjson-dev libmsgpack-dev"
  [tests]="ninja-build libgtest-dev libgmock-dev libhiredis-dev"
  [lint]="clang-format-16 clang-tidy-16 libclang-rt-16-dev shellcheck"
)
declare -A peer_versions=([redis]=8.8 [valkey]=9.1)

say() {
  echo "mayfly: $*" >&2
}

fail() {
  say "$@"
  exit 1
}

# install_packages GROUP... installs what is missing from those package groups.
install_packages() {
  local group package packages=() missing=() as_root=()
  for group; do
    for package in ${package_groups[$group]}; do packages+=("$package"); done
  done
  if ! command -v apt-get >/dev/null; then
    say "this needs your system's equivalents of these Debian packages: ${packages[*]}"
    return
  fi

  for package in "${packages[@]}"; do
    if [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>&1) != *"ok installed"* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  {
    # One unreachable third-party source fails the update, yet the packages may well be there.
    "${as_root[@]}" apt-get update -qq || say "some package lists could not be updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"
  } </dev/null >/dev/null
}

# configure PRESET configures a tree of CMakePresets.json, and sets `tree` to its directory.
configure() {
  tree=$root/build-$1
  if [[ $1 == release ]]; then tree=$root/build; fi
  cmake -S "$root" --preset "$1" -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" \
    </dev/null >/dev/null
}

# build PRESET [TARGET...] configures, then builds the targets or else everything.
build() {
  configure "$1"
  shift
  cmake --build "$tree" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ${1:+--target "$@"} \
    </dev/null >&2
}

# provide_peer redis|valkey exports MAYFLY_REDIS_SERVER or MAYFLY_VALKEY_SERVER, the path of that
# server, which it first installs if need be. A path that is already set stands.
provide_peer() {
  local package=$1-server version=${peer_versions[$1]} variable=MAYFLY_${1^^}_SERVER installer
  [[ -z ${!variable-} ]] || return 0
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mayfly/$1-$version
  if [[ ! -x $prefix/bin/$package ]]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) ||
      fail "$package $version comes from conda-forge: install micromamba, mamba or conda," \
        "or set $variable to the path of your own"
    say "installing $package $version from conda-forge in $prefix"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels \
      --channel conda-forge "$package=$version" </dev/null >&2 || fail "could not install $package"
  fi
  export "$variable=$prefix/bin/$package"
}
