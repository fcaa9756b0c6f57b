//! Fourier transforms of arrays. `tenure-fft` transforms one line, and these share out the lines.

mod columns;
mod halved;
mod long;
pub(crate) mod tables;
pub(crate) mod transform;
