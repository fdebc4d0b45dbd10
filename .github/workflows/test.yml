# Runs the tests on Linux, macOS and Windows.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95.0 --profile minimal --target wasm32-wasip2 --component rustfmt,clippy && rustup default 1.95.0

      - if: runner.os == 'Linux'
        run: .ci/run

      # The other end-to-end files need Unix signals, a pseudo-terminal or Linux's /proc. Each runner comes with Chrome.
      - if: runner.os != 'Linux'
        run: |
          npm ci --prefix tests --ignore-scripts
          cargo clippy -p tabcouncil --locked --all-targets -- -D warnings
          cargo build -p tabcouncil --locked
          cargo test -p tabcouncil --locked
          node --test --test-concurrency=2 tests/e2e/{systems,host-trouble,crash,plans,providers}.test.js
