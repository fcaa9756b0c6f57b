//! Arrays as plain lists of elements, built and read without any code that is under test, but
//! for copying whole buffers from a device.

use half::{bf16, f16};
use tenure_ir::{DType, Device, Kind, Layout};
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;

/// An array's value: the bits of each element, in row-major order. A complex element has those of
/// its two parts, which are numbered as elements are.
#[derive(Clone, PartialEq)]
pub struct Plain {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub bits: Vec<u64>,
}

impl Plain {
    /// The array whose element with each row-major number is `value` of it, rounded to `dtype`.
    pub fn from_fn(dtype: DType, shape: &[usize], value: impl FnMut(usize) -> f64) -> Self {
        let bits = (0..shape.iter().product::<usize>() * parts(dtype))
            .map(value)
            .map(|x| encode(dtype, x))
            .collect();
        Self { dtype, shape: shape.to_vec(), bits }
    }

    /// Small whole numbers, whose sums are exact in any order: `Seeded` in `samples.py`.
    pub fn seeded(dtype: DType, shape: &[usize], seed: u32) -> Self {
        Self::from_fn(dtype, shape, |i| {
            let digit = (hash(seed, i) >> 60) as f64;
            match dtype.kind() {
                Kind::Bool => digit % 2.0,
                Kind::Unsigned => digit,
                Kind::Signed | Kind::Float | Kind::Complex => digit - 8.0,
            }
        })
    }

    /// Fractions in `[0, 1)`, whose sums round differently in each order.
    pub fn noise(dtype: DType, shape: &[usize], seed: u32) -> Self {
        Self::from_fn(dtype, shape, |i| hash(seed, i) as f64 / 2f64.powi(64))
    }

    /// The value of `array`.
    pub fn of(array: &Array) -> Self {
        if array.dtype().is_complex() {
            let (dtype, shape) = (array.dtype(), array.shape().to_vec());
            return Self { dtype, shape, ..Self::of(&array.pairs()) };
        }
        let (layout, width) = (array.layout(), array.dtype().size());
        if array.device() != Device::Cpu {
            let storage = array.view(Layout::contiguous(&[array.storage().len() / width]).unwrap());
            let host = Context::new(Allocator::Pool(array.storage().pool().head()));
            return Self::of(&host.transfer(&storage, Device::Cpu).unwrap().view(layout.clone()));
        }
        let element = |position: usize| {
            let bytes = &array.storage()[position * width..][..width];
            bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
        };
        let positions = positions(layout.shape(), layout.strides(), layout.offset());
        let bits = positions.into_iter().map(element).collect();
        Self { dtype: array.dtype(), shape: layout.shape().to_vec(), bits }
    }

    /// The element with this row-major number.
    pub fn at(&self, i: usize) -> f64 {
        let (bits, unused) = (self.bits[i], 64 - 8 * self.dtype.to_real().size());
        match self.dtype.to_real() {
            DType::Float16 => f16::from_bits(bits as u16).to_f64(),
            DType::BFloat16 => bf16::from_bits(bits as u16).to_f64(),
            DType::Float32 => f32::from_bits(bits as u32).into(),
            DType::Float64 => f64::from_bits(bits),
            dtype if dtype.kind() == Kind::Signed => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }

    pub fn values(&self) -> Vec<f64> {
        (0..self.bits.len()).map(|i| self.at(i)).collect()
    }

    /// The elements of `shape` that `strides` pick from the row-major ones.
    pub fn picked(&self, shape: &[usize], strides: &[isize]) -> Self {
        let element = |i: usize| &self.bits[i * parts(self.dtype)..][..parts(self.dtype)];
        let bits = positions(shape, strides, 0).into_iter().flat_map(element).copied().collect();
        Self { dtype: self.dtype, shape: shape.to_vec(), bits }
    }

    pub fn permuted(&self, axes: &[usize]) -> Self {
        let strides = row_major(&self.shape);
        let (shape, strides): (Vec<_>, Vec<_>) =
            axes.iter().map(|&axis| (self.shape[axis], strides[axis])).unzip();
        self.picked(&shape, &strides)
    }

    pub fn broadcast_to(&self, shape: &[usize]) -> Self {
        let mut strides = vec![0; shape.len() - self.shape.len()];
        let own = row_major(&self.shape).into_iter().zip(&self.shape);
        strides.extend(own.map(|(stride, &dim)| if dim == 1 { 0 } else { stride }));
        self.picked(shape, &strides)
    }

    /// The same shape, filled with what comes first along `axis`.
    pub fn repeated_along(&self, axis: usize) -> Self {
        let mut strides = row_major(&self.shape);
        strides[axis] = 0;
        self.picked(&self.shape, &strides)
    }

    /// Says where it first differs from `want` by more than `ulps` representable floats.
    ///
    /// Any NaN matches any other. Signs must agree, of zeros too, and infinities are exact.
    pub fn check(&self, want: &Self, ulps: u64) -> Result<(), String> {
        self.check_near(want, ulps, 0.0)
    }

    /// As [`Self::check`], and also allows an error of `near` times the largest finite element.
    pub fn check_near(&self, want: &Self, ulps: u64, near: f64) -> Result<(), String> {
        if (self.dtype, &self.shape) != (want.dtype, &want.shape) {
            let (dtype, shape) = (want.dtype, &want.shape);
            return Err(format!("got {} {:?}, want {dtype} {shape:?}", self.dtype, self.shape));
        }
        let magnitudes = (0..want.bits.len()).map(|i| want.at(i).abs()).filter(|x| x.is_finite());
        let slack = if near > 0.0 { near * magnitudes.fold(0.0, f64::max) } else { -1.0 };
        let close = |i: usize| match (self.at(i), want.at(i)) {
            _ if !self.dtype.is_inexact() => false,
            (a, b) if (a - b).abs() <= slack => true,
            (a, b) if a.is_finite() && b.is_finite() => self.bits[i].abs_diff(want.bits[i]) <= ulps,
            (a, b) => a.is_nan() && b.is_nan(),
        };
        match (0..self.bits.len()).find(|&i| self.bits[i] != want.bits[i] && !close(i)) {
            Some(i) => Err(format!("element {i} is {}, want {}", self.show(i), want.show(i))),
            None => Ok(()),
        }
    }

    fn show(&self, i: usize) -> String {
        format!("{:?} ({:#x})", self.at(i), self.bits[i])
    }
}

/// How many numbers make an element.
pub fn parts(dtype: DType) -> usize {
    1 + usize::from(dtype.is_complex())
}

/// The bits of `value` in a float dtype, or of a whole `value` in any other.
pub fn encode(dtype: DType, value: f64) -> u64 {
    match dtype.to_real() {
        DType::Bool => (value != 0.0).into(),
        DType::Float16 => f16::from_f64(value).to_bits().into(),
        DType::BFloat16 => bf16::from_f64(value).to_bits().into(),
        DType::Float32 => (value as f32).to_bits().into(),
        DType::Float64 => value.to_bits(),
        _ => wrap(dtype, value as i128),
    }
}

/// The bits of `value` in an integer dtype.
pub fn wrap(dtype: DType, value: i128) -> u64 {
    value as u64 & u64::MAX >> (64 - 8 * dtype.size())
}

/// Well-mixed bits, of which the high ones are best.
pub fn hash(seed: u32, i: usize) -> u64 {
    let mixed = ((u64::from(seed) << 32) + i as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

pub fn row_major(shape: &[usize]) -> Vec<isize> {
    (1..=shape.len()).map(|next| shape[next..].iter().product::<usize>() as isize).collect()
}

/// Where each element of a layout lies, in row-major order.
pub fn positions(shape: &[usize], strides: &[isize], offset: usize) -> Vec<usize> {
    shape.iter().zip(strides).fold(vec![offset], |outer, (&dim, &stride)| {
        let along = |at: usize| (0..dim as isize).map(move |i| at.wrapping_add_signed(i * stride));
        outer.into_iter().flat_map(along).collect()
    })
}
