name: Wheels
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      matrix:
        goal: [dist, dist-windows, dist-macos]
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && make ${{ matrix.goal }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.goal }}
          path: dist/
