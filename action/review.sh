#!/usr/bin/env bash
# Runs `karmap impact` once, for the annotations, the step summary and the files of later steps.
set -euo pipefail

# A pull request is checked out as a merge into its base. The event's base.sha can be older than that base.
if [[ -z $KARMAP_BASE ]]; then
  parent=1
  [[ $GITHUB_EVENT_NAME == pull_request* ]] && parent=2
  if ! git -C "$KARMAP_PATH" rev-parse --quiet --verify "HEAD^$parent" >/dev/null; then
    echo "::error title=karmap::The base is not known. Check out the default ref with fetch-depth: 2, or set the input base."
    exit 2
  fi
fi

folder=$(mktemp -d "$RUNNER_TEMP/impact.XXXXXX")
echo "folder=$folder" >>"$GITHUB_OUTPUT"

status=0
karmap -C "$KARMAP_PATH" impact --base="${KARMAP_BASE:-HEAD^1}" --format github \
  --output "markdown=$folder/impact.md" --output "json=$folder/impact.json" \
  --output "sarif=$folder/impact.sarif" --output "html=$folder/impact.html" || status=$?
((status <= 1)) || exit "$status"

cat "$folder/impact.md" >>"$GITHUB_STEP_SUMMARY"
[[ $KARMAP_FAIL_ON_ERROR == false ]] || exit "$status"
