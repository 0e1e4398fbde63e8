name: CI

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

jobs:
  server:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup update stable
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ runner.os }}-${{ hashFiles('Cargo.lock') }}

      - name: Post the API's diff
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          # The first push has nothing to be compared with.
          git cat-file -e "$BASE:./build.rs" || exit 0
          earlier=$(mktemp -d)
          git archive "$BASE" | tar -x -C "$earlier"
          cargo run --example diff -- "$earlier" >> "$GITHUB_STEP_SUMMARY"

      - name: Test
        run: cargo test

      - name: Build the static server
        env:
          RUSTFLAGS: -C target-feature=+crt-static -C relocation-model=static
        run: cargo build --release --target x86_64-unknown-linux-gnu

      - uses: actions/upload-artifact@v4
        with:
          name: @NAME@
          path: target/x86_64-unknown-linux-gnu/release/@NAME@
