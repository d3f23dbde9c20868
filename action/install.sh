#!/usr/bin/env bash
# Puts karmap on the job's PATH: the released binary when the action is used at a release's tag, or else a build.
set -euo pipefail

root="$RUNNER_TEMP/karmap"
mkdir -p "$root/bin"
# Cargo reads settings from the current folder, which a pull request must not control.
cd "$root"

archive="karmap-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
release="$GITHUB_SERVER_URL/$KARMAP_REPOSITORY/releases/download/$KARMAP_REF"
if [[ $KARMAP_REF == v[0-9]* ]] && curl --fail --silent --show-error --location --retry 2 --output "$archive" "$release/$archive"; then
  tar -xzf "$archive" -C bin
else
  cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
fi
echo "$root/bin" >>"$GITHUB_PATH"
