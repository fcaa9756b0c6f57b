//! Reductions over any set of axes.
//!
//! The input is seen as `[outer, len, columns]`, and reduced over the middle. One pass folds each
//! fixed *segment* of `len` pairwise, and further passes fold the partial results. Threads divide
//! the outputs of a pass among them, and so have no say in the order of any sum.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::SmallVec;
use tenure_backend::Scratch;
use tenure_ir::{DType, Extremum, Layout, ReduceOp, Result, cancel};
use tenure_memory::{Allocator, Array};

use super::narrow;
use super::rescue::{self, ShrunkSum, SteppedProduct, Total};
use crate::access::element::{Element, with_element, with_float};
use crate::access::real::Real;
use crate::access::source::{Source, TILE, TILE_BYTES, elements};
use crate::elementwise::fused::pipeline::Pipeline;
use crate::reduce::fold::{Fold, LANES, Max, Min, Product, SEGMENT_TILES, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Split, Stretches};

/// The elements in a segment of a single column.
pub(crate) const RUN_SEGMENT: usize = SEGMENT_TILES * TILE;

/// With several columns, this many rows are added in turn, and a segment is that doubled
/// [`ROW_LEVELS`] times.
const ROW_LEAF: usize = 16;
const ROW_LEVELS: usize = 4;

/// Rows of up to so many columns would not fill the vectors, so [`JOINED`] of them count as one.
const FEW_COLUMNS: usize = 24;
const JOINED: usize = 16;

/// Reduces `axes` of `x` in the widened form of `dtype`, into the row-major `layout`.
///
/// The dtype of a sum or a product is a float or has 64 bits, and that of a mean is a float.
pub fn reduce<M: Mode>(
    mode: M,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axes: &[usize],
    layout: Layout,
) -> Outcome<M> {
    let dtype = dtype.widened();
    let reducer = Reducer::new(op, dtype);
    // A small whole array that is ready as it lies needs no plan.
    let is_whole = axes.len() == x.rank() && x.layout().is_contiguous();
    if let (true, DType::Bool, DType::Bool, ReduceOp::Extreme(end)) =
        (is_whole, x.dtype(), dtype, op)
    {
        return mode.build(dtype, layout, Scratch::default, |_, out| {
            let decisive = end == Extremum::Max;
            out[0] = u8::from(narrow::has_flag(elements(x), decisive) == decisive);
            Ok(())
        });
    }
    if let Some(total) =
        narrow::total(x.dtype()).filter(|_| is_whole && op == ReduceOp::Sum && !dtype.is_float())
    {
        return mode.build(dtype, layout, Scratch::default, |_, out| {
            cast_slice_mut(out)[0] = narrow::sum(total, elements(x), x.dtype().size());
            Ok(())
        });
    }
    if is_whole && x.size() <= RUN_SEGMENT && x.dtype() == dtype {
        return mode.build(dtype, layout, Scratch::default, |_, out| {
            let (values, block) = (elements(x), Block { len: x.size(), columns: 1 });
            (reducer.run)(values, out);
            reducer.finish(&Source::flat(values, dtype.size()), block, out, &mut []);
            Ok(())
        });
    }
    let len = axes.iter().map(|&axis| x.shape()[axis]).product();
    let (source, columns) = if is_whole {
        (Source::of(x, dtype), 1)
    } else {
        let (order, columns) = x.layout().reduction_order(axes);
        (Source::new(x, &x.layout().permute(&order), dtype), columns)
    };
    reducer.reduce(mode, &source, Block { len, columns }, dtype, layout)
}

/// Reduces the one output of `pipeline` as it is computed, in its own dtype, which is widened.
///
/// Its elements, of which there is one at least, are taken as `[.., len, columns]`.
pub fn reduce_pipeline<M: Mode>(
    mode: M,
    op: ReduceOp,
    (pipeline, inputs): (&Pipeline, &[Array]),
    [len, columns]: [usize; 2],
    layout: Layout,
) -> Outcome<M> {
    let (bound, dtype) = (pipeline.bind(inputs), pipeline.outputs()[0]);
    let source = Source::computed(&bound, dtype.size());
    Reducer::new(op, dtype).reduce(mode, &source, Block { len, columns }, dtype, layout)
}

/// One fold of one type.
struct Reducer {
    passes: RunPasses,
    /// Folds one contiguous run into one element.
    run: fn(&[u8], &mut [u8]),
    finish: Option<Finish>,
    is_mean: bool,
}

/// See [`run_passes`].
type RunPasses = fn(Allocator, &Source, &[Pass], &mut [u8], &mut [u8]) -> Result<()>;

/// See [`rescue::finish`].
type Finish = fn(&Source, [usize; 2], usize, &mut [u8], &mut [u8]);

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
            passes: run_passes::<T, F>,
            run: |values, out| cast_slice_mut(out)[0] = F::segment(cast_slice(values)),
            finish: None,
            is_mean: false,
        }
    }

    fn of_floats<T: Real, F: Fold<T>, S: Total>(op: ReduceOp) -> Self {
        let is_mean = op == ReduceOp::Mean;
        Self { finish: Some(rescue::finish::<T, S>), is_mean, ..Self::of::<T, F>() }
    }

    fn reduce<M: Mode>(
        &self,
        mode: M,
        source: &Source,
        block: Block,
        dtype: DType,
        layout: Layout,
    ) -> Outcome<M> {
        let passes = Pass::all(source, block, layout.size());
        // The passes share one buffer, and each but the last has another for its results.
        let shared = passes.iter().map(|pass| pass.stretches.division.bytes()).max().unwrap_or(0);
        let partials = passes.iter().take(passes.len().saturating_sub(1)).map(|pass| pass.bytes);
        let declare = || Scratch::of([shared]).with(Scratch::of(partials));
        mode.build(dtype, layout, declare, |allocator, out| {
            let mut scratch = allocator.scratch(shared)?;
            (self.passes)(allocator, source, &passes, out, &mut scratch)?;
            self.finish(source, block, out, &mut scratch);
            Ok(())
        })
    }

    /// Makes results of the plain folds in `out`.
    #[inline]
    fn finish(&self, source: &Source, block: Block, out: &mut [u8], scratch: &mut [u8]) {
        if let Some(finish) = self.finish {
            let divisor = if self.is_mean { block.len } else { 1 };
            finish(source, [block.len, block.columns], divisor, out, scratch);
        }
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
        match self.columns {
            1 => RUN_SEGMENT,
            _ if self.joins_rows() => (JOINED * ROW_LEAF) << ROW_LEVELS,
            _ => ROW_LEAF << ROW_LEVELS,
        }
    }

    fn joins_rows(self) -> bool {
        self.columns <= FEW_COLUMNS && self.len >= 4 * JOINED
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

/// One pass, which folds each segment into `[outer, segments, columns]`.
struct Pass {
    block: Block,
    stretches: Stretches,
    /// The part of a thread's scratch that holds the sums that wait for their other halves.
    stack: usize,
    /// The size of its results.
    bytes: usize,
}

impl Pass {
    /// Those that give so many `results`. There are none if there is nothing to fold.
    #[inline]
    fn all(source: &Source, mut block: Block, results: usize) -> SmallVec<[Self; 2]> {
        let (mut passes, partials) = (SmallVec::new(), Source::flat(&[], source.width()));
        while block.len > usize::from(!passes.is_empty()) && results > 0 {
            passes.push(Self::new(
                if passes.is_empty() { source } else { &partials },
                block,
                results,
            ));
            block.len = block.segments();
        }
        passes
    }

    fn new(source: &Source, block: Block, results: usize) -> Self {
        let (Block { len, columns }, width) = (block, source.width());
        let stack = if columns > 1 && len > ROW_LEAF { ROW_LEVELS * TILE_BYTES } else { 0 };
        let split = Split {
            width,
            unit: columns.min(TILE),
            // With no stores to overlap, one core reads at about half the usual rate.
            cost: Cost(2 * source.cost() * len.min(block.segment_len()) + 2000 / columns),
            scratch: stack + source.scratch(),
        };
        let size = results * block.segments();
        Self { block, stretches: split.divide(size), stack, bytes: size * width }
    }
}

fn run_passes<T: Element, F: Fold<T>>(
    allocator: Allocator,
    source: &Source,
    passes: &[Pass],
    out: &mut [u8],
    scratch: &mut [u8],
) -> Result<()> {
    match passes {
        [] => cast_slice_mut(out).fill(F::IDENTITY),
        [last] => run_pass::<T, F>(source, last, out, scratch),
        [first, rest @ ..] => {
            let mut partials = allocator.scratch(first.bytes)?;
            run_pass::<T, F>(source, first, &mut partials, scratch);
            let partials = Source::flat(&partials, size_of::<T>());
            run_passes::<T, F>(allocator, &partials, rest, out, scratch)?;
        }
    }
    Ok(())
}

fn run_pass<T: Element, F: Fold<T>>(
    source: &Source,
    pass: &Pass,
    out: &mut [u8],
    scratch: &mut [u8],
) {
    let Pass { block: block @ Block { columns, .. }, stretches, stack, .. } = *pass;
    stretches.fill_in(scratch, out, |mut start, out, scratch| {
        let (mut out, (stack, scratch)) =
            (cast_slice_mut::<_, T>(out), scratch.split_at_mut(stack));
        if columns == 1 {
            return fold_runs::<T, F>(source, block, start, out, scratch);
        }
        while !out.is_empty() {
            let column = start % columns;
            let width = out.len().min(columns - column).min(TILE);
            let sums = out.split_off_mut(..width).expect("within the output");
            let (mut strip, rows) =
                (Strip { source, columns, column, scratch }, block.rows(start / columns));
            if block.joins_rows() {
                strip.fold_joined::<T, F>(rows, sums, cast_slice_mut(stack));
            } else {
                strip.fold::<T, F>(rows, sums, cast_slice_mut(stack));
            }
            start += width;
        }
    });
}

/// Folds the segments of a single column, from the `first` on.
fn fold_runs<T: Element, F: Fold<T>>(
    source: &Source,
    block: Block,
    first: usize,
    out: &mut [T],
    scratch: &mut [u8],
) {
    if let Some(factors) = source.factors().filter(|_| F::FOLDS_PRODUCTS && block.len >= LANES) {
        let [a, b] = factors.map(cast_slice::<_, T>);
        let one_segment = block.segments() == 1;
        for (segment, out) in (first..).zip(out) {
            let rows = if one_segment {
                segment * block.len..(segment + 1) * block.len
            } else {
                block.rows(segment)
            };
            cancel::poll(rows.len());
            *out = F::pairwise(rows, &mut |run| F::tile_of_products(&a[run.clone()], &b[run]));
        }
        return;
    }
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
        F::each_row(tile, block.len, out);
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
    /// As [`Self::fold`], for all of a few columns.
    fn fold_joined<T: Element, F: Fold<T>>(
        &mut self,
        rows: Range<usize>,
        sums: &mut [T],
        stack: &mut [T],
    ) {
        let (columns, whole) = (self.columns, rows.len() / JOINED);
        let (joined, stack) = stack.split_at_mut(JOINED * columns);
        (self.columns, self.column) = (joined.len(), rows.start * columns);
        self.fold::<T, F>(0..whole, joined, stack);
        let (start, rest) = (self.column + whole * joined.len(), rows.len() % JOINED * columns);
        if rest > 0 {
            F::rows(&mut joined[..rest], cast_slice(self.source.read(start, rest, self.scratch)));
        }
        for half in (0..JOINED.ilog2()).rev().map(|level| columns << level) {
            let (left, right) = joined.split_at_mut(half);
            F::rows(left, &right[..half]);
        }
        sums.copy_from_slice(&joined[..columns]);
    }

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
        let start = rows.start * self.columns + self.column;
        let span = rows.len().saturating_sub(1) * self.columns + sums.len();
        if let Some(values) =
            (!rows.is_empty()).then(|| self.source.in_place(start, span)).flatten()
        {
            cancel::poll(rows.len() * sums.len());
            return F::rows_apart(sums, cast_slice(values), self.columns);
        }
        // Whole rows follow each other, so several can be read at once.
        let at_once = if sums.len() == self.columns { TILE / self.columns } else { 1 };
        for row in rows.clone().step_by(at_once) {
            let len = at_once.min(rows.end - row) * sums.len();
            let start = row * self.columns + self.column;
            F::rows(sums, cast_slice(self.source.read(start, len, self.scratch)));
        }
    }
}
