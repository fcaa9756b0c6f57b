//! The batching rules of the primitives that are not elementwise. Most take any leading axes as they are.

use std::slice;

use tenure_ir::{BinaryOp, Dims, Layout, Primitive, Result, optional};
use tenure_memory::Array;
use tenure_plan::{Builder, Draw};

use super::value::{Batch, Value, beside, moved};
use super::{indexing, products};

/// The results for all examples, each with the elements of a batch of arrays `like` these. `None` if
/// the primitive must run once for each example.
pub(super) fn rule(
    builder: &Builder,
    batch: Batch,
    primitive: &Primitive,
    draw: Option<&Draw>,
    x: &[Value],
    like: &[Array],
) -> Result<Option<Vec<Array>>> {
    use Primitive::*;
    let (x, count) = x.split_at(x.len() - usize::from(draw.is_some_and(|draw| draw.is_counted)));
    if count.iter().any(|count| count.is_batched) {
        return Ok(None);
    }
    draw.into_iter()
        .for_each(|&draw| builder.set_draw(draw, count.first().map(|n| n.array.clone())));

    let cx = beside(builder, like.first().unwrap_or_else(|| &x[0].array))?;
    // Launches it with the batch at this place among the axes of each result.
    let launch_at = |place: usize, primitive: Primitive, inputs: &[Array]| {
        let spec = |y: &Array| {
            let mut shape = y.shape().to_vec();
            shape.insert(place, batch.size);
            Ok((y.dtype(), Layout::contiguous(&shape)?))
        };
        let specs = like.iter().map(spec).collect::<Result<Vec<_>>>()?;
        let results = builder.launch(cx.device(), primitive, inputs, &specs)?;
        Ok::<_, tenure_ir::Error>(Vec::from_iter(results.iter().map(|y| moved(y, place, 0))))
    };
    let launch = |primitive, inputs: &[Array]| launch_at(0, primitive, inputs);
    let dense = |x: &[Value]| x.iter().map(|x| batch.dense(builder, x)).collect::<Result<Vec<_>>>();
    // All the examples of the first input as one longer first axis, and the shared rest.
    let merged = |axes: usize| {
        let (outer, inner) = x[0].array.shape().split_at(x[0].array.rank() - axes);
        let shape = [&[outer.iter().product()], inner].concat();
        let first = cx.reshape(&batch.dense(builder, &x[0])?, &shape)?;
        let rest = x[1..].iter().map(|x| x.array.clone());
        let (inputs, y) = (Vec::from_iter([first].into_iter().chain(rest)), &like[0]);
        let shape = [&shape[..1], &y.shape()[y.rank() - axes..]].concat();
        cx.apply(primitive.clone(), &inputs, y.dtype(), &shape).map(|y| vec![y])
    };
    let is_rest_shared = x.iter().skip(1).all(|x| !x.is_batched);
    let later = |axes: &Dims| Dims::from_iter(axes.iter().map(|axis| axis + 1));

    Ok(Some(match *primitive {
        Reduce { .. } | ArgReduce { .. } | Scan { .. }
            if batch.goes_last(x[0].shape(), [&x[0].array].into_iter()) =>
        {
            let turned = moved(&x[0].array, 0, x[0].shape().len());
            launch_at(like[0].rank(), primitive.clone(), &[turned])?
        }
        Reduce { op, ref axes } => launch(Reduce { op, axes: later(axes) }, &batch.stack(x)?)?,
        ArgReduce { end, ref axes } => {
            launch(ArgReduce { end, axes: later(axes) }, &batch.stack(x)?)?
        }
        Scan { op, axis } => launch(Scan { op, axis: axis + 1 }, &batch.stack(x)?)?,
        Concat { axis } => {
            let (parts, rank) = (batch.stack(x)?, like[0].rank());
            match batch.goes_last(like[0].shape(), parts.iter()) {
                true => {
                    let parts = Vec::from_iter(parts.iter().map(|x| moved(x, 0, rank)));
                    launch_at(rank, Concat { axis }, &parts)?
                }
                false => launch(Concat { axis: axis + 1 }, &parts)?,
            }
        }
        Fourier { kind, ref axes, scale } => {
            launch(Fourier { kind, axes: later(axes), scale }, &dense(x)?)?
        }
        Matmul | ChainMatmul => vec![products::rule(cx, batch, primitive, x, like[0].dtype())?],
        Take { axis } => vec![indexing::take(builder, batch, axis, x)?],
        Gather => vec![indexing::gather(builder, batch, x)?],
        Update { ref part } => vec![indexing::update(builder, batch, part, x)?],
        Scatter { ref slab, add } => vec![indexing::scatter(builder, batch, slab, add, x)?],

        Softmax | LogSoftmax if x[0].shape().is_empty() => {
            let column = cx.reshape(&batch.dense(builder, &x[0])?, &[batch.size, 1])?;
            vec![cx.apply(
                primitive.clone(),
                slice::from_ref(&column),
                column.dtype(),
                column.shape(),
            )?]
        }
        Normalize { .. } if is_rest_shared => merged(1)?,
        Normalize { affine, center, eps } => {
            let plain = Normalize { affine: [false; 2], center, eps };
            let mut y = launch(plain, &dense(&x[..1])?)?.remove(0);
            let mut row = vec![1; y.rank()];
            (row[0], row[y.rank() - 1]) = (batch.size, y.shape()[y.rank() - 1]);
            for (op, x) in
                [BinaryOp::Multiply, BinaryOp::Add].into_iter().zip(optional(affine, &x[1..]))
            {
                if let Some(x) = x {
                    let x = cx.reshape(&x.stacked(batch.size)?, &row)?;
                    y = cx.binary(op, y.dtype(), (&y).into(), (&x).into())?;
                }
            }
            vec![y]
        }
        Convolve { .. } if is_rest_shared => merged(3)?,
        QuantizedMatmul(_) | Trees(_) if is_rest_shared => merged(1)?,
        SearchSorted { .. } if !x[0].is_batched => {
            launch(primitive.clone(), &[x[0].array.clone(), batch.dense(builder, &x[1])?])?
        }
        CausalAttention { .. } => {
            launch(primitive.clone(), &[batch.stack(&x[..3])?, dense(&x[3..])?].concat())?
        }
        Copy | Offsets { .. } | Complex(_) | Attention { .. } | Factorize(_) => {
            launch(primitive.clone(), &batch.stack(x)?)?
        }
        Transfer
        | Random(_)
        | Integers { .. }
        | Categorical { .. }
        | Softmax
        | LogSoftmax
        | LabelLosses { .. }
        | Quantize(_)
        | Dequantize(_)
        | Pool { .. }
        | Unpool { .. }
        | Unfold { .. }
        | Fold { .. }
        | Sort { .. }
        | Argsort { .. }
        | TopK(_)
        | Check(_) => launch(primitive.clone(), &dense(x)?)?,
        _ => return Ok(None),
    }))
}
