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
        include:
          - os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            flags: -C target-feature=+crt-static -C relocation-model=static
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            flags: -C target-feature=+crt-static -C relocation-model=static
          - os: macos-15
            target: aarch64-apple-darwin
          - os: macos-15-intel
            target: x86_64-apple-darwin
          - os: windows-2025
            target: x86_64-pc-windows-msvc
            flags: -C target-feature=+crt-static
            extension: .exe
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - name: Build the server
        env:
          RUSTFLAGS: ${{ matrix.flags }}
          TARGET: ${{ matrix.target }}
          EXTENSION: ${{ matrix.extension }}
        run: |
          cargo build --release --target "$TARGET"
          mkdir servers
          cp "target/$TARGET/release/@NAME@$EXTENSION" "servers/@NAME@-$TARGET$EXTENSION"
          servers/@NAME@-"$TARGET$EXTENSION" --version
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: servers

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Test
        run: cargo test
      - name: Install wholeapi
        run: cargo install --locked --path vendor/wholeapi/command
      - uses: actions/download-artifact@v4
        with:
          path: servers
          merge-multiple: true

      - name: Package
        run: |
          package() {
            wholeapi package servers/* --version "$GITHUB_REF_NAME" --author "$GITHUB_REPOSITORY_OWNER" \
              --registry-name "io.github.$GITHUB_REPOSITORY" "$@"
          }
          package --format mcpb -o packages/@NAME@.mcpb --name @NAME@ \
            --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME/@NAME@.mcpb"
          package --format npm -o packages/@NAME@.tgz --name "@${GITHUB_REPOSITORY_OWNER,,}/@NAME@"
          package --format image -o packages/@NAME@.oci.tar --name "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/@NAME@"

      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes servers/* packages/*
