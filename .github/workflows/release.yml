# Pushing a tag such as v0.2.0 builds the binaries and publishes them as a release.
# Started by hand, it only builds. It passes actionlint, but has never run.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: git-discuss${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          cargo +stable build --profile dist --locked --target "$TARGET"
          cp "target/$TARGET/dist/$PROGRAM" .
      - name: Check that it runs, and is the tag's version
        run: |
          version=$("./$PROGRAM" --version)
          echo "$version"
          [[ $GITHUB_REF_TYPE != tag || $version == "git-discuss ${GITHUB_REF_NAME#v}" ]] || exit 1
      - name: Pack
        run: tar -czf "git-discuss-$TARGET.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: git-discuss-${{ matrix.target }}.tar.gz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # the release
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish, with checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          sha256sum git-discuss-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" \
            git-discuss-*.tar.gz SHA256SUMS
