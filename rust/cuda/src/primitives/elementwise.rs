//! Elementwise work and copies, as fused programs.

use std::slice;

use tenure_backend::Operand;
use tenure_ir::{Argument, DType, Layout, MapOp, Program, Result};
use tenure_memory::Array;

use crate::launch::Launch;
use crate::program::{Bound, Formula};
use crate::queue::Queue;

/// A lone operation converts an operand of fewer elements than this first. That takes less time than
/// compiling a kernel for each mix of dtypes.
const LEAST_FUSED_CAST: usize = 1 << 16;

/// Runs `program` into `outputs`, which nothing else refers to.
pub(crate) fn run_program(
    queue: Queue,
    (program, inputs): (&Program, &[Array]),
    outputs: &[Array],
) -> Result<()> {
    let size = outputs[0].size();
    if size == 0 {
        return Ok(());
    }
    if let ([step], [x], [out]) = (&program.steps[..], inputs, outputs)
        && (step.op, step.dtype) == (MapOp::Copy, x.dtype())
        && x.layout().is_contiguous()
        && out.layout().is_contiguous()
    {
        let (to, from) = (queue.address(out), queue.address(x));
        return queue.submit(|gpu| gpu.copy_bytes(to, from, size * x.dtype().size()));
    }
    let converted = convert_small(queue, program, inputs)?;
    let bound = Bound { program, inputs: converted.as_deref().unwrap_or(inputs), outputs };
    let lanes = bound.lanes(queue, size);
    let mut launch = Launch::new(queue, "map", format!("Map<Program, {lanes}>"));
    bound.add_to(&mut launch, lanes);
    launch.sizes([size]).run(size.div_ceil(lanes))
}

fn convert_small(queue: Queue, program: &Program, inputs: &[Array]) -> Result<Option<Vec<Array>>> {
    let [step] = &program.steps[..] else { return Ok(None) };
    let convert = |(n, x): (usize, &Array)| {
        let positions = (0..).zip(&step.arguments).filter(|(_, read)| **read == Argument::Input(n));
        match positions.map(|(position, _)| step.op.reads(position, step.dtype)).collect::<Vec<_>>()
            [..]
        {
            [(_, read_as)]
                if ![step.dtype, read_as].contains(&x.dtype()) && x.size() < LEAST_FUSED_CAST =>
            {
                copy(queue.temporary(), read_as, x.into(), x.layout().dense()?)
            }
            _ => Ok(x.clone()),
        }
    };
    (step.op != MapOp::Copy).then(|| inputs.iter().enumerate().map(convert).collect()).transpose()
}

/// Applies `op` in `dtype` to operands that broadcast to the row-major `layout`.
pub(crate) fn map(
    queue: Queue,
    op: MapOp,
    dtype: DType,
    operands: &[Operand],
    layout: Layout,
) -> Result<Array> {
    let formula = lone(op, dtype, operands, layout.shape())?;
    queue.build(op.result(dtype), layout, |out| evaluate(queue, &formula, out))
}

/// Broadcasts and casts `value` to the row-major `layout`.
pub(crate) fn copy(queue: Queue, dtype: DType, value: Operand, layout: Layout) -> Result<Array> {
    map(queue, MapOp::Copy, dtype, &[value], layout)
}

/// Broadcasts and casts `value` into the view `target`, whose storage nothing else may see.
pub(crate) fn write(queue: Queue, target: &Array, value: Operand) -> Result<()> {
    evaluate(queue, &lone(MapOp::Copy, target.dtype(), &[value], target.shape())?, target)
}

pub(crate) fn concat(
    queue: Queue,
    dtype: DType,
    parts: &[Array],
    axis: usize,
    layout: Layout,
) -> Result<Array> {
    queue.build(dtype, layout, |out| {
        let mut start = 0;
        for part in parts {
            let len = part.shape()[axis];
            write(queue, &out.view(out.layout().narrow(axis, start, len)), part.into())?;
            start += len;
        }
        Ok(())
    })
}

pub(super) fn evaluate(queue: Queue, formula: &Formula, out: &Array) -> Result<()> {
    run_program(queue, formula.parts(), slice::from_ref(out))
}

/// `x` as `dtype` and in row-major order: itself, or else a temporary copy.
pub(super) fn dense(queue: Queue, x: &Array, dtype: DType) -> Result<Array> {
    if x.dtype() == dtype && x.layout().is_contiguous() {
        return Ok(x.clone());
    }
    copy(queue.temporary(), dtype, x.into(), x.layout().dense()?)
}

fn lone(op: MapOp, dtype: DType, operands: &[Operand], shape: &[usize]) -> Result<Formula> {
    let mut formula = Formula::default();
    let argument = |operand: &Operand| {
        Ok(match *operand {
            Operand::Number(number) => Argument::Number(number),
            Operand::Array(x) if x.shape() == shape => formula.input(x.clone()),
            Operand::Array(x) => formula.input(x.view(x.layout().broadcast_to(shape)?)),
        })
    };
    let arguments = operands.iter().map(argument).collect::<Result<Vec<_>>>()?;
    formula.step(op, dtype, arguments);
    Ok(formula)
}
