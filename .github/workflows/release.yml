# Builds the library for each platform, tests it there, and packs them all into one set of artifacts.
# The result is a Maven repository, kept with the run.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # One machine builds both, against glibc 2.28.
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add aarch64-unknown-linux-gnu
      - run: tests/linux/run --build-only
      - uses: actions/upload-artifact@v4
        with:
          name: native-linux
          path: build/native/linux
          if-no-files-found: error

  others:
    strategy:
      matrix:
        include:
          - { platform: macos-aarch64, runner: macos-15, target: aarch64-apple-darwin, prefix: lib, suffix: dylib }
          - { platform: macos-x86_64, runner: macos-15, target: x86_64-apple-darwin, prefix: lib, suffix: dylib }
          # The C runtime is linked in, so that users need no redistributable.
          - platform: windows-x86_64
            runner: windows-2025
            target: x86_64-pc-windows-msvc
            suffix: dll
            rustflags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: |
          rustup target add ${{ matrix.target }}
          cargo build --release --locked --workspace --target ${{ matrix.target }}
          mkdir -p native/${{ matrix.platform }}
          cp target/${{ matrix.target }}/release/${{ matrix.prefix }}tenure{,_text}.${{ matrix.suffix }} native/${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.platform }}
          path: native
          if-no-files-found: error

  test:
    needs: [linux, others]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, merge-multiple: true, path: build/native/all }
      - run: ./dev -PnativeDir=build/native/all --continue :tenure:test :examples:test :tenure-arrow:test :tenure-text:test

  publish:
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - if: github.ref_type == 'tag'
        name: The tag names the version
        run: grep -Fx "version=${GITHUB_REF_NAME#v}" gradle.properties
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { pattern: native-*, merge-multiple: true, path: build/native/all }
      - run: ./dev publish repository -PnativeDir=build/native/all -PprojectUrl="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: maven-repository
          path: repository
