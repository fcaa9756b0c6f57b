//! Factorizations of a stack of matrices. Threads share out the matrices, or the work on a single one.
//!
//! They can be cancelled between matrices, and between the pieces of work that are shared.

use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_backend::{Outputs, with_stack};
use tenure_ir::{
    DType, Dims, Error, Factorization, Layout, Result, Tuple, cancel, ensure, error, locked,
};
use tenure_linalg::{Failure, Problem, Task, Team};
use tenure_memory::Array;

use crate::access::source::{Source, TILE_BYTES};
use crate::runtime::mode::{Mode, Outcome};
use crate::runtime::tasks::{Cost, Division, for_each};
use crate::runtime::threads;

/// More than any memory holds, and few enough that no sum of scratch sizes overflows. Only a
/// broadcast matrix can have more.
const MOST_ELEMENTS: usize = 1 << 44;

/// The algorithms recurse, and `svd` takes nearly all the stack that the JVM guarantees on Windows.
const STACK: usize = 96 << 10;

/// The `float64` results of a factorization of each matrix of `a`, shaped `[.., m, n]`. Any
/// right-hand sides `b` are shaped `[.., m, p]`, with the same leading axes.
///
/// If it fails for several matrices, the error names the first.
pub fn factorize<M: Mode>(
    mode: M,
    kind: Factorization,
    a: &Array,
    b: Option<&Array>,
) -> Outcome<M, Outputs> {
    let (batch, &[m, n]) = a.shape().split_last_chunk().expect("two axes");
    let p = b.map_or(0, |b| b.shape()[b.rank() - 1]);
    let problem = Problem { kind, rows: m, columns: n, sides: p };
    ensure!(
        (m * n).max(m * p) <= MOST_ELEMENTS,
        TooLarge,
        "no memory could hold a copy of {m} rows of {} elements",
        n.max(p)
    );
    let (shapes, count) = (kind.shapes(m, n, p), batch.iter().product::<usize>());
    let has_work = shapes.iter().any(|shape| !shape.contains(&0));

    // Capped at a second, so that sums of it stay in range.
    let cost = Cost((m * (n + p)).saturating_mul(2000 + 100 * m.min(n)).min(1 << 40) + 200_000);
    let per_task = cost.task_len(1);
    let tasks = if has_work { count.div_ceil(per_task) } else { 0 };
    let (a_bytes, b_bytes) = (m * n * 8, m * p * 8);
    let size = |shape: &Vec<usize>| shape.iter().fold(1, |size, &dim| dim.saturating_mul(size));
    let scratch = match tasks {
        0 => 0,
        // The scratch for such a result could not even be counted. Allocating the result fails first.
        _ if shapes.iter().any(|shape| size(shape) > MOST_ELEMENTS) => usize::MAX,
        _ => a_bytes + b_bytes + problem.scratch().max(TILE_BYTES),
    };
    let division = Division::new(cost.threads(count), tasks, scratch);

    mode.declare_or_run(
        || Ok(division.scratch()),
        |allocator| {
            let unwritten = |shape: &Vec<usize>| {
                Array::unwritten(
                    allocator,
                    DType::Float64,
                    Layout::contiguous(&[batch, shape].concat())?,
                )
            };
            let mut results = shapes.iter().map(unwritten).collect::<Result<Outputs>>()?;
            let mut unclaimed: [&mut [f64]; 4] = Default::default();
            for (slot, result) in unclaimed.iter_mut().zip(&mut results) {
                *slot = cast_slice_mut(result.storage_mut().expect("it is new"));
            }
            let lens = unclaimed.each_ref().map(|result| result.len() / count.max(1));
            let mut next = 0;
            let tasks = (0..tasks).map(move |_| {
                let matrices = next..count.min(next + per_task);
                next = matrices.end;
                (take(&mut unclaimed, lens.map(|len| len * matrices.len())), matrices)
            });

            let source = |x| Source::of(x, DType::Float64);
            let (a_source, b_source) = (source(a), b.map_or(Source::flat(&[], 8), source));
            let failed = Mutex::new(None::<(usize, Failure)>);
            division.run(allocator, tasks, |(mut results, matrices), scratch| {
                if locked(&failed).is_some_and(|(first, _)| first < matrices.start) {
                    return;
                }
                let (a, scratch) = scratch.split_at_mut(a_bytes);
                let (b, scratch) = scratch.split_at_mut(b_bytes);
                for i in matrices {
                    cancel::poll(cost.0 / 1000);
                    a_source.read_into(i * m * n, a, scratch);
                    b_source.read_into(i * m * p, b, scratch);
                    let results = take(&mut results, lens);
                    let solve = || {
                        problem.solve(Team(&share), cast_slice(a), cast_slice(b), results, scratch)
                    };
                    if let Err(why) = with_stack(STACK, solve) {
                        let first = &mut *locked(&failed);
                        *first = Some(first.map_or((i, why), |first| first.min((i, why))));
                        return;
                    }
                }
            })?;
            let failed = *locked(&failed);
            failed.map_or(Ok(results), |(i, why)| Err(explain(why, i, batch)))
        },
    )
}

fn share(count: usize, task: Task) {
    for_each(threads::count(), 0..count, task);
}

/// Splits so many elements off the front of each slice.
fn take<'a>(slices: &mut [&'a mut [f64]; 4], lens: [usize; 4]) -> [&'a mut [f64]; 4] {
    std::array::from_fn(|i| slices[i].split_off_mut(..lens[i]).expect("room for each matrix"))
}

fn explain(why: Failure, mut index: usize, batch: &[usize]) -> Error {
    let mut position = Dims::from_slice(batch);
    for digit in position.iter_mut().rev() {
        (*digit, index) = (index % *digit, index / *digit);
    }
    let matrix = match batch {
        [] => "the matrix".into(),
        _ => format!("matrix {} of the batch", Tuple(&position)),
    };
    match why {
        Failure::Singular => error!(Argument, "{matrix} is singular. Use lstsq or pinv."),
        Failure::Indefinite(order) => error!(
            Argument,
            "{matrix} is not positive definite: its leading minor of order {order} is not \
             positive. If rounding is the cause, add a small multiple of the identity."
        ),
        Failure::NotFinite => error!(Argument, "{matrix} holds NaN or an infinity"),
        Failure::NoConvergence => error!(Argument, "the iteration for {matrix} did not converge"),
    }
}
