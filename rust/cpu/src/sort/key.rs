//! Turning the elements of any dtype into unsigned integers that have the same order.

use std::ops::{BitAnd, BitXor, Not};

use bytemuck::Pod;
use tenure_ir::{DType, Kind, cancel};

use crate::runtime::simd::vectorize;

/// An unsigned integer: the bits of an element, or a key.
pub(super) trait Word:
    Pod
    + Ord
    + Send
    + Sync
    + Into<u128>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitXor<Output = Self>
{
    const ZERO: Self;
    const MAX: Self;

    /// The low bits of `wide`.
    fn truncate(wide: u128) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn shifted_right(self, bits: u32) -> Self;

    /// All ones if the top bit is set, and otherwise zero.
    #[inline(always)]
    fn sign_mask(self) -> Self {
        Self::ZERO.wrapping_sub(self.shifted_right(8 * size_of::<Self>() as u32 - 1))
    }
}

macro_rules! words {
    ($($type:ty),*) => {$(
        impl Word for $type {
            const ZERO: Self = 0;
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn truncate(wide: u128) -> Self { wide as Self }
            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn wrapping_sub(self, other: Self) -> Self { self.wrapping_sub(other) }
            #[inline(always)]
            fn shifted_right(self, bits: u32) -> Self { self >> bits }
        }
    )*};
}

words!(u8, u16, u32, u64, u128);

/// The order of a dtype's elements, whose bits are `T`, with NaN last.
///
/// Dtypes of one width differ only in these constants, so they share their kernels.
#[derive(Clone, Copy)]
pub(super) struct Order<T> {
    /// The bits to invert in every element.
    flip: T,
    /// The bits of a float beside its sign, which count backwards if that is set. Zero otherwise.
    magnitude: T,
    /// The greatest magnitude that is not NaN.
    infinity: T,
    /// The number of NaNs of one sign.
    nans: T,
}

impl<T: Word> Order<T> {
    pub(super) fn new(dtype: DType, descending: bool) -> Self {
        let infinity =
            T::truncate(dtype.float_format().map_or(0, |format| format.infinity_bits()).into());
        let sign = !T::MAX.shifted_right(1);
        let (flip, magnitude) = match dtype.kind() {
            Kind::Bool | Kind::Unsigned => (T::ZERO, T::ZERO),
            Kind::Signed => (sign, T::ZERO),
            Kind::Float | Kind::Complex => (sign, !sign),
        };
        let flip = if descending { !flip } else { flip };
        Self { flip, magnitude, infinity, nans: magnitude.wrapping_sub(infinity) }
    }

    /// A key from which [`Self::element`] gets the bits back. So it tells apart the two zeros, and
    /// the NaNs, although they tie.
    #[inline(always)]
    pub(super) fn key(self, bits: T) -> T {
        // NaNs lie beyond both infinities. The subtraction wraps the low ones round to the top.
        (bits ^ (bits.sign_mask() & self.magnitude) ^ self.flip).wrapping_sub(self.nans)
    }

    #[inline(always)]
    pub(super) fn element(self, key: T) -> T {
        let bits = key.wrapping_add(self.nans) ^ self.flip;
        bits ^ (bits.sign_mask() & self.magnitude)
    }

    /// A key that is equal for elements that tie.
    #[inline(always)]
    pub(super) fn rank(self, bits: T) -> T {
        let is_zero = bits == (bits & !self.magnitude) && self.magnitude != T::ZERO;
        if self.is_nan(bits) { T::MAX } else { self.key(if is_zero { T::ZERO } else { bits }) }
    }

    #[inline(always)]
    pub(super) fn is_nan(self, bits: T) -> bool {
        bits & self.magnitude > self.infinity
    }

    /// The least and the greatest key of the elements that tie with this one.
    #[inline(always)]
    pub(super) fn ties(self, bits: T) -> [T; 2] {
        let (rank, one) = (self.rank(bits), T::truncate(1));
        match self.magnitude != T::ZERO {
            true if self.is_nan(bits) => [self.key(self.infinity).wrapping_add(one), T::MAX],
            true if bits & self.magnitude == T::ZERO => [rank.wrapping_sub(one), rank],
            _ => [rank; 2],
        }
    }

    /// The ranks that elements with different bits share: of zero and of NaN, in a float.
    pub(super) fn shared_ranks(self) -> impl Iterator<Item = T> {
        (self.magnitude != T::ZERO).then(|| [self.rank(T::ZERO), T::MAX]).into_iter().flatten()
    }
}

/// The least of `keys`, which are not none, and how far the greatest lies above it.
pub(super) fn range<K: Word>(keys: &[K]) -> (K, u128) {
    let (least, greatest) = vectorize(
        #[inline(always)]
        |_| {
            let (mut least, mut greatest) = (K::MAX, K::ZERO);
            for run in cancel::chunks(keys) {
                for &key in run {
                    (least, greatest) = (least.min(key), greatest.max(key));
                }
            }
            (least, greatest)
        },
    );
    (least, greatest.wrapping_sub(least).into())
}
