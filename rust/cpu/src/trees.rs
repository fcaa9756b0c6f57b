//! Ensembles of decision trees. A row goes down several trees side by side, with no branch to mispredict.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice_mut;
use tenure_ir::{Extremum, Layout, ReduceOp, Result, cancel, ensure};
use tenure_memory::{Allocator, Array};

use crate::access::element::with_float;
use crate::access::real::Real;
use crate::access::source::elements;
use crate::runtime::tasks::{self, Cost, Split};

/// The trees that a row goes down at once.
const LANES: usize = 8;

/// The rows that go down some trees while those are in the cache.
const ROWS: usize = 64;

/// Joins the leaves that each row of the first input reaches. The others are the nodes, the
/// thresholds, the leaves and the trees of `tree_ensemble` in `tenure-ops`. All are contiguous, and
/// none of the rows, the nodes and the leaves is empty.
pub(crate) fn predict(
    allocator: Allocator,
    join: ReduceOp,
    inputs: &[Array],
    layout: Layout,
) -> Result<Array> {
    let [x, nodes, thresholds, leaves, trees] = inputs else { unreachable!("it has five inputs") };
    let (outputs, features, is_broken) = (layout.shape()[1], x.shape()[1], AtomicBool::new(false));
    let cost = Cost(trees.shape()[0].saturating_mul(8000 + 300 * leaves.shape()[1]) / outputs);
    let split = Split { width: x.dtype().size(), unit: outputs, cost, scratch: 0 };
    let result = Array::build(allocator, x.dtype(), layout, |out| {
        with_float!(x.dtype(), T => {
            let forest = Forest::<T> {
                nodes: elements(nodes),
                thresholds: elements(thresholds),
                leaves: elements(leaves),
                trees: elements(trees),
                width: leaves.shape()[1],
                sizes: [features, outputs],
                join,
            };
            // Tasks of a few rows would each read all the trees.
            let rows = (x.shape()[0] / 8).clamp(1, ROWS);
            Split { unit: outputs * rows, ..split }.fill(allocator, out, |start, out, _| {
                let x = elements::<T>(x)[start / outputs * features..].chunks(ROWS * features);
                for (out, x) in cast_slice_mut(out).chunks_mut(ROWS * outputs).zip(x) {
                    if forest.predict(out, x).is_none() {
                        is_broken.store(true, Relaxed);
                    }
                }
            })
        })
    })?;
    ensure!(
        !is_broken.into_inner(),
        Index,
        "a tree has a node, a feature, a leaf or an output that is out of range, or a child that does \
         not come after its parent"
    );
    Ok(result)
}

struct Forest<'a, T> {
    nodes: &'a [[i32; 4]],
    thresholds: &'a [T],
    leaves: &'a [T],
    trees: &'a [[i32; 2]],
    /// The values in a leaf.
    width: usize,
    /// The features and the outputs of a row.
    sizes: [usize; 2],
    join: ReduceOp,
}

impl<T: Real> Forest<'_, T> {
    /// `None` if a tree is malformed.
    fn predict(&self, out: &mut [T], x: &[T]) -> Option<()> {
        let [features, outputs] = self.sizes;
        let start = match self.join {
            ReduceOp::Extreme(Extremum::Max) => T::LOWEST,
            ReduceOp::Extreme(Extremum::Min) => T::HIGHEST,
            _ => T::ZERO,
        };
        tasks::set_all(out, start);
        for trees in self.trees.chunks(LANES) {
            cancel::poll(out.len() * 64);
            let mut roots = [-1; LANES];
            roots.iter_mut().zip(trees).for_each(|(root, tree)| *root = tree[0]);
            for (out, row) in out.chunks_exact_mut(outputs).zip(x.chunks_exact(features)) {
                for (&leaf, &[_, first]) in self.descend(roots, row)?.iter().zip(trees) {
                    let values =
                        self.leaves.get(!leaf as usize * self.width..)?.get(..self.width)?;
                    let out = out.get_mut(first as usize..)?.get_mut(..self.width)?;
                    if let (ReduceOp::Sum, [out], &[value]) = (self.join, &mut *out, values) {
                        *out = *out + value;
                        continue;
                    }
                    for (out, &value) in out.iter_mut().zip(values) {
                        *out = match self.join {
                            ReduceOp::Extreme(Extremum::Max) => out.maximum(value),
                            ReduceOp::Extreme(Extremum::Min) => out.minimum(value),
                            _ => *out + value,
                        };
                    }
                }
            }
        }
        Some(())
    }

    /// The leaves, which are negative, that a `row` reaches from some nodes.
    #[inline(always)]
    fn descend(&self, mut places: [i32; LANES], row: &[T]) -> Option<[i32; LANES]> {
        let thresholds = &self.thresholds[..self.nodes.len()];
        let mut turns = 0usize;
        loop {
            let (mut all, mut goes_back) = (-1, false);
            for place in &mut places {
                // One that has arrived tests the first node again, and stays.
                let at = (*place).max(0) as usize;
                let &[feature, low, high, missing] = self.nodes.get(at)?;
                let value = *row.get(feature as usize)?;
                let child = select_unpredictable(value <= thresholds[at], low, high);
                let child = select_unpredictable(value.is_nan(), missing, child);
                goes_back |= child as u32 <= at as u32;
                *place = select_unpredictable(*place < 0, *place, child);
                all &= *place;
            }
            if goes_back || all < 0 {
                return (!goes_back).then_some(places);
            }
            turns += 1;
            if turns.is_multiple_of(1024) {
                cancel::poll(cancel::STEP);
            }
        }
    }
}
