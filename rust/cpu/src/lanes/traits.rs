//! What an instruction set must offer.

use bytemuck::Pod;

use crate::runtime::simd::Fused;

/// A kernel on vectors of floats.
pub(crate) trait FloatJob {
    fn run<L: Lanes>(self, lanes: L);
}

/// A kernel that also unpacks and multiplies bytes.
pub(crate) trait ByteJob {
    fn run<L: ByteLanes>(self, lanes: L);
}

/// Vectors of `f32`.
pub(crate) trait Lanes: Copy {
    type Floats: Pod;
    /// The lanes in a vector, which is at most 16.
    const COUNT: usize = size_of::<Self::Floats>() / 4;
    const FUSED: Fused = Fused(true);
    /// Whether there are 32 registers, and not 16.
    const IS_ROOMY: bool;

    fn float(self, value: f32) -> Self::Floats;
    fn times(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn times_plus(self, a: Self::Floats, b: Self::Floats, addend: Self::Floats) -> Self::Floats;

    /// The sum of each of the first [`Self::COUNT`] vectors.
    fn sum_each(self, vectors: &[Self::Floats; 16]) -> Self::Floats;
}

/// Vectors of 32-bit words, each of which may be taken as four bytes.
pub(crate) trait ByteLanes: Lanes {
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
    ($(fn $name:ident($($param:ident: $type:ty),*) -> $result:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name(self, $($param: $type),*) -> $result {
            // SAFETY: `self` shows that the processor has these instructions.
            unsafe { $body }
        }
    )+};
}

pub(super) use intrinsics;
