//! Chooses how the library is linked.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

fn main() {
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // It stays mapped when its class loader is collected, as `src/unload.rs` explains.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
        // Many kernels have the same code for several dtypes. GNU's linker cannot merge them.
        let merge = "-Wl,--icf=all";
        if linker_takes(merge).unwrap_or(false) {
            println!("cargo::rustc-cdylib-link-arg={merge}");
        }
    }
    // The path starts from the package, which may also be `tenure-text`.
    println!("cargo::rerun-if-changed=../jni/build.rs");
}

/// Whether an empty library links with this `argument`.
fn linker_takes(argument: &str) -> Option<bool> {
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.args(["-", "--crate-type=cdylib", "--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).arg("-o");
    rustc.arg(Path::new(&env::var_os("OUT_DIR")?).join("probe"));
    Some(rustc.stdin(Stdio::null()).output().ok()?.status.success())
}
