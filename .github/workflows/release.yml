name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # Go reads the version from the tags.
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          check-latest: true
      - run: .ci/run
      - run: make dist
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md dist/*.tar.gz dist/*.zip dist/SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
