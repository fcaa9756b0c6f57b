//! Factorizations of a stack of matrices, each on one thread. They can be cancelled only between
//! matrices.

use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use tenure_ir::{DType, Dims, Error, Factorization, Layout, Result, Tuple, cancel, ensure, error};
use tenure_linalg::{Failure, Problem};
use tenure_memory::{Allocator, Array};

use crate::source::{Source, TILE_BYTES};
use crate::tasks::{self, Cost};
use tenure_backend::with_stack;
use tenure_ir::locked;

/// More than any memory holds, and few enough that no sum of scratch sizes overflows. Only a
/// broadcast matrix can have more.
const MOST_ELEMENTS: usize = 1 << 44;

/// The algorithms recurse, and `svd` takes nearly all the stack that the JVM guarantees on Windows.
const STACK: usize = 96 << 10;

/// The `float64` answers to `question` about each matrix of `a`, shaped `[.., m, n]`. Any
/// right-hand sides `b` are shaped `[.., m, p]`, with the same leading axes.
///
/// If several matrices have no answer, the error names the first.
pub fn factorize(
    allocator: Allocator,
    question: Factorization,
    a: &Array,
    b: Option<&Array>,
) -> Result<Vec<Array>> {
    let (batch, &[m, n]) = a.shape().split_last_chunk().expect("two axes");
    let p = b.map_or(0, |b| b.shape()[b.rank() - 1]);
    let problem = Problem { question, rows: m, columns: n, sides: p };
    ensure!(
        (m * n).max(m * p) <= MOST_ELEMENTS,
        TooLarge,
        "no memory could hold a copy of {m} rows of {} elements",
        n.max(p)
    );
    // The tasks below write every element.
    let unwritten = |shape: &Vec<usize>| {
        let layout = Layout::contiguous(&[batch, shape].concat())?;
        Array::build(allocator, DType::Float64, layout, |_| Ok(()))
    };
    let mut answers = question.shapes(m, n, p).iter().map(unwritten).collect::<Result<Vec<_>>>()?;
    if answers.iter().all(|answer| answer.size() == 0) {
        return Ok(answers);
    }

    let count: usize = batch.iter().product();
    let mut unclaimed: [&mut [f64]; 4] = Default::default();
    for (slot, answer) in unclaimed.iter_mut().zip(&mut answers) {
        *slot = cast_slice_mut(answer.storage_mut().expect("it is new"));
    }
    let lens = unclaimed.each_ref().map(|answer| answer.len() / count);

    // Capped at a second, so that sums of it stay in range.
    let cost = Cost((m * (n + p)).saturating_mul(2000 + 100 * m.min(n)).min(1 << 40) + 200_000);
    let (per_task, mut next) = (cost.task_len(1), 0);
    let tasks = (0..count.div_ceil(per_task)).map(move |_| {
        let matrices = next..count.min(next + per_task);
        next = matrices.end;
        (take(&mut unclaimed, lens.map(|len| len * matrices.len())), matrices)
    });

    let source = |x| Source::new(x, x.layout(), DType::Float64);
    let (a_source, b_source) = (source(a), b.map_or(Source::flat(&[], 8), source));
    let (a_bytes, b_bytes) = (m * n * 8, m * p * 8);
    let scratch = a_bytes + b_bytes + problem.scratch().max(TILE_BYTES);
    let refused = Mutex::new(None::<(usize, Failure)>);
    tasks::for_each(allocator, cost.threads(count), scratch, tasks, |task, scratch| {
        let (mut answers, matrices) = task;
        if locked(&refused).is_some_and(|(first, _)| first < matrices.start) {
            return;
        }
        let (a, scratch) = scratch.split_at_mut(a_bytes);
        let (b, scratch) = scratch.split_at_mut(b_bytes);
        for i in matrices {
            cancel::poll(cost.0 / 1000);
            a_source.read_into(i * m * n, a, scratch);
            b_source.read_into(i * m * p, b, scratch);
            let answers = take(&mut answers, lens);
            let answer = || problem.answer(cast_slice(a), cast_slice(b), answers, scratch);
            if let Err(why) = with_stack(STACK, answer) {
                let first = &mut *locked(&refused);
                *first = Some(first.map_or((i, why), |first| first.min((i, why))));
                return;
            }
        }
    })?;
    let refused = *locked(&refused);
    refused.map_or(Ok(answers), |(i, why)| Err(explain(why, i, batch)))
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
