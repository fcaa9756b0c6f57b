# shellcheck shell=bash
# shellcheck disable=SC2154 # root and tools come from .ci/tools.sh, which is sourced first.
# Builds the native libraries for any platform, from Linux, and installs what that takes.

glibc=2.28
macos=11.0
# shellcheck disable=SC2034 # It is for the scripts that source this.
platforms=(linux-x86_64 linux-aarch64 linux-musl-x86_64 linux-musl-aarch64 macos-x86_64 macos-aarch64 windows-x86_64)

target_of() {
  case $1 in
    linux-x86_64 | linux-aarch64) echo "${1##*-}-unknown-linux-gnu" ;;
    linux-musl-x86_64 | linux-musl-aarch64) echo "${1##*-}-unknown-linux-musl" ;;
    macos-x86_64 | macos-aarch64) echo "${1##*-}-apple-darwin" ;;
    windows-x86_64) echo x86_64-pc-windows-gnu ;;
    *) fail "the platforms are ${platforms[*]}, not $1" ;;
  esac
}

# Platforms do not share a folder, since the macros of one would be compiled again for the next, and then all that uses them.
target_dir_of() { echo "$root/target/cross/$1"; }

built_for() { echo "$(target_dir_of "$1")/$(target_of "$1")/release"; }

# Usage: library_of PLATFORM NAME
library_of() {
  case $1 in
    linux-*) echo "lib$2.so" ;;
    macos-*) echo "lib$2.dylib" ;;
    windows-*) echo "$2.dll" ;;
  esac
}

has_standard_library() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

provide_rust_for() {
  local rust
  ! has_standard_library "$1" || return 0
  echo "Taking Rust from conda-forge. To use your own, run: rustup target add $1"
  rust=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
  install "rust=$rust" {rust-src,rust-std-aarch64-unknown-linux-gnu,rust-std-{aarch64,x86_64}-apple-darwin}="$rust"
  PATH=$tools/rust-$rust/bin:$PATH
}

provide_zig() {
  install_python zig-venv release/requirements.txt
  PATH=$tools/zig-venv/bin:$PATH
}

# With the default processor, glibc copies memory with SVE, which QEMU is slow at.
qemu=(qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu)
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=${qemu[*]}

provide_qemu() {
  provide_debian /usr/bin/qemu-aarch64 qemu-user
  provide_debian /usr/aarch64-linux-gnu/lib/libc.so.6 libc6-arm64-cross
}

# Usage: cargo_for PLATFORM build|test [OPTION...]. It is a subshell, so that its compiler does not stay on the PATH.
cargo_for() (
  target=$(target_of "$1")
  options=(--release --locked --target-dir "$(target_dir_of "$1")")
  provide_rust_for "$target"
  if ! has_standard_library "$target"; then
    # conda-forge has none for musl or MinGW, so it is compiled from its source.
    export RUSTC_BOOTSTRAP=1
    options+=("-Zbuild-std=std,panic_unwind")
  fi
  # The linkers for Windows and macOS keep all unused code, with which their jars would pass 8 MB.
  [[ $1 == linux-* ]] || options+=(--config profile.release.lto=true)
  case $1 in
    windows-*)
      provide_debian /usr/bin/x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
      cargo "$2" "${options[@]}" --target "$target" "${@:3}"
      exit
      ;;
    # The JVM has loaded musl already.
    linux-musl-*) export RUSTFLAGS="-C target-feature=-crt-static" ;;
    linux-*) target+=.$glibc ;;
    macos-*) export MACOSX_DEPLOYMENT_TARGET=$macos ;;
  esac
  provide_zig
  cargo-zigbuild "${2/build/zigbuild}" "${options[@]}" --target "$target" "${@:3}"
)

# Only linking ties a library to a glibc, so the crates that this machine's build compiled will do.
relink_own_libraries() (
  provide_zig
  linker=$tools/zig-venv/bin/link-glibc-$glibc
  # The build script has asked this machine's linker whether it merges equal code, and Zig's does not.
  cat >"$linker" <<END
#!/usr/bin/env bash
exec cargo-zigbuild zig cc -- -target x86_64-linux-gnu.$glibc "\${@/#-Wl,--icf=all/-Wl,--gc-sections}"
END
  chmod +x "$linker"
  for package in tenure-jni tenure-text; do
    cargo rustc --release --locked --package $package -- -C linker="$linker"
  done
)

check_glibc() {
  local needed newest unversioned
  needed=$(readelf --dyn-syms --wide "$1" | awk '$7 == "UND" && $5 != "WEAK" && $8 != "" { print $8 }')
  # The linker lets a library ask for a function that this glibc lacks, and gives it no version.
  unversioned=$(grep -v '@GLIBC_[0-9]' <<<"$needed" || true)
  [[ -z $unversioned ]] || fail "$1 needs symbols from outside glibc $glibc: $unversioned"
  newest=$(readelf --version-info "$1" | grep -o 'GLIBC_[0-9.]*' | sort --version-sort | tail -n 1)
  printf '%s\n' "$newest" "GLIBC_$glibc" | sort --version-sort --check=quiet || fail "$1 needs $newest"
}

# Removes the local symbols and the path where it was built. LLVM renews the signature.
tidy_dylib() {
  provide_debian /usr/bin/llvm-strip llvm
  llvm-strip --discard-all "$1"
  "$(dirname "$(realpath /usr/bin/llvm-strip)")/llvm-install-name-tool" -id "@rpath/${1##*/}" "$1"
}

# Usage: build_libraries FOLDER PLATFORM [OPTION...]. They go to FOLDER/PLATFORM.
build_libraries() {
  local built name file
  built=$(built_for "$2")
  step "Building for $2"
  if [[ $2 == linux-x86_64 && $(rustc --print host-tuple) == x86_64-unknown-linux-gnu ]]; then
    relink_own_libraries
    built=${CARGO_TARGET_DIR:-$root/target}/release
  else
    cargo_for "$2" build "${@:3}" --package tenure-jni --package tenure-text
  fi
  mkdir -p "$1/$2"
  for name in tenure tenure_text; do
    file=$1/$2/$(library_of "$2" $name)
    cp --remove-destination "$built/${file##*/}" "$file"
    [[ $(target_of "$2") != *-linux-gnu ]] || check_glibc "$file"
    [[ $2 != macos-* ]] || tidy_dylib "$file"
    wc -c "$file"
  done
}
