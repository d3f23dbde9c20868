#!/usr/bin/env bash
# Runs `karmap impact` once, for the annotations, the step summary and the files of later steps.
set -euo pipefail

fail() {
  echo "::error title=karmap::$1"
  exit 2
}

commit() {
  git -C "$KARMAP_PATH" rev-parse --quiet --verify "$1" || true
}

# A pull request is checked out as a merge into its base. The event's base.sha can be older than that base.
[[ -n $KARMAP_BASE || -n $(commit HEAD^1) ]] ||
  fail "The base is not known. Check out the default ref with fetch-depth: 2, or set the input base."

# Under pull_request_target the default ref is a branch of the base repository, whose last merge is another change.
if [[ $GITHUB_EVENT_NAME == pull_request* ]]; then
  # The object names its parents even where a shallow clone lacks them.
  merged=$(git -C "$KARMAP_PATH" cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | sed -n 2p)

  if [[ $(commit HEAD) == "$KARMAP_PULL_HEAD" ]]; then
    [[ -n $KARMAP_BASE ]] || fail "The pull request's head is checked out, and not its merge. Set the input base."
  elif [[ $merged != "$KARMAP_PULL_HEAD" && ( -z $KARMAP_BASE || $GITHUB_EVENT_NAME == pull_request_target ) ]]; then
    fail "The checkout is not this pull request. Check out refs/pull/NUMBER/merge with fetch-depth: 2."
  fi
fi

folder=$(mktemp -d "$RUNNER_TEMP/impact.XXXXXX")
echo "folder=$folder" >>"$GITHUB_OUTPUT"

status=0
karmap -C "$KARMAP_PATH" impact --base="${KARMAP_BASE:-HEAD^1}" --format github \
  --output "markdown=$folder/impact.md" --output "json=$folder/impact.json" \
  --output "sarif=$folder/impact.sarif" --output "html=$folder/impact.html" || status=$?
((status <= 1)) || exit "$status"

# The JSON has one key on each line, and no text in it can hold a line break.
has_news=false
grep -q '^  "has_news": true' "$folder/impact.json" && has_news=true
echo "has-news=$has_news" >>"$GITHUB_OUTPUT"

cat "$folder/impact.md" >>"$GITHUB_STEP_SUMMARY"
[[ $KARMAP_FAIL_ON_ERROR == false ]] || exit "$status"
