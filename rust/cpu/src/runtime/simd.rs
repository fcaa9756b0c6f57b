//! Run-time choice of instruction set.
//!
//! A kernel is written once, as branch-free scalar Rust. `vectorize` has the compiler build it for
//! each instruction set, and runs the best one that the processor has.

use lazy_static::lazy_static;

/// An instruction set for which the kernels are built.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Level {
    /// What every processor of the architecture has: SSE2 on x86-64, NEON on AArch64.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

lazy_static! {
    static ref LEVEL: Level = detect(&std::env::var("TENURE_SIMD").unwrap_or_default());
}

/// The best level that the processor has, and that `cap` allows.
fn detect(cap: &str) -> Level {
    if !["", "portable", "avx2", "avx512"].contains(&cap) {
        log::warn!("ignoring TENURE_SIMD={cap}: expected portable, avx2 or avx512");
    }
    #[cfg(target_arch = "x86_64")]
    if cap != "portable"
        && is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
    {
        let avx512 = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        return if avx512 && cap != "avx2" { Level::Avx512 } else { Level::Avx2 };
    }
    Level::Baseline
}

/// The instruction set in use.
#[inline]
pub(crate) fn level() -> Level {
    *LEVEL
}

/// The name of the instruction set in use. The variable `TENURE_SIMD` can lower it.
pub fn name() -> &'static str {
    match *LEVEL {
        Level::Baseline if cfg!(target_arch = "aarch64") => "neon",
        Level::Baseline => "portable",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => "avx2",
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => "avx512",
    }
}

/// Whether the instruction set in use includes AVX2.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_avx2() -> bool {
    *LEVEL >= Level::Avx2
}

/// Whether the instruction set has a fused multiply-add. It is a constant in each build of a
/// kernel; without the instruction, fusing would be a slow library call.
#[derive(Clone, Copy)]
pub(crate) struct Fused(pub(crate) bool);

/// Runs `kernel`, which must be an `#[inline(always)]` closure, built for this processor.
#[inline(always)]
pub(crate) fn vectorize<R>(kernel: impl FnOnce(Fused) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn avx2<R>(kernel: impl FnOnce(Fused) -> R) -> R {
        kernel(Fused(true))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
    fn avx512<R>(kernel: impl FnOnce(Fused) -> R) -> R {
        kernel(Fused(true))
    }

    match *LEVEL {
        Level::Baseline => kernel(Fused(cfg!(target_arch = "aarch64"))),
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `detect` found these features.
        Level::Avx2 => unsafe { avx2(kernel) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `detect` found these features.
        Level::Avx512 => unsafe { avx512(kernel) },
    }
}
