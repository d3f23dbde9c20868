name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The oldest Ubuntu gives the binary that asks least of glibc.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable
      - run: cargo +stable install --locked --path . --root dist
      - name: Try the binary
        run: |
          test "$(dist/bin/karmap --version)" = "karmap ${GITHUB_REF_NAME#v}"
          dist/bin/karmap -C fixtures/flotilla trace controller delivery
      - name: Pack it under the name that action/install.sh asks for
        run: |
          cp LICENSE dist/bin
          tar -czf "karmap-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C dist/bin .
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: karmap-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          sha256sum karmap-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes karmap-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
