//! Reductions over any set of axes.
//!
//! The input is seen as `[outer, len, columns]`, and reduced over the middle. One pass folds each
//! fixed *segment* of `len` pairwise, and further passes fold the partial results. Threads divide
//! the outputs of a pass among them, and so have no say in the order of any sum.

mod rescue;

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Extremum, Layout, ReduceOp, Result};
use tenure_memory::{Allocator, Array};

use self::rescue::{ShrunkSum, SteppedProduct, Total};
use crate::element::{Element, with_element, with_float};
use crate::fold::{Fold, Max, Min, Product, SEGMENT_TILES, Sum};
use crate::fused::Pipeline;
use crate::real::Real;
use crate::source::{Source, TILE, TILE_BYTES};
use crate::tasks::{self, Cost, Split};

/// The elements in a segment of a single column.
pub(crate) const RUN_SEGMENT: usize = SEGMENT_TILES * TILE;

/// With several columns, this many rows are added in turn, and a segment is that doubled
/// [`ROW_LEVELS`] times.
const ROW_LEAF: usize = 16;
const ROW_LEVELS: usize = 4;

/// Reduces `axes` of `x` in the widened form of `dtype`, into the row-major `layout`.
///
/// The dtype of a sum or a product is a float or has 64 bits, and that of a mean is a float.
pub fn reduce(
    allocator: Allocator,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Result<Array> {
    let dtype = dtype.widened();
    let reducer = Reducer::new(op, dtype);
    // A small whole array that is ready as it lies needs no plan.
    if let (true, Some(values)) = (
        axes.len() == x.rank() && x.size() <= RUN_SEGMENT && x.dtype() == dtype,
        x.contiguous_bytes(),
    ) {
        return Array::build(allocator, dtype, layout, |out| {
            (reducer.run)(values, out);
            let block = Block { len: x.size(), columns: 1 };
            reducer.finish(allocator, &Source::flat(values, dtype.size()), block, out)
        });
    }
    let len = axes.iter().map(|&axis| x.shape()[axis]).product();
    let (source, columns) = if axes.len() == x.rank() && x.layout().is_contiguous() {
        (Source::new(x, x.layout(), dtype), 1)
    } else {
        let (order, columns) = x.layout().reduction_order(axes);
        (Source::new(x, &x.layout().permute(&order), dtype), columns)
    };
    Array::build(allocator, dtype, layout, |out| {
        reducer.reduce(allocator, &source, Block { len, columns }, out)
    })
}

/// Reduces the one output of `pipeline` as it is computed, in its own dtype, which is widened.
///
/// Its elements, of which there is one at least, are taken as `[.., len, columns]`.
pub fn reduce_pipeline(
    allocator: Allocator,
    op: ReduceOp,
    (pipeline, inputs): (&Pipeline, &[Array]),
    [len, columns]: [usize; 2],
    layout: Layout,
) -> Result<Array> {
    let (bound, dtype) = (pipeline.bind(inputs), pipeline.outputs()[0]);
    let source = Source::computed(&bound, dtype.size());
    Array::build(allocator, dtype, layout, |out| {
        Reducer::new(op, dtype).reduce(allocator, &source, Block { len, columns }, out)
    })
}

/// One fold of one type.
struct Reducer {
    passes: fn(Allocator, &Source, Block, &mut [u8]) -> Result<()>,
    /// Folds one contiguous run into one element.
    run: fn(&[u8], &mut [u8]),
    finish: Option<Finish>,
    is_mean: bool,
}

/// See [`rescue::finish`].
type Finish = fn(Allocator, &Source, Block, usize, &mut [u8]) -> Result<()>;

impl Reducer {
    #[inline]
    fn new(op: ReduceOp, dtype: DType) -> Self {
        match op {
            ReduceOp::Sum if !dtype.is_float() => Self::of::<u64, Sum>(),
            ReduceOp::Product if !dtype.is_float() => Self::of::<u64, Product>(),
            ReduceOp::Sum | ReduceOp::Mean => {
                with_float!(dtype, T => Self::of_floats::<T, Sum, ShrunkSum>(op))
            }
            ReduceOp::Product => {
                with_float!(dtype, T => Self::of_floats::<T, Product, SteppedProduct>(op))
            }
            ReduceOp::Extreme(Extremum::Max) => with_element!(dtype, T => Self::of::<T, Max>()),
            ReduceOp::Extreme(Extremum::Min) => with_element!(dtype, T => Self::of::<T, Min>()),
        }
    }

    fn of<T: Element, F: Fold<T>>() -> Self {
        Self {
            passes: passes::<T, F>,
            run: |values, out| cast_slice_mut(out)[0] = F::segment(cast_slice(values)),
            finish: None,
            is_mean: false,
        }
    }

    fn of_floats<T: Real, F: Fold<T>, S: Total>(op: ReduceOp) -> Self {
        let is_mean = op == ReduceOp::Mean;
        Self { finish: Some(rescue::finish::<T, S>), is_mean, ..Self::of::<T, F>() }
    }

    fn reduce(
        &self,
        allocator: Allocator,
        source: &Source,
        block: Block,
        out: &mut [u8],
    ) -> Result<()> {
        (self.passes)(allocator, source, block, out)?;
        self.finish(allocator, source, block, out)
    }

    /// Makes results of the plain folds in `out`.
    #[inline]
    fn finish(
        &self,
        allocator: Allocator,
        source: &Source,
        block: Block,
        out: &mut [u8],
    ) -> Result<()> {
        let divisor = if self.is_mean { block.len } else { 1 };
        self.finish.map_or(Ok(()), |finish| finish(allocator, source, block, divisor, out))
    }
}

/// The last two sizes of `[outer, len, columns]`.
#[derive(Clone, Copy)]
struct Block {
    len: usize,
    columns: usize,
}

impl Block {
    fn segment_len(self) -> usize {
        if self.columns == 1 { RUN_SEGMENT } else { ROW_LEAF << ROW_LEVELS }
    }

    fn segments(self) -> usize {
        self.len.div_ceil(self.segment_len())
    }

    /// The rows, numbered across all of `outer`, of a segment that is numbered likewise.
    fn rows(self, segment: usize) -> Range<usize> {
        let base = segment / self.segments() * self.len;
        let start = segment % self.segments() * self.segment_len();
        base + start..base + self.len.min(start + self.segment_len())
    }
}

fn passes<T: Element, F: Fold<T>>(
    allocator: Allocator,
    source: &Source,
    block: Block,
    out: &mut [u8],
) -> Result<()> {
    if block.len == 0 || out.is_empty() {
        cast_slice_mut(out).fill(F::IDENTITY);
        return Ok(());
    }
    if block.segments() == 1 {
        return pass::<T, F>(allocator, source, block, out);
    }
    let mut partials = allocator.scratch(out.len() * block.segments())?;
    pass::<T, F>(allocator, source, block, &mut partials)?;
    let block = Block { len: block.segments(), ..block };
    passes::<T, F>(allocator, &Source::flat(&partials, size_of::<T>()), block, out)
}

/// Folds each segment into `out`, which is `[outer, segments, columns]`.
fn pass<T: Element, F: Fold<T>>(
    allocator: Allocator,
    source: &Source,
    block: Block,
    out: &mut [u8],
) -> Result<()> {
    let Block { len, columns } = block;
    let stack = if columns > 1 && len > ROW_LEAF { ROW_LEVELS * TILE_BYTES } else { 0 };
    let split = Split {
        width: size_of::<T>(),
        unit: columns.min(TILE),
        // With no stores to overlap, one core reads at about half the usual rate.
        cost: Cost(2 * source.cost() * len.min(block.segment_len()) + 2000 / columns),
        scratch: stack + source.scratch(),
    };
    tasks::fill(allocator, out, split, |mut start, out, scratch| {
        let (mut out, (stack, scratch)) =
            (cast_slice_mut::<_, T>(out), scratch.split_at_mut(stack));
        if columns == 1 {
            return fold_runs::<T, F>(source, block, start, out, scratch);
        }
        while !out.is_empty() {
            let column = start % columns;
            let width = out.len().min(columns - column).min(TILE);
            let sums = out.split_off_mut(..width).expect("within the output");
            let mut strip = Strip { source, columns, column, scratch };
            strip.fold::<T, F>(block.rows(start / columns), sums, cast_slice_mut(stack));
            start += width;
        }
    })
}

/// Folds the segments of a single column, from the `first` on.
fn fold_runs<T: Element, F: Fold<T>>(
    source: &Source,
    block: Block,
    first: usize,
    out: &mut [T],
    scratch: &mut [u8],
) {
    if block.len > TILE {
        for (segment, out) in (first..).zip(out) {
            let mut leaf =
                |run: Range<usize>| F::tile(cast_slice(source.read(run.start, run.len(), scratch)));
            let rows = block.rows(segment);
            *out = match source.in_place(rows.start, rows.len()) {
                Some(values) => F::segment(cast_slice(values)),
                None => F::pairwise(rows, &mut leaf),
            };
        }
        return;
    }
    let per_tile = TILE / block.len;
    for (run, out) in (first..).step_by(per_tile).zip(out.chunks_mut(per_tile)) {
        let tile = cast_slice(source.read(run * block.len, out.len() * block.len, scratch));
        out.iter_mut().zip(tile.chunks_exact(block.len)).for_each(|(out, run)| *out = F::all(run));
    }
}

/// Neighbouring columns, from `column` on, that are folded together.
struct Strip<'a> {
    source: &'a Source<'a>,
    columns: usize,
    column: usize,
    scratch: &'a mut [u8],
}

impl Strip<'_> {
    fn fold<T: Element, F: Fold<T>>(
        &mut self,
        rows: Range<usize>,
        sums: &mut [T],
        stack: &mut [T],
    ) {
        if rows.len() > ROW_LEAF {
            let middle = rows.start + rows.len().div_ceil(2);
            let (right, stack) = stack.split_at_mut(sums.len());
            self.fold::<T, F>(rows.start..middle, sums, stack);
            self.fold::<T, F>(middle..rows.end, right, stack);
            return F::rows(sums, right);
        }
        sums.fill(F::IDENTITY);
        // Whole rows follow each other, so several can be read at once.
        let at_once = if sums.len() == self.columns { TILE / self.columns } else { 1 };
        for row in rows.clone().step_by(at_once) {
            let len = at_once.min(rows.end - row) * sums.len();
            let start = row * self.columns + self.column;
            F::rows(sums, cast_slice(self.source.read(start, len, self.scratch)));
        }
    }
}
