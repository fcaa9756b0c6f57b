//! Running this whole binary again on the kernels that a lesser processor would get.

use std::env;
use std::process::Command;

use tenure_cpu::simd;

/// A process chooses its instruction set once, so each takes another process.
#[test]
fn every_test_passes_on_the_lesser_instruction_sets() {
    if let Ok(cap) = env::var("TENURE_SIMD") {
        // This is such a process, or one whose user chose for it.
        let allowed = ["neon", "portable", "avx2", "avx512"];
        let rank = |name: &str| allowed.iter().position(|&level| level == name);
        return assert!(rank(simd::name()) <= rank(&cap), "{} exceeds {cap}", simd::name());
    }
    let lesser = if simd::name() == "avx512" { &["portable", "avx2"][..] } else { &["portable"] };
    for cap in lesser {
        // The gradients' rules are the same on any, and take long to check.
        let mut again = Command::new(env::current_exe().unwrap());
        let run = again.args(["--skip", "gradients::"]).env("TENURE_SIMD", cap).output().unwrap();
        assert!(run.status.success(), "on {cap}:\n{}", String::from_utf8_lossy(&run.stdout));
    }
}
