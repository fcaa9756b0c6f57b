//! What an instruction set must offer.

use bytemuck::Pod;
use half::{bf16, f16};

use crate::runtime::simd::Fused;

/// A kernel on vectors of floats.
pub(crate) trait FloatJob {
    fn run<L: FloatLanes>(self, lanes: L);
}

/// A kernel that also unpacks and multiplies bytes.
pub(crate) trait ByteJob {
    fn run<L: ByteLanes>(self, lanes: L);
}

/// Vectors of `f32`.
pub(crate) trait Lanes: Copy {
    type Floats: Pod;
    const COUNT: usize = size_of::<Self::Floats>() / 4;

    fn float(self, value: f32) -> Self::Floats;
    fn times(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn times_plus(self, a: Self::Floats, b: Self::Floats, addend: Self::Floats) -> Self::Floats;
}

/// Up to 16 of them, which can also be widened and summed.
pub(crate) trait FloatLanes: Lanes {
    const FUSED: Fused = Fused(true);
    /// Whether there are 32 registers, and not 16.
    const IS_ROOMY: bool;

    /// Widens the next [`Lanes::COUNT`] floats, which must be valid.
    unsafe fn load_f16(self, from: *const f16) -> Self::Floats;

    /// Likewise.
    unsafe fn load_bf16(self, from: *const bf16) -> Self::Floats;

    /// The sum of each of the first [`Lanes::COUNT`] vectors.
    fn sum_each(self, vectors: &[Self::Floats; 16]) -> Self::Floats;
}

/// A float that an `f32` holds exactly.
pub(crate) trait Widened: Pod + Sync {
    /// The next vector of them, which must be valid.
    unsafe fn load<L: FloatLanes>(lanes: L, from: *const Self) -> L::Floats;
}

macro_rules! widened {
    ($($type:ty: |$lanes:pat_param, $from:ident| $load:expr;)+) => {$(
        impl Widened for $type {
            #[inline(always)]
            unsafe fn load<L: FloatLanes>($lanes: L, $from: *const Self) -> L::Floats {
                // SAFETY: the caller vouches for them.
                unsafe { $load }
            }
        }
    )+};
}

widened! {
    f32: |_, from| from.cast::<L::Floats>().read_unaligned();
    f16: |lanes, from| lanes.load_f16(from);
    bf16: |lanes, from| lanes.load_bf16(from);
}

/// Vectors of 32-bit words, each of which may be taken as four bytes.
pub(crate) trait ByteLanes: Lanes {
    /// Whether each step of [`dots`](Self::dots) waits long for the one before, so that several inputs
    /// are best taken together.
    const HAS_LATENCY: bool = true;

    type Words: Pod;

    fn word(self, value: u32) -> Self::Words;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn xor(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn left(self, x: Self::Words, bits: u32) -> Self::Words;
    fn right(self, x: Self::Words, bits: u32) -> Self::Words;
    fn right_signed(self, x: Self::Words, bits: u32) -> Self::Words;

    /// Converts signed words.
    fn floats(self, x: Self::Words) -> Self::Floats;

    /// Converts the `float16` in the low half of each word.
    fn halves(self, x: Self::Words) -> Self::Floats;

    /// The four words from `offset` on in each row. A row's words are in its own lane of each vector.
    ///
    /// # Safety
    ///
    /// Those bytes must be valid in [`Lanes::COUNT`] rows.
    unsafe fn columns(self, rows: Rows, offset: usize) -> [Self::Words; 4];

    /// For each of `T` runs of signed bytes, its start plus its products with each lane's `numbers`.
    ///
    /// Those are unsigned bytes of so many `bits`. No signed byte is -128. With 8 bits, a start must
    /// be -128 times the sum of its run, so that the numbers can be made signed instead.
    fn dots<const T: usize>(
        self,
        bits: u32,
        numbers: &[Self::Words],
        runs: [(&[u32], i32); T],
    ) -> [Self::Words; T];
}

/// Where one row of bytes for each lane starts.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub(crate) first: *const u8,
    pub(crate) stride: usize,
}

impl Rows {
    /// The 16 bytes from `offset` on in one `row`.
    ///
    /// # Safety
    ///
    /// They must be valid.
    #[inline(always)]
    pub(super) unsafe fn read<V: Pod>(self, row: usize, offset: usize) -> V {
        const { assert!(size_of::<V>() == 16) };
        // SAFETY: the caller vouches for them.
        unsafe { self.first.add(row * self.stride + offset).cast::<V>().read_unaligned() }
    }
}

/// Defines methods that are each one expression of intrinsics.
macro_rules! intrinsics {
    (unsafe $(fn $name:ident($from:ident: $type:ty) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        unsafe fn $name(self, $from: $type) -> $result {
            // SAFETY: the caller vouches for the memory, and `self` for the instructions.
            unsafe { $body }
        }
    )+};
    ($(fn $name:ident($($param:ident: $type:ty),*) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($param: $type),*) -> $result {
            // SAFETY: `self` shows that the processor has these instructions.
            unsafe { $body }
        }
    )+};
}

pub(super) use intrinsics;
