//! Fused [programs](tenure_ir::Program): many elementwise steps in one pass over memory.

mod compile;
mod link;
#[cfg(target_arch = "x86_64")]
mod native;
pub(crate) mod pipeline;
mod series;
#[cfg(target_arch = "x86_64")]
mod whole;
