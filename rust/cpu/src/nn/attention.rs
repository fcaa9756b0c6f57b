//! Attention, for a block of queries at a time, so that the scores never leave the cache.

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Layout, cancel};
use tenure_memory::Array;

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::{Source, TILE};
use crate::elementwise::maths;
use crate::gemm::matrix::{Matrix, Stack};
use crate::gemm::product::{Method, Right, multiply};
use crate::nn::softmax;
use crate::reduce::fold::{Fold, Max, Sum};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::simd::vectorize;
use crate::runtime::tasks::{self, Cost, Division, in_runs};

/// The scores in a block, unless that leaves too few queries to pay for packing the keys.
const BLOCK: usize = 64 * TILE;

/// `softmax(scale * query @ keyᵀ + mask) @ value`, in the row-major `layout`.
///
/// The three have the same leading axes, at least one row and column, and are all `float32` or all
/// `float64`. `mask` has the shape of the scores; a boolean one hides those where it is false.
pub fn attention<M: Mode>(
    mode: M,
    [query, key, value]: [&Array; 3],
    mask: Option<&Array>,
    causal: bool,
    scale: f64,
    layout: Layout,
) -> Outcome<M> {
    let dtype = query.dtype();
    let same_for_all = mask.is_some_and(|mask| mask.layout().strides()[mask.rank() - 2] == 0);
    let mask = mask.map(|mask| match mask.dtype() {
        DType::Bool => Mask::Keep(Source::of(mask, DType::Bool)),
        _ => Mask::Add(Source::of(mask, dtype)),
    });
    let [query, key, value] = [query, key, value].map(Stack::new);
    let attention = Attention { query, key, value, mask, same_for_all, causal, scale };
    with_float!(dtype, T => attention.run::<M, T>(mode, dtype, layout))
}

enum Mask<'a> {
    Keep(Source<'a>),
    Add(Source<'a>),
}

struct Attention<'a> {
    query: Stack<'a>,
    key: Stack<'a>,
    value: Stack<'a>,
    mask: Option<Mask<'a>>,
    /// Whether the mask is broadcast over the queries.
    same_for_all: bool,
    causal: bool,
    scale: f64,
}

impl Attention<'_> {
    /// How the scores are found, and how they weigh the values, with the sizes of each product.
    fn products(&self) -> [(Method, [usize; 3]); 2] {
        let Self { query, key, value, .. } = self;
        [
            (
                [query.rows, query.columns, key.rows],
                [query.strides(), [key.column_stride, key.row_stride]],
            ),
            ([query.rows, key.rows, value.columns], [[key.rows as isize, 1], value.strides()]),
        ]
        .map(|(sizes, strides)| (Method::choose(sizes, strides), sizes))
    }

    fn run<M: Mode, T: Real>(&self, mode: M, dtype: DType, layout: Layout) -> Outcome<M> {
        let (queries, keys, width) = (self.query.rows, self.key.rows, self.value.columns);
        let rows = (BLOCK / keys).clamp(48, 128).min(queries);
        let per_score = 600 + (self.query.columns + width).saturating_mul(size_of::<T>() * 6);
        let threads = Cost(per_score).threads((layout.size() / width).saturating_mul(keys));

        let for_scores = (rows * keys * size_of::<T>()).next_multiple_of(64);
        let for_mask = match &self.mask {
            Some(Mask::Keep(mask) | Mask::Add(mask)) => mask.scratch(),
            None => 0,
        };
        let for_panels = self.products().map(|(method, sizes)| method.scratch::<T>(sizes));
        let for_panels = for_panels[0].max(for_panels[1]);
        let count = self.query.batches * queries.div_ceil(rows);
        let division = Division::new(threads, count, for_scores + for_mask.max(for_panels));
        mode.build(
            dtype,
            layout,
            || division.scratch(),
            |allocator, out| {
                let batches = cast_slice_mut::<_, T>(out).chunks_mut(queries * width).enumerate();
                let blocks = batches.flat_map(|(batch, out)| {
                    out.chunks_mut(rows * width)
                        .enumerate()
                        .map(move |(n, out)| (batch, n * rows, out))
                });
                let touches = tasks::needs_touching(for_scores);
                division.run(allocator, blocks, |(batch, first, out), scratch| {
                    let (scores, tile) = scratch.split_at_mut(for_scores);
                    if touches {
                        tasks::touch(scores);
                    }
                    self.block(batch, first, out, cast_slice_mut(scores), tile);
                })
            },
        )
    }

    /// Fills `out` with the answers to the queries from `first` on.
    fn block<T: Real>(
        &self,
        batch: usize,
        first: usize,
        out: &mut [T],
        scores: &mut [T],
        tile: &mut [u8],
    ) {
        let (features, width) = (0..self.query.columns, self.value.columns);
        let queries = first..first + out.len() / width;
        let seen_by = |query: usize| match self.causal {
            true => self.key.rows.min(query + 1),
            false => self.key.rows,
        };
        let keys = 0..seen_by(queries.end - 1);
        let scores = &mut scores[..queries.len() * keys.len()];

        let key = self.key.block(batch, &keys, &features);
        let [(scoring, _), (weighing, _)] = self.products();
        multiply(
            scores,
            self.query.block(batch, &queries, &features),
            Right::Plain(key.transposed(), scoring),
            tile,
        );
        // A mask of padding is the same for every query, and often hides nothing.
        let first_row = (batch * self.query.rows + first) * self.key.rows;
        let mask = self
            .mask
            .as_ref()
            .filter(|mask| !self.same_for_all || mask.has_effect::<T>(first_row, keys.len(), tile));
        vectorize(
            #[inline(always)]
            |fused| {
                for (query, row) in queries.clone().zip(scores.chunks_exact_mut(keys.len())) {
                    let (seen, future) = row.split_at_mut(seen_by(query));
                    in_runs(
                        future.len(),
                        #[inline(always)]
                        |run| future[run].fill(T::LOWEST),
                    );
                    scale(seen, T::of(self.scale));
                    let start = first_row + (query - first) * self.key.rows;
                    if let Some(mask) = mask {
                        mask.apply_to_row(seen, start, tile);
                    }
                    let max = Max::row(seen);
                    if size_of::<T>() == 4 && !max.to_f64().is_finite() {
                        tasks::set_all(seen, T::ZERO);
                        if let Some(mask) = mask {
                            mask.apply_to_row(seen, start, tile);
                        }
                        let query = self.query.block(batch, &(query..query + 1), &features);
                        rescore(seen, query, key, self.scale);
                        continue;
                    }
                    // A query that sees no key has weights that stay zero.
                    let shift = if max == T::LOWEST { T::ZERO } else { max };
                    in_runs(
                        seen.len(),
                        #[inline(always)]
                        |run| seen[run].iter_mut().for_each(|score| *score = *score - shift),
                    );
                }
                // Rows shorter than a few vectors still fill them, since this runs over all at once.
                for run in cancel::chunks_mut(scores) {
                    run.iter_mut().for_each(|score| *score = maths::exp(fused, *score));
                }
                for row in scores.chunks_exact_mut(keys.len()) {
                    let sum = Sum::row(row);
                    scale(row, if sum == T::ZERO { sum } else { T::of(1.0) / sum });
                }
            },
        );
        let value = self.value.block(batch, &keys, &(0..width));
        multiply(out, Matrix::dense(scores, keys.len()), Right::Plain(value, weighing), tile);
        if self.causal || self.mask.is_some() {
            leave_out_hidden(out, scores, value);
        }
    }
}

/// Finds in `f64` the scores of one `query`, which may have overflowed, less the greatest of them.
/// They replace the `terms` that the mask adds.
#[cold]
#[inline(never)]
fn rescore<T: Real>(terms: &mut [T], query: Matrix<T>, key: Matrix<T>, scale: f64) {
    let features = query.shape()[1];
    let score = |n: usize, term: T| {
        cancel::poll(features);
        if term == T::LOWEST {
            return f64::NEG_INFINITY;
        }
        let product = |i| query.element(0, i).to_f64() * key.element(n, i).to_f64();
        (0..features).map(product).sum::<f64>() * scale + term.to_f64()
    };
    let mut max = f64::NEG_INFINITY;
    for (n, &term) in terms.iter().enumerate() {
        match score(n, term) {
            score if score.is_nan() => return tasks::set_all(terms, T::of(score)),
            score => max = max.max(score),
        }
    }
    let shift = if max == f64::NEG_INFINITY { 0.0 } else { max };
    for (n, term) in terms.iter_mut().enumerate() {
        *term = T::of(score(n, *term) - shift);
    }
}

/// Weighs the values again for each query that got NaN, without those whose weight is zero.
fn leave_out_hidden<T: Real>(out: &mut [T], weights: &[T], value: Matrix<T>) {
    let has_nan = |answers: &[T]| answers.iter().fold(false, |any, x| any | x.is_nan());
    if !vectorize(
        #[inline(always)]
        |_| has_nan(out),
    ) {
        return;
    }
    let [keys, width] = value.shape();
    for (answers, weights) in out.chunks_exact_mut(width).zip(weights.chunks_exact(keys)) {
        if !has_nan(answers) || has_nan(weights) {
            continue;
        }
        cancel::poll(keys * width);
        answers.fill(T::ZERO);
        for (key, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != T::ZERO) {
            for (column, answer) in answers.iter_mut().enumerate() {
                *answer = *answer + weight * value.element(key, column);
            }
        }
    }
}

#[inline(always)]
fn scale<T: Real>(row: &mut [T], factor: T) {
    in_runs(
        row.len(),
        #[inline(always)]
        |run| softmax::scale(&mut row[run], factor),
    );
}

impl Mask<'_> {
    /// Whether any of its `len` elements from `start` changes a score.
    fn has_effect<T: Real>(&self, start: usize, len: usize, tile: &mut [u8]) -> bool {
        (0..len).step_by(TILE).any(|done| match self {
            Self::Keep(mask) => mask.read(start + done, TILE.min(len - done), tile).contains(&0),
            Self::Add(mask) => {
                cast_slice::<_, T>(mask.read(start + done, TILE.min(len - done), tile))
                    .iter()
                    .any(|&term| term != T::ZERO)
            }
        })
    }

    #[inline(always)]
    fn apply_to_row<T: Real>(&self, scores: &mut [T], start: usize, tile: &mut [u8]) {
        for (n, part) in scores.chunks_mut(TILE).enumerate() {
            self.apply(part, start + n * TILE, tile);
        }
    }

    #[inline(always)]
    fn apply<T: Real>(&self, scores: &mut [T], start: usize, tile: &mut [u8]) {
        let len = scores.len();
        match self {
            Self::Keep(mask) => {
                for (score, &keep) in scores.iter_mut().zip(mask.read(start, len, tile)) {
                    // A choice between bits, which unlike a choice to store is done in vectors.
                    *score = std::hint::select_unpredictable(keep != 0, *score, T::LOWEST);
                }
            }
            Self::Add(mask) => {
                let terms = cast_slice::<_, T>(mask.read(start, len, tile));
                for (score, &term) in scores.iter_mut().zip(terms) {
                    // Minus infinity hides even a score that is not finite.
                    *score =
                        std::hint::select_unpredictable(term == T::LOWEST, term, *score + term);
                }
            }
        }
    }
}
