//! The innermost loop of a layer: a few pixels by one panel of filters, summed in registers.

use std::hint::select_unpredictable;

use tenure_memory::prefetch;

use crate::gemm::vector::{Dots, Vector, arch, inlined};
use crate::runtime::simd::{self, Level};

/// The most pixels in a tile.
pub(super) const HEIGHT: usize = 6;

/// A panel has a multiple of so many filters.
pub(super) const UNIT: usize = 16;

/// The most filters in a panel.
pub(super) const WIDTH: usize = 4 * UNIT;

static ZEROS: [f32; WIDTH] = [0.0; WIDTH];

/// What a kernel multiplies. It takes a *step* of four bytes at a time from each pixel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Floats,
    Bytes,
    /// Floats, of which each filter reads its own channel. A run is one step.
    Depthwise,
}

/// So many steps, from so many bytes past a pixel.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub(super) offset: isize,
    pub(super) steps: usize,
}

/// The work of one call.
pub(super) struct Tile<'a> {
    /// Where the inputs of each pixel start. The first `height` count.
    pub(super) pixels: [*const u8; HEIGHT],
    pub(super) height: usize,
    /// In a depthwise layer, a bit for each run that lies outside a pixel's image, and so counts as zeros.
    pub(super) outside: [u32; HEIGHT],
    pub(super) runs: &'a [Run],
    /// It has a row of `width` words for each step.
    pub(super) panel: *const u8,
    pub(super) width: usize,
    /// The bytes from one of those rows to the next.
    pub(super) stride: usize,
    /// It has such a row for each pixel.
    pub(super) sums: *mut u32,
    /// Whether the sums go on from what is there.
    pub(super) continues: bool,
    pub(super) ahead: Ahead,
    /// If it is there, the sums become results at once.
    pub(super) ending: Option<Ending>,
}

/// With every four steps, two lines are fetched into the cache.
#[derive(Clone, Copy)]
pub(super) struct Ahead {
    pub(super) first: *const u8,
    /// The bytes to the second, and to the next first.
    pub(super) gap: usize,
    pub(super) advance: usize,
}

/// The steps of a layer whose sums and results are floats, and where the tile's first ones lie.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub(super) scales: Option<*const f32>,
    pub(super) biases: Option<*const f32>,
    pub(super) residual: Option<*const f32>,
    pub(super) bounds: [f32; 2],
    pub(super) out: *mut f32,
    /// The elements from one pixel's results to the next.
    pub(super) breadth: usize,
}

/// A register of sums. Only those of floats have an [`Ending`].
trait Sums: Vector {
    #[inline(always)]
    unsafe fn end<const VECTORS: usize, const ROWS: usize>(_: [[Self; VECTORS]; ROWS], _: &Ending) {
    }
}

impl<R> Sums for Dots<R> where Self: Vector {}

/// Each comes with what keeps its first argument within the other two, and leaves NaN.
macro_rules! float_sums {
    ($($type:ty: $within:expr;)+) => {$(
        impl Sums for $type {
            #[inline(always)]
            #[allow(clippy::redundant_closure_call, reason = "the macro is given a closure")]
            unsafe fn end<const VECTORS: usize, const ROWS: usize>(mut sums: [[Self; VECTORS]; ROWS], ending: &Ending) {
                // SAFETY: the caller vouches for the ending, and has the instructions.
                unsafe {
                    if let Some(all) = ending.scales {
                        join(&mut sums, all, 0, #[inline(always)] |sum: Self, scale| sum.times_plus(scale, Self::splat(-0.0)));
                    }
                    if let Some(all) = ending.biases {
                        join(&mut sums, all, 0, #[inline(always)] |sum: Self, bias| sum.plus(bias));
                    }
                    if let Some(all) = ending.residual {
                        join(&mut sums, all, ending.breadth, #[inline(always)] |sum: Self, other| sum.plus(other));
                    }
                    let (low, high) = (Self::splat(ending.bounds[0]), Self::splat(ending.bounds[1]));
                    for (n, row) in sums.iter().enumerate() {
                        for (i, &sum) in row.iter().enumerate() {
                            ending.out.add(n * ending.breadth).cast::<Self>().add(i).write_unaligned($within(sum, low, high));
                        }
                    }
                }
            }
        }
    )+};
}

#[cfg(target_arch = "x86_64")]
float_sums! {
    arch::__m512: |x, low, high| arch::_mm512_min_ps(high, arch::_mm512_max_ps(low, x));
    arch::__m256: |x, low, high| arch::_mm256_min_ps(high, arch::_mm256_max_ps(low, x));
    [f32; 4]: |x: [f32; 4], [low, ..]: [f32; 4], [high, ..]: [f32; 4]| x.map(|x| within(x, low, high));
}

#[cfg(target_arch = "aarch64")]
float_sums! {
    arch::float32x4_t: |x, low, high| {
        let raised = arch::vbslq_f32(arch::vcgtq_f32(low, x), low, x);
        arch::vbslq_f32(arch::vcltq_f32(high, raised), high, raised)
    };
}

/// NaN stays.
#[inline(always)]
pub(super) fn within(value: f32, low: f32, high: f32) -> f32 {
    let value = if low > value { low } else { value };
    if high < value { high } else { value }
}

/// Joins each sum with its element of some rows, which are `stride` elements apart.
#[inline(always)]
unsafe fn join<V: Vector, const VECTORS: usize, const ROWS: usize>(
    sums: &mut [[V; VECTORS]; ROWS],
    rows: *const f32,
    stride: usize,
    with: impl Fn(V, V) -> V,
) {
    for (n, row) in sums.iter_mut().enumerate() {
        for (i, sum) in row.iter_mut().enumerate() {
            // SAFETY: the caller vouches for the rows.
            *sum = with(*sum, unsafe { rows.add(n * stride).cast::<V>().add(i).read_unaligned() });
        }
    }
}

/// The kernel of one kind for this processor.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    /// The most pixels and filters that it takes.
    pub(super) height: usize,
    pub(super) width: usize,
    /// Whether it takes bytes of input to be signed.
    pub(super) is_signed: bool,
    /// # Safety
    ///
    /// All that the tile describes must be valid, and its sums not in other use.
    pub(super) run: unsafe fn(&Tile),
}

macro_rules! kernel {
    ($($feature:literal)?: $vector:ty, $height:literal by $($vectors:literal)|+, $is_depthwise:literal) => {{
        $(#[target_feature(enable = $feature)])?
        unsafe fn run(tile: &Tile) {
            match tile.width / <$vector>::LANES {
                // SAFETY: the caller vouches for the tile, and `Kernel::of` for the instructions.
                $($vectors => unsafe { any_height::<$vector, $vectors, $height, $is_depthwise>(tile) },)+
                _ => unreachable!("no panel has this width"),
            }
        }
        let vectors = *[$($vectors),+].last().expect("there is one");
        Kernel { height: $height, width: vectors * <$vector>::LANES, is_signed: false, run }
    }};
}

impl Kernel {
    #[cfg(target_arch = "x86_64")]
    pub(super) fn of(kind: Kind) -> Self {
        use Level::{Avx2, Avx512, Baseline};
        match (kind, simd::level()) {
            (Kind::Floats, Avx512) => kernel!("avx512f": arch::__m512, 6 by 1 | 2 | 3 | 4, false),
            (Kind::Floats, Avx2) => kernel!("avx2,fma": arch::__m256, 6 by 2, false),
            (Kind::Floats, Baseline) => kernel!(: [f32; 4], 2 by 4, false),
            (Kind::Depthwise, Avx512) => kernel!("avx512f": arch::__m512, 6 by 1 | 2 | 3 | 4, true),
            (Kind::Depthwise, Avx2) => kernel!("avx2,fma": arch::__m256, 6 by 2, true),
            (Kind::Depthwise, Baseline) => kernel!(: [f32; 4], 2 by 4, true),
            (Kind::Bytes, Avx512) if is_x86_feature_detected!("avx512vnni") => {
                kernel!("avx512f,avx512vnni": Dots<arch::__m512i>, 6 by 1 | 2 | 3 | 4, false)
            }
            (Kind::Bytes, Avx2 | Avx512) => kernel!("avx2": Dots<arch::__m256i>, 4 by 2, false),
            (Kind::Bytes, Baseline) => kernel!(: Dots<[i32; 4]>, 1 by 4, false),
        }
    }

    #[cfg(target_arch = "aarch64")]
    pub(super) fn of(kind: Kind) -> Self {
        match (kind, simd::level()) {
            (Kind::Floats, Level::Baseline) => kernel!(: arch::float32x4_t, 6 by 4, false),
            (Kind::Depthwise, _) => kernel!(: arch::float32x4_t, 6 by 4, true),
            (Kind::Bytes, _) if std::arch::is_aarch64_feature_detected!("dotprod") => {
                Self { is_signed: true, ..kernel!("dotprod": Dots<arch::int32x4_t>, 6 by 4, false) }
            }
            (Kind::Bytes, _) => kernel!(: Dots<[i32; 4]>, 1 by 4, false),
        }
    }
}

#[inline(always)]
unsafe fn any_height<V: Sums, const VECTORS: usize, const MOST: usize, const DEPTHWISE: bool>(
    tile: &Tile,
) {
    // SAFETY: the caller vouches for so many pixels.
    unsafe {
        match tile.height {
            1 if MOST > 1 => sum::<V, VECTORS, 1, DEPTHWISE>(tile),
            2 if MOST > 2 => sum::<V, VECTORS, 2, DEPTHWISE>(tile),
            3 if MOST > 3 => sum::<V, VECTORS, 3, DEPTHWISE>(tile),
            4 if MOST > 4 => sum::<V, VECTORS, 4, DEPTHWISE>(tile),
            5 if MOST > 5 => sum::<V, VECTORS, 5, DEPTHWISE>(tile),
            _ => sum::<V, VECTORS, MOST, DEPTHWISE>(tile),
        }
    }
}

#[inline(always)]
unsafe fn sum<V: Sums, const VECTORS: usize, const ROWS: usize, const DEPTHWISE: bool>(
    tile: &Tile,
) {
    // SAFETY: every access is to what the tile describes, and zeros are valid numbers.
    unsafe {
        let out = tile.sums.cast::<[V; VECTORS]>();
        let mut sums: [[V; VECTORS]; ROWS] = std::mem::zeroed();
        if tile.continues {
            for (n, row) in sums.iter_mut().enumerate() {
                for (i, sum) in row.iter_mut().enumerate() {
                    *sum = out.add(n).cast::<V>().add(i).read_unaligned();
                }
            }
        }
        let (pixels, mut panel) = (tile.pixels, tile.panel.cast::<[V; VECTORS]>());
        let (Ahead { first: mut ahead, gap, advance }, stride) = (tile.ahead, tile.stride);
        let mut step = inlined(
            #[inline(always)]
            |at: isize, tap: u32| {
                let weights = panel.read_unaligned();
                for n in 0..ROWS {
                    let is_outside = DEPTHWISE && tile.outside[n] & tap != 0;
                    let input = select_unpredictable(
                        is_outside,
                        ZEROS.as_ptr().cast(),
                        pixels[n].wrapping_offset(at),
                    );
                    for i in 0..VECTORS {
                        let factor = match DEPTHWISE {
                            true => input.cast::<V>().add(i).read_unaligned(),
                            false => V::splat(input.cast::<V::Element>().read_unaligned()),
                        };
                        sums[n][i] = weights[i].times_plus(factor, sums[n][i]);
                    }
                }
                panel = panel.wrapping_byte_add(stride);
            },
        );
        for (n, &Run { offset, steps }) in (0..).zip(tile.runs) {
            if DEPTHWISE {
                step(offset, 1u32.unbounded_shl(n));
                continue;
            }
            let (mut at, end) = (offset, offset + 4 * steps as isize);
            while ROWS * VECTORS >= 8 && at + 16 <= end {
                prefetch(ahead);
                prefetch(ahead.wrapping_add(gap));
                step(at, 0);
                step(at + 4, 0);
                step(at + 8, 0);
                step(at + 12, 0);
                (at, ahead) = (at + 16, ahead.wrapping_add(advance));
            }
            while at < end {
                step(at, 0);
                at += 4;
            }
        }
        if let Some(ending) = &tile.ending {
            return V::end(sums, ending);
        }
        for (n, row) in sums.iter().enumerate() {
            for (i, &sum) in row.iter().enumerate() {
                out.add(n).cast::<V>().add(i).write_unaligned(sum);
            }
        }
    }
}
