# Sourced by the other scripts. All that it prints goes to standard error.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# With this, a build in one checkout serves the next.
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root} CCACHE_NOHASHDIR=1

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

apt_get() {
  local sudo=()
  if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || { echo "Installing packages needs root or sudo." >&2; exit 2; }
    sudo=(sudo)
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2 </dev/null
}

update_package_lists() {
  [ -n "${lists_are_fresh:-}" ] || apt_get update
  lists_are_fresh=yes
}

# Installs those of the Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so these are taken to be installed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing: ${missing[*]}" >&2
  update_package_lists
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# Boost's package has its version in its name, and the unversioned one may be too old.
boost_package() {
  dpkg-query -W -f '${db:Status-Status} ${Package}\n' 'libboost1.*-dev' 2>/dev/null |
    sed -n 's/^installed //p' | newest_boost
}
newest_boost() { { grep -E '^libboost1\.(8[1-9]|9[0-9]|[1-9][0-9]{2})-dev$' || true; } | sort -V | tail -n 1; }

# Debian's own compiler and CMake are too old, so those two are not installed here.
need_build_packages() {
  local tool boost=boost
  for tool in cmake "${CXX:-c++}"; do
    command -v "$tool" >/dev/null || { echo "cinn-ir needs GCC 16 and CMake 4.4, and $tool is not on the PATH." >&2; exit 2; }
  done
  if command -v dpkg-query >/dev/null; then
    boost=$(boost_package || true)
    if [ -z "$boost" ]; then
      update_package_lists
      boost=$(apt-cache pkgnames libboost1. | newest_boost)
      [ -n "$boost" ] || { echo "This system has no package of Boost 1.81 or later." >&2; exit 2; }
    fi
  fi
  need_packages binutils ninja-build ccache "$boost" libgoogle-glog-dev libfmt-dev libxxhash-dev \
    libisl-dev libcli11-dev libdtl-dev libgtest-dev libgmock-dev
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  if [ ! -f "$root/build/$preset/build.ninja" ]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING >&2
  fi
  cmake --build "$root/build/$preset" --parallel "$(nproc)" ${1:+--target "$@"} >&2 </dev/null
}
