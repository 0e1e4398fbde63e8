name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "26"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install Rust
        run: rustup toolchain install 1.100 --profile minimal --component rustfmt,clippy && rustup default 1.100
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/wholeapi
            ~/.cargo/registry
          key: ${{ runner.os }}-${{ hashFiles('**/Cargo.lock', 'tests/e2e/requirements.txt') }}
          restore-keys: ${{ runner.os }}-
      - run: .ci/run
      - run: .ci/python -m pytest -m slow
