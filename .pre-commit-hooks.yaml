- id: karmap-check
  name: karmap check
  description: Fails when a commit makes Karmada's code, manifests and docs disagree.
  entry: karmap check --staged
  language: rust
  pass_filenames: false
  # pre-commit matches `files` only against those that still exist, so a commit that only deletes would pass unchecked.
  always_run: true
