#!/usr/bin/env bash
# Puts karmap on the job's PATH: the released binary when the action is used at a release's tag, or else a build.
set -euo pipefail

root="$RUNNER_TEMP/karmap"
mkdir -p "$root/bin"
# Cargo reads settings from the current folder, which a pull request must not control.
cd "$root"

archive="karmap-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
release="$GITHUB_SERVER_URL/$KARMAP_REPOSITORY/releases/download/$KARMAP_REF"

download() {
  curl --fail --silent --show-error --location --retry 2 --output "$1" "$release/$1"
}

# macOS has only the second.
checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

if [[ $KARMAP_REF == v[0-9]* ]] && download "$archive"; then
  if ! download SHA256SUMS || ! grep -qxF "$(checksum "$archive")  $archive" SHA256SUMS; then
    echo "::error title=karmap::$archive does not match the release's SHA256SUMS."
    exit 1
  fi
  tar -xzf "$archive" -C bin
else
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
