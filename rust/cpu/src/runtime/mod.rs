//! What every kernel runs on: threads, tasks, scratch, and the state of the processor.

pub(crate) mod float_mode;
pub(crate) mod mode;
pub mod simd;
pub(crate) mod tasks;
pub mod threads;
