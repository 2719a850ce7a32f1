#!/bin/sh
# Runs the installed Maven if it is 3.8.7 or newer, and else the one pinned in
# .mvn/launcher.properties, which is fetched once and checked.
#
#   EDA_MAVEN_ARCHIVE  a mirror of Apache's release archive: the URL of the folder that holds maven-3/
#   EDA_MAVEN_CACHE    where the fetched Maven is kept; ~/.cache/eda by default
set -eu

fail() {
  echo "mvnw: $1" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

pinned() {
  sed -n "s/^$1=//p" "$(dirname "$0")/.mvn/launcher.properties"
}

installed_is_new_enough() {
  # Some builds print colour codes before the name, even in batch mode.
  # shellcheck disable=SC2046
  set -- $(mvn --batch-mode --version 2>/dev/null </dev/null |
    sed -n 's/.*Apache Maven \([0-9][0-9]*\)\.\([0-9][0-9]*\)\.\([0-9][0-9]*\).*/\1 \2 \3/p')
  [ $# -eq 3 ] && [ $(($1 * 1000000 + $2 * 1000 + $3)) -ge 3008007 ]
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    fail "Install Maven 3.8.7 or newer, or curl or wget to fetch it."
  fi
}

sha512() {
  if has sha512sum; then
    sha512sum
  elif has shasum; then
    shasum -a 512
  else
    fail "Install Maven 3.8.7 or newer, or sha512sum or shasum to check the download."
  fi
}

if installed_is_new_enough; then
  exec mvn "$@"
fi

version=$(pinned version)
name=apache-maven-$version
cache=${EDA_MAVEN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/eda}

if [ ! -d "$cache/$name" ]; then
  archive=${EDA_MAVEN_ARCHIVE:-$(pinned archive)}
  url=${archive%/}/maven-3/$version/binaries/$name-bin.tar.gz
  echo "mvnw: Found no working Maven 3.8.7 or newer. Fetching $url" >&2

  # Unpacked beside its final place and then renamed, so that the cache never holds half a Maven.
  mkdir -p "$cache"
  work=$(mktemp -d "$cache/fetch.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  download "$url" "$work/maven.tar.gz" ||
    fail "Could not fetch Maven. Install it, or set EDA_MAVEN_ARCHIVE to a mirror."
  expected=$(pinned sha512_tar)
  actual=$(sha512 <"$work/maven.tar.gz")
  actual=${actual%% *}
  [ "$actual" = "$expected" ] || fail "Refusing the download: its SHA-512 is $actual, not $expected."

  tar -xzf "$work/maven.tar.gz" -C "$work"
  # Another build may have fetched it in the meantime.
  mv "$work/$name" "$cache/" 2>/dev/null || [ -d "$cache/$name" ] || fail "Could not store Maven in $cache."
  rm -rf "$work"
fi

exec "$cache/$name/bin/mvn" "$@"
