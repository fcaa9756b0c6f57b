# Builds the libraries for all platforms on Linux, tests them on each, and makes the bundle for Maven Central.
# The secrets GPG_KEY and GPG_PASSPHRASE hold the key that signs it.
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
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - name: Install the toolchains
        run: |
          sudo apt-get update
          sudo apt-get install --yes gcc-mingw-w64-x86-64-win32 llvm
          rustup target add aarch64-unknown-linux-gnu {aarch64,x86_64}-{apple-darwin,unknown-linux-musl} x86_64-pc-windows-gnu
      - run: release/libraries
      - uses: actions/upload-artifact@v7
        with:
          name: libraries
          path: build/native/all
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v6
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v8
        with: { name: libraries, path: build/native/all }
      - run: ./dev -PnativeDir=build/native/all --continue :tenure:test :examples:test :tenure-arrow:test :tenure-text:test

  bundle:
    needs: test
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - if: github.ref_type == 'tag'
        name: The tag names the version
        run: grep -Fx "version=${GITHUB_REF_NAME#v}" gradle.properties
      - uses: actions/setup-java@v6
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v8
        with: { name: libraries, path: build/native/all }
      - run: ./dev publish repository -PnativeDir=build/native/all -PprojectUrl="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Sign and zip
        env:
          GPG_KEY: ${{ secrets.GPG_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          gpg --batch --import <<<"$GPG_KEY"
          release/bundle repository central-bundle.zip
      - uses: actions/upload-artifact@v7
        with:
          name: central-bundle
          path: central-bundle.zip
