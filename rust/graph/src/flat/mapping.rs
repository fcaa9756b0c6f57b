//! Emitting a function for every slice of some arrays at once.

use tenure_ir::{Extremum, ReduceOp, Result, Tuple, ensure};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Routine};
use tenure_transforms::{Draws, Value, batched};

/// The results of [`Call::Map`](super::graph::Call::Map), whose `body` takes and gives real arrays.
pub(super) fn emit(
    builder: &Builder,
    body: &dyn Routine,
    draws: Draws,
    [counts, mapped]: [usize; 2],
    operands: &[Array],
) -> Result<Vec<Array>> {
    let batch = counts..counts + mapped;
    let size = operands[counts].shape().first().copied().unwrap_or(0);
    for x in &operands[batch.clone()] {
        ensure!(
            x.shape().first() == Some(&size),
            Shape,
            "the mapped axes must have one size, but one has {size} and another input has shape {}",
            Tuple(x.shape())
        );
    }
    let input =
        |(n, x): (usize, &Array)| Value { array: x.clone(), is_batched: batch.contains(&n) };
    let inputs = Vec::from_iter(operands.iter().enumerate().map(input));
    let outputs = batched(builder, size, draws, &|x| body.emit(builder, x), &inputs)?;
    let result = |(n, y): (usize, Value)| match n < counts {
        false => y.stacked(size),
        true if size == 0 => Ok(operands[n].clone()),
        // A generator goes on after the example that drew most often.
        true => {
            let (cx, all) = (Context::planning(builder).on(y.array.device())?, y.stacked(size)?);
            cx.reduce(ReduceOp::Extreme(Extremum::Max), all.dtype(), &all, &[0], &all.shape()[1..])
        }
    };
    outputs.into_iter().enumerate().map(result).collect()
}
