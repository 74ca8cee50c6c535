# shellcheck shell=bash
# What the other scripts source to get packages, build trees, peers and clients. These functions
# write to stderr only and never read stdin, so both other streams stay with the caller's program.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/mayfly

# Debian 12 names, by what they are needed for.
declare -A package_groups=(
  [server]="binutils libc6-dev make pkg-config libasio-dev libspdlog-dev libfmt-dev libcli11-dev
            libxxhash-dev libmimalloc-dev libssl-dev liblua5.1-0-dev rapidjson-dev libmsgpack-dev
            liblzf-dev libisal-dev libsystemd-dev ca-certificates patchelf"
  [package]="dpkg-dev file"
  [tests]="ninja-build libgtest-dev libgmock-dev libhiredis-dev"
  [clients]="openssl python3-redis python3-rq python3-celery ruby-sidekiq libyaml-0-2"
  [clang]="clang-22 libclang-rt-22-dev lld-22"
  [lint]="clang-format-22 clang-tidy-22 shellcheck flake8 rubocop"
)
declare -A peer_versions=([redis]=8.8 [valkey]=9.1 [old_redis]=6.2)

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

# is_at_least VERSION COMMAND... succeeds if the command runs and prints that version or a later one.
is_at_least() {
  local found
  found=$("${@:2}" 2>/dev/null) && [[ $found =~ [0-9]+(\.[0-9]+)* ]] &&
    printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet
}

# provide_build_tools sees to GCC 16 and CMake 4.4, which are newer than Debian's. Where the system
# lacks one, it uses conda-forge's. A CXX that is already set stands.
provide_build_tools() {
  local prefix=$cache/gcc-16
  if [[ -z ${CXX-} ]] && ! is_at_least 16 c++ -dumpversion; then
    [[ -x $prefix/bin/g++ ]] || install_from_conda "$prefix" gxx 16 "set CXX to your own g++ 16"
    # Without this option it sees none of the system's libraries.
    export CXX="$prefix/bin/g++ --sysroot=/"
  fi
  prefix=$cache/cmake-4.4
  if ! is_at_least 4.4 cmake --version; then
    [[ -x $prefix/bin/cmake ]] || install_from_conda "$prefix" cmake 4.4 "put your own on the PATH"
    PATH=$prefix/bin:$PATH
  fi
}

# gcc_file NAME prints the path of a file that comes with the compiler.
gcc_file() {
  provide_build_tools
  ${CXX:-c++} -print-file-name="$1"
}

# configure PRESET configures a tree of CMakePresets.json, and sets `tree` to its directory.
configure() {
  provide_build_tools
  tree=$root/build-$1
  if [[ $1 == release ]]; then tree=$root/build; fi
  MAYFLY_GCC_FOLDER=$(dirname "$(gcc_file libgcc.a)") \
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

# install_from_conda PREFIX PACKAGE VERSION ADVICE [OTHER...] installs packages from conda-forge.
# ADVICE says how to do without.
install_from_conda() {
  local installer
  # micromamba's installer puts it in ~/.local/bin, which only a new login adds to the PATH.
  installer=$(command -v micromamba || command -v ~/.local/bin/micromamba || command -v mamba ||
    command -v conda) ||
    fail "$2 $3 comes from conda-forge, which takes micromamba, mamba or conda.
To get micromamba, a single file, run this with curl installed, and then try again:

  bash <(curl -L https://micro.mamba.pm/install.sh)

Or else $4."
  say "installing $2 $3 from conda-forge in $1"
  "$installer" create --yes --quiet --prefix "$1" --override-channels \
    --channel conda-forge "$2=$3" "${@:5}" </dev/null >&2 || fail "could not install $2"
}

# provide_peer redis|valkey|old_redis exports a variable such as MAYFLY_REDIS_SERVER, the path of that
# server, which it first installs if need be. A path that is already set stands.
provide_peer() {
  local package=${1#old_}-server version=${peer_versions[$1]} variable=MAYFLY_${1^^}_SERVER
  [[ -z ${!variable-} ]] || return 0
  local prefix=$cache/$1-$version
  [[ -x $prefix/bin/$package ]] ||
    install_from_conda "$prefix" "$package" "$version" "set $variable to the path of your own"
  export "$variable=$prefix/bin/$package"
}

# provide_service PACKAGE PROGRAM VARIABLE exports the path of a program, given as its path in a
# Debian package. It only unpacks the package, since installing it would start a service.
provide_service() {
  [[ -z ${!3-} ]] || return 0
  local prefix=$cache/$1
  if [[ ! -x $prefix$2 ]]; then
    say "unpacking $1 in $prefix"
    mkdir -p "$prefix"
    (cd "$prefix" && apt-get download -qq "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb) \
      </dev/null >&2 || fail "could not get $1: run apt-get update, or set $3 to its path"
  fi
  export "$3=$prefix$2"
}

# provide_node_modules installs Node.js, if need be, and the locked npm packages of tests/clients.
provide_node_modules() {
  local prefix=$cache/nodejs-26 folder=$root/tests/clients
  if ! is_at_least 26 node --version || ! command -v npm >/dev/null; then
    [[ -x $prefix/bin/node ]] ||
      install_from_conda "$prefix" nodejs 26 "put Node.js 26 or later and npm on the PATH"
    PATH=$prefix/bin:$PATH
  fi

  local installed=$folder/node_modules/.installed-lock.json
  if cmp --silent "$folder/package-lock.json" "$installed"; then return; fi
  say "installing the npm packages of tests/clients"
  npm ci --prefix "$folder" --include=dev --omit=optional --no-audit --no-fund --loglevel=error \
    </dev/null >&2 || fail "could not install the npm packages"
  cp "$folder/package-lock.json" "$installed"
}
