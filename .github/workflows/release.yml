name: Release

on:
  push:
    tags: ["v*"]
  # A run by hand builds and tries every platform, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - name: Build the command
        run: cargo install --locked --path command --target "$TARGET" --root dist
        env:
          RUSTFLAGS: ${{ runner.os != 'macOS' && '-Ctarget-feature=+crt-static' || '' }}
      - name: Check that the tag is this version
        if: github.ref_type == 'tag'
        run: test "$(dist/bin/wholeapi --version)" = "wholeapi ${GITHUB_REF_NAME#v}"
      - name: Play the demo, and build and run a server
        run: |
          dist/bin/wholeapi demo
          dist/bin/wholeapi build openapi.json -o dist/server
          dist/server search list locations | grep locations_list
      - name: Pack
        run: |
          cp README.md LICENSE-APACHE LICENSE-MIT dist/bin
          mv dist/bin "wholeapi-$TARGET"
          tar czf "wholeapi-$TARGET.tar.gz" "wholeapi-$TARGET"
      - name: Build the wheel
        working-directory: command
        run: pipx run maturin==1.16.0 build --release --locked --out ..
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            *.tar.gz
            *.whl

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz ./*.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
