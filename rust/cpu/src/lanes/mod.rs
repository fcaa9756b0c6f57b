//! Explicit vectors, for kernels whose shuffles and dot products the compiler would not find.
//!
//! A kernel is a job that is generic over [`FloatLanes`] or [`ByteLanes`]. A value of such a type shows that the processor
//! has its instructions. All that a job calls must be `#[inline(always)]`, to be built for them.

#[cfg(target_arch = "aarch64")]
mod neon;
mod plain;
mod traits;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use plain::Plain;
pub(crate) use traits::{ByteJob, ByteLanes, FloatJob, FloatLanes, Rows, Widened};

/// Runs `job` on the widest vectors of floats.
pub(crate) fn with_floats(job: impl FloatJob) {
    #[cfg(target_arch = "aarch64")]
    job.run(neon::Neon::BASELINE);
    #[cfg(target_arch = "x86_64")]
    if let Some(job) = x86::with_floats(job) {
        job.run(Plain::<4>);
    }
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    job.run(Plain::<4>);
}

/// Runs `job` on the widest vectors that have dot products of bytes.
pub(crate) fn with_bytes(job: impl ByteJob) {
    #[cfg(target_arch = "aarch64")]
    let Some(job) = neon::with_bytes(job) else { return };
    #[cfg(target_arch = "x86_64")]
    let Some(job) = x86::with_bytes(job) else { return };
    job.run(Plain::<1>);
}
