//! Whole Jacobians, as one batch of backward passes or of forward ones.

use std::slice;

use tenure_ir::{CompareOp, DType, Dims, Number, Result};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_plan::{Builder, Instruction, Kind, Marker};

use crate::batch::pass::batched;
use crate::batch::value::{Draws, Value};
use crate::gradient::backward::gradients;
use crate::gradient::dependence::Dependence;
use crate::gradient::forward::tangents;

/// For each of `outputs` in turn, its derivative by each of `watched`. That has the axes of the output
/// and then those of the input, whose dtype it has.
pub fn jacobians(builder: &Builder, outputs: &[Array], watched: &[Array]) -> Result<Vec<Array>> {
    let size = |arrays: &[Array]| arrays.iter().map(Array::size).fold(0, usize::saturating_add);
    // The user's own rule may run backwards only. A body that has plans of its own may hide one.
    let is_custom =
        |of: &Instruction| matches!(of.kind, Kind::Mark(Marker::Custom { .. }) | Kind::Call(_));
    let start = Dependence::on(builder, watched)?.start;
    let has_rules = builder.list().instructions()[start..].iter().any(|of| of.any(&is_custom));
    let mut blocks = Vec::new();
    if has_rules || size(outputs) < size(watched) {
        for y in outputs {
            let row = |seed: &[Array]| gradients(builder, slice::from_ref(y), seed, watched);
            blocks.extend(along_each(builder, y, &row)?);
        }
    } else {
        let mut columns = Vec::new();
        for x in watched {
            let column = |seed: &[Array]| tangents(builder, outputs, seed, slice::from_ref(x));
            columns.push(along_each(builder, x, &column)?);
        }
        let batch_last =
            |x: &Array| x.view(x.layout().permute(&Dims::from_iter((1..x.rank()).chain([0]))));
        (0..outputs.len()).for_each(|n| blocks.extend(columns.iter().map(|of| batch_last(&of[n]))));
    }
    let pairs = outputs.iter().flat_map(|y| watched.iter().map(move |x| (y, x)));
    let shaped = |((y, x), block): ((&Array, &Array), Array)| {
        let cx = Context::planning(builder).on(block.device())?;
        let block = cx.reshape(&cx.cast(&block, x.dtype())?, &[y.shape(), x.shape()].concat())?;
        cx.transfer(&block, x.device())
    };
    pairs.zip(blocks).map(shaped).collect()
}

/// What `pass` gives for each seed like `x` that has a single 1, stacked on a new first axis.
fn along_each(
    builder: &Builder,
    x: &Array,
    pass: &dyn Fn(&[Array]) -> Result<Vec<Array>>,
) -> Result<Vec<Array>> {
    let (cx, size) = (Context::planning(builder).on(x.device())?, x.size());
    let dtype = x.dtype().widened();
    if size == 1 {
        let results = pass(&[cx.fill(dtype, x.shape(), 1.into())?])?;
        return results.into_iter().map(|y| Value::shared(y).stacked(1)).collect();
    }
    let across = cx.ramp(DType::Int64, size, Number::Int(0), Number::Int(1))?;
    let down = cx.reshape(&across, &[size, 1])?;
    let ones = cx.compare(CompareOp::Equal, DType::Int64, (&down).into(), (&across).into())?;
    let seeds = cx.reshape(&cx.cast(&ones, dtype)?, &[&[size], x.shape()].concat())?;
    // A loop that the pass runs again must draw what it drew the first time.
    let results = batched(builder, size, Draws::Shared, &|x| pass(&x), &[Value::batched(seeds)])?;
    results.iter().map(|y| y.stacked(size)).collect()
}
