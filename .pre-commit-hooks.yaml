- id: karmap-check
  name: karmap check
  description: Fails when a commit makes Karmada's code, manifests and docs disagree.
  entry: karmap check --base HEAD
  language: rust
  pass_filenames: false
  files: \.(go|ya?ml|tpl|sh)$|^docs/command-line-flags/|^\.karmap\.toml$
