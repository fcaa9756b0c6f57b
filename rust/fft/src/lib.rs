//! Fourier transforms of contiguous lines, in memory that the caller provides.
//!
//! It is a crate of its own, with nothing generic in its interface, so that `rustfft` is instantiated
//! once and is not compiled again with every change to a kernel.
//!
//! ```
//! use bytemuck::{cast_slice, cast_slice_mut};
//! use tenure_fft::Transform;
//! use tenure_ir::{DType, Fourier};
//!
//! let transform = Transform { kind: Fourier::FromReal, len: 2, part: DType::Float64 };
//! let (mut spectrum, mut scratch) = ([0f64; 4], vec![0f64; transform.scratch() / 8]);
//! let signal = cast_slice(&[3f64, 1.0]);
//! transform.plan().run(Some(signal), cast_slice_mut(&mut spectrum), cast_slice_mut(&mut scratch));
//! assert_eq!(spectrum, [4.0, 0.0, 2.0, 0.0]);
//! ```
#![forbid(unsafe_code)]

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftNum, FftPlanner};
use tenure_ir::{DType, Fourier};

/// A transform of one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transform {
    /// Which it is.
    pub kind: Fourier,
    /// The length of the signal, which is positive.
    pub len: usize,
    /// `float32` or `float64`.
    pub part: DType,
}

/// The tables of a [`Transform`].
pub trait Plan: Send + Sync {
    /// Fills `lines` with the transforms of as many lines of `input`. With none, a complex transform
    /// works in place.
    fn run(&self, input: Option<&[u8]>, lines: &mut [u8], scratch: &mut [u8]);
}

impl Transform {
    /// The bytes that [`Plan::run`] works in.
    pub fn scratch(self) -> usize {
        self.bytes(if self.is_smooth() { 3 } else { 8 })
    }

    /// No fewer than the bytes that its plan holds.
    pub fn plan_bytes(self) -> usize {
        self.bytes(if self.is_smooth() { 3 } else { 12 })
    }

    /// Makes the tables, on the heap.
    pub fn plan(self) -> Box<dyn Plan> {
        match self.part {
            DType::Float32 => Box::new(Algorithm::<f32>::new(self)),
            _ => Box::new(Algorithm::<f64>::new(self)),
        }
    }

    /// Whether its length has only the factors for which `rustfft` has butterflies on every
    /// processor. Any other length becomes a convolution, which is up to four times as long.
    pub fn is_smooth(self) -> bool {
        let without = |mut len: usize, factor: usize| {
            while len.is_multiple_of(factor) {
                len /= factor;
            }
            len
        };
        [2, 3, 5, 7, 11].into_iter().fold(self.len, without) == 1
    }

    fn bytes(self, lines: usize) -> usize {
        (self.len + 32).saturating_mul(lines * 2 * self.part.size())
    }
}

enum Algorithm<T> {
    Complex(Arc<dyn Fft<T>>),
    FromReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

impl<T: FftNum + Pod> Algorithm<T> {
    /// A planner keeps all that it has made, so each plan has its own.
    fn new(Transform { kind, len, .. }: Transform) -> Self {
        match kind {
            Fourier::Forward => Self::Complex(FftPlanner::new().plan_fft_forward(len)),
            Fourier::Inverse => Self::Complex(FftPlanner::new().plan_fft_inverse(len)),
            Fourier::FromReal => Self::FromReal(RealFftPlanner::new().plan_fft_forward(len)),
            Fourier::ToReal => Self::ToReal(RealFftPlanner::new().plan_fft_inverse(len)),
        }
    }
}

impl<T: FftNum + Pod> Plan for Algorithm<T> {
    fn run(&self, input: Option<&[u8]>, lines: &mut [u8], scratch: &mut [u8]) {
        let scratch = cast_slice_mut::<_, Complex<T>>(scratch);
        match (self, input) {
            (Self::Complex(fft), None) => fft.process_with_scratch(cast_slice_mut(lines), scratch),
            (Self::Complex(fft), Some(input)) => {
                fft.process_immutable_with_scratch(
                    cast_slice(input),
                    cast_slice_mut(lines),
                    scratch,
                );
            }
            // Both of these overwrite their input, and so get a copy.
            (Self::FromReal(fft), Some(input)) => {
                let (copy, scratch) = scratch.split_at_mut(fft.complex_len());
                let copy = &mut cast_slice_mut::<_, T>(copy)[..fft.len()];
                let spectra = cast_slice_mut(lines).chunks_exact_mut(fft.complex_len());
                for (signal, spectrum) in cast_slice(input).chunks_exact(fft.len()).zip(spectra) {
                    copy.copy_from_slice(signal);
                    fft.process_with_scratch(copy, spectrum, scratch).expect("the lengths fit");
                }
            }
            (Self::ToReal(fft), Some(input)) => {
                let (copy, scratch) = scratch.split_at_mut(fft.complex_len());
                let signals = cast_slice_mut(lines).chunks_exact_mut(fft.len());
                for (spectrum, signal) in cast_slice(input).chunks_exact(copy.len()).zip(signals) {
                    copy.copy_from_slice(spectrum);
                    copy[0].im = T::zero();
                    if fft.len().is_multiple_of(2) {
                        copy[fft.len() / 2].im = T::zero();
                    }
                    fft.process_with_scratch(copy, signal, scratch).expect("the lengths fit");
                }
            }
            (_, None) => unreachable!("a real transform has an input"),
        }
    }
}
