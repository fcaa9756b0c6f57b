//! Cheap float steps, each of which reads the one before, run on values that stay in the processor's
//! registers.
//!
//! Alone, such a step takes longer to load and store a tile than to compute it. Here the steps are
//! interpreted once for every eight vectors, and slow ones overlap with the rest and with memory.
//! On x86-64, a series that runs often becomes machine code.

use std::array;

use bytemuck::{Pod, bytes_of, cast, pod_read_unaligned};
use smallvec::SmallVec;

use super::link::{LONGEST_SERIES, Link, Stage};
#[cfg(target_arch = "x86_64")]
use super::native::{BLOCK, Formula, Lazy, Native, Operand};
use crate::access::element::Element;
use crate::access::real::Real;
use crate::elementwise::functions::chain;
use crate::runtime::simd::{self, Level};

/// Links, and the means to run them.
pub(super) struct Series {
    /// Each with whether its operand is one element for all.
    pub(super) links: SmallVec<[(Link, bool); LONGEST_SERIES]>,
    width: usize,
    #[cfg(target_arch = "x86_64")]
    native: Lazy,
}

impl Series {
    /// For floats of `width` bytes.
    pub(super) fn new(width: usize, links: SmallVec<[(Link, bool); LONGEST_SERIES]>) -> Self {
        Self {
            links,
            width,
            #[cfg(target_arch = "x86_64")]
            native: Default::default(),
        }
    }

    /// Fills `out` with what the stages make of `first`, which has its length. An empty operand stands
    /// for what `out` held before.
    pub(super) fn run(&self, out: &mut [u8], first: &[u8], stages: &[Stage]) {
        #[cfg(target_arch = "x86_64")]
        let done = (self.native.get(out.len(), || self.assemble()))
            .map_or(0, |native| self.run_blocks(native, out, first, stages));
        #[cfg(not(target_arch = "x86_64"))]
        let done = 0;
        if done < out.len() {
            interpreter(self.width)(out, first, stages, done);
        }
    }

    /// Its table has the result, the first value, and then the operand of each link.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn assemble(&self) -> Option<Native> {
        let operand = |(place, &(link, is_repeated)): (usize, &(Link, bool))| {
            (link, if is_repeated { Operand::Repeated(place) } else { Operand::Array(place) })
        };
        let links = (2..).zip(&self.links).map(operand).collect();
        Native::new(
            self.width,
            &[Formula { first: Operand::Array(1), links, result: Operand::Array(0) }],
        )
    }

    /// Has what [`Self::assemble`] gave do the whole blocks, and says how many bytes those were.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn run_blocks(
        &self,
        native: &Native,
        out: &mut [u8],
        first: &[u8],
        stages: &[Stage],
    ) -> usize {
        let (len, out) = (out.len() / BLOCK * BLOCK, out.as_mut_ptr().cast_const());
        let address = |operand: &[u8], is_repeated: bool| match operand {
            [] => out,
            _ => operand[..if is_repeated { self.width } else { len }].as_ptr(),
        };
        if len > 0 {
            let mut table = [out; 2 + LONGEST_SERIES];
            table[1] = address(first, false);
            for (n, &(_, is_repeated)) in self.links.iter().enumerate() {
                table[2 + n] = address(stages[n].1, is_repeated);
            }
            // SAFETY: slicing has just shown each address to have what is read there.
            unsafe { native.run(&table, len, &mut []) };
        }
        len
    }
}

/// What does [`Series::run`] from a given byte on, for floats of `width` bytes on this processor.
pub(super) fn interpreter(width: usize) -> fn(&mut [u8], &[u8], &[Stage], usize) {
    #[cfg(target_arch = "aarch64")]
    use std::arch::aarch64::float32x4_t as Baseline;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::{__m128 as Baseline, __m256, __m512};
    #[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64")))]
    type Baseline = u128;

    macro_rules! built {
        ($vector:ty) => {
            match width {
                4 => built!($vector, f32),
                _ => built!($vector, f64),
            }
        };
        ($vector:ty, $element:ty) => {
            |out, first, stages, start| {
                const LANES: usize = size_of::<$vector>() / size_of::<$element>();
                simd::vectorize(
                    #[inline(always)]
                    |_| run::<$element, $vector, LANES>(out, first, stages, start),
                )
            }
        };
    }
    match simd::level() {
        Level::Baseline => built!(Baseline),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => built!(__m256),
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => built!(__m512),
    }
}

/// `V` holds `L` elements. Only its size matters: being one value, it is given one register.
#[inline(always)]
fn run<T: Real, V: Pod, const L: usize>(
    out: &mut [u8],
    first: &[u8],
    stages: &[Stage],
    start: usize,
) {
    let done = blocks::<T, V, L, 8>(out, first, stages, start);
    let done = blocks::<T, V, L, 1>(out, first, stages, done);
    blocks::<T, T, 1, 1>(out, first, stages, done);
}

/// Computes as many blocks of `N` vectors as fit after the byte `start`, and returns where they end.
#[inline(always)]
fn blocks<T: Real, V: Pod, const L: usize, const N: usize>(
    out: &mut [u8],
    first: &[u8],
    stages: &[Stage],
    mut start: usize,
) -> usize {
    while let Some(out) = out.get_mut(start..start + size_of::<[V; N]>()) {
        let mut block: [V; N] = load(first, start, out);
        for &(link, other) in stages {
            macro_rules! alone {
                ($f:expr) => {
                    combine::<T, V, L, N>(block, block, |x, _| $f(x))
                };
            }
            macro_rules! beside {
                ($f:expr) => {
                    if other.len() == size_of::<T>() {
                        let repeated = cast([pod_read_unaligned::<T>(other); L]);
                        combine::<T, V, L, N>(block, [repeated; N], $f)
                    } else {
                        combine::<T, V, L, N>(block, load(other, start, out), $f)
                    }
                };
            }
            block = match link {
                Link::Negate => alone!(T::negative),
                Link::Abs => alone!(T::magnitude),
                Link::Relu => alone!(|x| Element::maximum(T::ZERO, x)),
                Link::Sqrt => alone!(T::root),

                Link::Add => beside!(|x, y| x + y),
                Link::Subtract => beside!(|x, y| x - y),
                Link::SubtractFrom => beside!(|x, y| y - x),
                Link::Multiply => beside!(|x, y| x * y),
                Link::Divide => beside!(|x, y| x / y),
                Link::DivideFrom => beside!(|x, y| y / x),
                Link::Maximum => beside!(Element::maximum),
                Link::MaximumFrom => beside!(|x, y| Element::maximum(y, x)),
                Link::Minimum => beside!(Element::minimum),
                Link::MinimumFrom => beside!(|x, y| Element::minimum(y, x)),
                Link::Chain => beside!(chain),
                Link::ChainFrom => beside!(|x, y| chain(y, x)),
            };
        }
        for (out, vector) in out.chunks_exact_mut(size_of::<V>()).zip(block) {
            out.copy_from_slice(bytes_of(&vector));
        }
        start += out.len();
    }
    start
}

#[inline(always)]
fn load<V: Pod, const N: usize>(operand: &[u8], start: usize, previous: &[u8]) -> [V; N] {
    let bytes = operand.get(start..start + size_of::<[V; N]>()).unwrap_or(previous);
    array::from_fn(
        #[inline(always)]
        |n| pod_read_unaligned(&bytes[n * size_of::<V>()..][..size_of::<V>()]),
    )
}

#[inline(always)]
fn combine<T: Pod, V: Pod, const L: usize, const N: usize>(
    mut block: [V; N],
    other: [V; N],
    f: impl Fn(T, T) -> T,
) -> [V; N] {
    for (vector, other) in block.iter_mut().zip(other) {
        let (mut x, y): ([T; L], [T; L]) = (cast(*vector), cast(other));
        for (x, y) in x.iter_mut().zip(y) {
            *x = f(*x, y);
        }
        *vector = cast(x);
    }
    block
}
