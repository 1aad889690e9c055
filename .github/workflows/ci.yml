name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    # .ci/run installs what the tests need from Debian and conda-forge.
    container: debian:bookworm
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git maven openjdk-17-jdk-headless procps
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade tests build the last release.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
