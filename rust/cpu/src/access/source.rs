//! Reading any operand, whatever its layout and dtype, as contiguous runs of one dtype.
//!
//! This is why there is one kernel per operation and type, and none per layout or pair of types.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use tenure_backend::Operand;
use tenure_ir::{DType, Layout, Result, cancel};
use tenure_memory::Array;

use crate::access::cast::{self, Cast};
use crate::access::element::with_width;
use crate::access::strided::gather_strided;
use crate::access::{streaming, transpose};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::Cost;

/// The elements that a kernel works on at once. A few tiles fit the L1 cache together.
pub(crate) const TILE: usize = 1024;

/// The bytes of a tile of the widest dtype.
pub(crate) const TILE_BYTES: usize = TILE * 8;

/// Elements that are not stored, but computed whenever they are read.
pub(crate) trait Computed: Sync {
    /// The scratch that [`Self::compute`] needs.
    fn scratch(&self) -> usize;

    /// The time for one element, in picoseconds.
    fn cost(&self) -> usize;

    /// Fills `out`, of any length, with the elements from `start` on.
    fn compute(&self, start: usize, out: &mut [u8], scratch: &mut [u8]);

    /// Two contiguous arrays of floats, if its elements are just their products.
    fn factors(&self) -> Option<[&[u8]; 2]>;
}

/// The elements of an operand, numbered in row-major order. That of a placeholder has no elements
/// to read, but the same cost and scratch.
pub(crate) struct Source<'a> {
    elements: Elements<'a>,
    stored_width: usize,
    cast: Option<Cast>,
    width: usize,
}

enum Elements<'a> {
    /// All the same, with these bits.
    Constant(u64),
    Flat(&'a [u8]),
    /// No axes of the layout can be merged.
    Strided(&'a [u8], Cow<'a, Layout>),
    Computed(&'a dyn Computed),
}

impl<'a> Source<'a> {
    /// The elements of `array`, as `dtype`.
    #[inline]
    pub(crate) fn of(array: &'a Array, dtype: DType) -> Self {
        let layout = array.layout();
        // Merging allocates, which a small kernel would feel.
        let can_merge = || {
            let inner = layout.axes().skip(1).map(|(dim, stride)| dim as isize * stride);
            layout.shape().contains(&1)
                || inner.zip(layout.strides()).any(|(span, &step)| span == step)
        };
        Self::with(array, layout, dtype, || match can_merge() {
            true => Cow::Owned(layout.merged()),
            false => Cow::Borrowed(layout),
        })
    }

    /// The elements that `layout` picks from the storage of `array`, as `dtype`.
    #[inline]
    pub(crate) fn new(array: &'a Array, layout: &Layout, dtype: DType) -> Self {
        Self::with(array, layout, dtype, || Cow::Owned(layout.merged()))
    }

    #[inline(always)]
    fn with(
        array: &'a Array,
        layout: &Layout,
        dtype: DType,
        merged: impl FnOnce() -> Cow<'a, Layout>,
    ) -> Self {
        let (storage, stored_width) = (stored(array), array.dtype().size());
        let elements = if layout.is_contiguous() {
            let (start, len) = (layout.offset() * stored_width, layout.size() * stored_width);
            Elements::Flat(if storage.is_empty() { storage } else { &storage[start..][..len] })
        } else if layout.strides().iter().all(|&stride| stride == 0) {
            return Self::constant(cast::element(array, layout.offset(), dtype), dtype);
        } else {
            Elements::Strided(storage, merged())
        };
        let cast = cast::between(array.dtype(), dtype);
        Self { elements, stored_width, cast, width: dtype.size() }
    }

    /// Elements that are already contiguous and of the wanted dtype.
    pub(crate) fn flat(bytes: &'a [u8], width: usize) -> Self {
        Self { elements: Elements::Flat(bytes), stored_width: width, cast: None, width }
    }

    fn constant(word: u64, dtype: DType) -> Self {
        Self { elements: Elements::Constant(word), ..Self::flat(&[], dtype.size()) }
    }

    /// Computed `elements` of `width` bytes.
    pub(crate) fn computed(elements: &'a dyn Computed, width: usize) -> Self {
        Self { elements: Elements::Computed(elements), ..Self::flat(&[], width) }
    }

    /// `operand` broadcast to `shape` and read as `read_as`. A number is first rounded to `dtype`.
    #[inline]
    pub(crate) fn broadcast(
        operand: Operand<'a>,
        shape: &[usize],
        dtype: DType,
        read_as: DType,
    ) -> Result<Self> {
        Ok(match operand {
            Operand::Array(array) if array.shape() == shape => Self::of(array, read_as),
            Operand::Array(array)
                if array.size() == 1
                    && array.rank() <= shape.len()
                    && !shape.iter().all(|&dim| dim == 1) =>
            {
                Self::constant(cast::element(array, array.layout().offset(), read_as), read_as)
            }
            Operand::Array(array) => {
                let layout = array.layout().merged_over(shape)?;
                Self::with(array, &layout, read_as, || Cow::Owned(layout.clone()))
            }
            Operand::Number(number) => {
                Self::constant(cast::number(number, dtype, read_as), read_as)
            }
        })
    }

    /// The bytes of one element as it is read.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Whether every run of it is the same.
    #[inline]
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.elements, Elements::Constant(_))
    }

    /// Whether a short run of it is found as quickly as a long one.
    pub(crate) fn is_simple(&self) -> bool {
        matches!(self.elements, Elements::Constant(_) | Elements::Flat(_))
    }

    /// Its storage and its layout, if it is neither contiguous nor in need of a cast.
    #[inline]
    pub(super) fn strided(&self) -> Option<(&'a [u8], &Layout)> {
        match (&self.elements, self.cast) {
            (Elements::Strided(storage, layout), None) => Some((storage, layout)),
            _ => None,
        }
    }

    /// The bytes of storage that it takes for each element, where it does not repeat any.
    pub(crate) fn bytes(&self) -> usize {
        match &self.elements {
            Elements::Flat(_) => self.stored_width,
            Elements::Strided(_, layout) if !layout.repeats_elements() => self.stored_width,
            _ => 0,
        }
    }

    /// The scratch that [`Self::read`] needs.
    #[inline]
    pub(crate) fn scratch(&self) -> usize {
        let in_place = matches!((&self.elements, self.cast), (Elements::Flat(_), None));
        if in_place { 0 } else { TILE_BYTES + self.scratch_into() }
    }

    /// The scratch that [`Self::read_into`] needs.
    #[inline]
    pub(crate) fn scratch_into(&self) -> usize {
        match (&self.elements, self.cast) {
            (Elements::Strided(..), Some(_)) => TILE_BYTES,
            (Elements::Computed(elements), _) => elements.scratch(),
            _ => 0,
        }
    }

    /// The time to read one element.
    #[inline]
    pub(crate) fn cost(&self) -> usize {
        let reading = match &self.elements {
            Elements::Constant(_) => 0,
            Elements::Computed(elements) => elements.cost(),
            Elements::Strided(_, layout) if !matches!(layout.strides().last(), Some(-1..=2)) => 600,
            Elements::Strided(_, layout) => {
                self.stored_width * Cost::BYTE + 1500 / layout.shape()[layout.rank() - 1]
            }
            _ => self.stored_width * Cost::BYTE,
        };
        reading + self.cast.map_or(0, |_| 100)
    }

    /// A run of elements, if it needs no copy.
    #[inline]
    pub(crate) fn in_place(&self, start: usize, len: usize) -> Option<&'a [u8]> {
        self.stored_run(start, len).filter(|_| self.cast.is_none())
    }

    /// See [`Computed::factors`].
    #[inline]
    pub(crate) fn factors(&self) -> Option<[&'a [u8]; 2]> {
        if let Elements::Computed(elements) = self.elements { elements.factors() } else { None }
    }

    /// Whether it is stored by columns, as the dtype that is wanted.
    pub(crate) fn is_transposed(&self) -> bool {
        self.cast.is_none()
            && matches!(&self.elements, Elements::Strided(_, layout) if transpose::band_len(layout).is_some() && !layout.repeats_elements())
    }

    /// How many elements [`Self::read_into`] should be given at once, at the least.
    pub(crate) fn best_len(&self) -> usize {
        match &self.elements {
            Elements::Strided(_, layout) => transpose::band_len(layout).unwrap_or(TILE),
            _ => TILE,
        }
    }

    /// Up to a [`TILE`] of elements: in place where possible, and otherwise in `scratch`.
    #[inline]
    pub(crate) fn read<'s>(&'s self, start: usize, len: usize, scratch: &'s mut [u8]) -> &'s [u8] {
        cancel::poll(len);
        if let Some(run) = self.in_place(start, len) {
            return run;
        }
        let (tile, rest) = scratch.split_at_mut(TILE_BYTES);
        let tile = &mut tile[..len * self.width];
        self.read_into(start, tile, rest);
        tile
    }

    /// Fills `out`, of any length, with the elements from `start` on.
    #[inline]
    pub(crate) fn read_into(&self, start: usize, out: &mut [u8], scratch: &mut [u8]) {
        if out.len() > cancel::STEP * self.width && cancel::is_in_use() {
            self.read_in_runs(start, out, scratch);
        } else {
            self.read_at_once(start, out, scratch);
        }
    }

    #[inline(never)]
    fn read_in_runs(&self, start: usize, out: &mut [u8], scratch: &mut [u8]) {
        // Runs would cut across the bands of a transposed operand, which have polls of their own.
        let done = match (&self.elements, self.cast) {
            (Elements::Strided(bytes, layout), None) => with_width!(self.width, T => {
                transpose::gather_rows::<T>(cast_slice(bytes), layout, start, cast_slice_mut(out))
            }),
            _ => 0,
        };
        let (start, out) = (start + done, &mut out[done * self.width..]);
        for run in cancel::runs(out.len() / self.width) {
            let bytes = run.start * self.width..run.end * self.width;
            self.read_at_once(start + run.start, &mut out[bytes], scratch);
        }
    }

    fn read_at_once(&self, start: usize, out: &mut [u8], scratch: &mut [u8]) {
        let Some(cast) = self.cast else { return self.gather(start, out, scratch) };
        for (start, out) in (start..).step_by(TILE).zip(out.chunks_mut(TILE * self.width)) {
            let len = out.len() / self.width;
            if let Some(run) = self.stored_run(start, len) {
                cast(out, run);
            } else {
                let stored = &mut scratch[..len * self.stored_width];
                self.gather(start, stored, &mut []);
                cast(out, stored);
            }
        }
    }

    /// The stored bytes of a run, if it is contiguous.
    #[inline]
    fn stored_run(&self, start: usize, len: usize) -> Option<&'a [u8]> {
        let (bytes, first) = match &self.elements {
            Elements::Constant(_) | Elements::Computed(_) => return None,
            Elements::Flat(bytes) => (bytes, start),
            Elements::Strided(bytes, layout) => {
                let (row, stride) = layout.axes().next_back()?;
                (
                    bytes,
                    (stride == 1 && len <= row && start % row + len <= row)
                        .then(|| layout.position(start))?,
                )
            }
        };
        Some(&bytes[first * self.stored_width..][..len * self.stored_width])
    }

    /// Copies elements as they are stored.
    fn gather(&self, start: usize, out: &mut [u8], scratch: &mut [u8]) {
        match &self.elements {
            Elements::Computed(elements) => elements.compute(start, out, scratch),
            Elements::Flat(bytes) => {
                streaming::copy(out, &bytes[start * self.stored_width..][..out.len()]);
            }
            Elements::Constant(word) => fill(out, *word),
            Elements::Strided(bytes, layout) => with_width!(self.stored_width, T => {
                let (storage, out) = (cast_slice::<_, T>(bytes), cast_slice_mut(out));
                let done = transpose::gather_rows(storage, layout, start, out);
                gather_strided(storage, layout, start + done, &mut out[done..]);
            }),
        }
    }
}

/// Repeats a word, which itself repeats one element.
pub(crate) fn fill(out: &mut [u8], word: u64) {
    let (words, rest) = out.as_chunks_mut();
    vectorize(
        #[inline(always)]
        |_| words.fill(word.to_ne_bytes()),
    );
    rest.copy_from_slice(&word.to_ne_bytes()[..rest.len()]);
}

/// The storage of `x`, or nothing if it is a placeholder.
#[inline(always)]
pub(crate) fn stored(x: &Array) -> &[u8] {
    if x.is_placeholder() { &[] } else { x.storage() }
}

/// The elements of an array that the caller has made contiguous.
#[inline(always)]
pub(crate) fn elements<T: Pod>(x: &Array) -> &[T] {
    cast_slice(x.contiguous_bytes().expect("a contiguous operand"))
}
