//! Results whose shapes depend on elements, for which the host waits.

use tenure_backend::errors;
use tenure_ir::{BinaryOp, DType, Extremum, Layout, MapOp, ReduceOp, Result};
use tenure_memory::Array;

use super::elementwise::evaluate;
use super::index::{integer, scatter};
use super::reduce::reduce;
use super::scan::scan;
use super::transfer::element;
use crate::launch::{Launch, type_name};
use crate::program::Formula;
use crate::queue::Queue;

pub(crate) fn nonzero(queue: Queue, mask: &Array) -> Result<Array> {
    let found = true_positions(queue.temporary(), mask)?;
    queue.build(DType::Int64, Layout::contiguous(&[mask.rank(), found.size()])?, |out| {
        for (axis, (dim, step)) in Layout::contiguous(mask.shape())?.axes().enumerate() {
            let mut formula = Formula::default();
            let position = formula.input(found.clone());
            let steps = formula.step(
                MapOp::Binary(BinaryOp::FloorDivide),
                DType::Int64,
                [position, integer(step as i64)],
            );
            formula.step(
                MapOp::Binary(BinaryOp::Remainder),
                DType::Int64,
                [steps, integer(dim as i64)],
            );
            evaluate(queue, &formula, &out.view(out.layout().narrow(0, axis, 1)))?;
        }
        Ok(())
    })
}

pub(crate) fn run_bounds(queue: Queue, sorted: &Array) -> Result<Array> {
    let flags = queue.scratch(DType::Bool, sorted.size() + 1)?;
    Launch::new(queue, "sort", format!("FlagRuns<{}>", type_name(sorted.dtype())))
        .pointer(sorted)
        .sizes([sorted.size()])
        .pointer(&flags)
        .run(flags.size())?;
    true_positions(queue, &flags)
}

/// The row-major numbers of the true elements of the contiguous `mask`.
fn true_positions(queue: Queue, mask: &Array) -> Result<Array> {
    let flags = mask.view(mask.layout().merged());
    let counts = scan(queue.temporary(), ReduceOp::Sum, DType::Int64, &flags, 0)?;
    let count =
        mask.size().checked_sub(1).map_or(Ok(0u64), |last| element(queue, &counts, last))?;
    queue.build(DType::Int64, Layout::contiguous(&[count as usize])?, |out| {
        Launch::new(queue, "index", "Compact")
            .pointer(&counts)
            .sizes([mask.size()])
            .pointer(out)
            .run(mask.size())
    })
}

/// With `weights` it is a primitive, and then `least` is the number of bins.
pub(crate) fn bincount(
    queue: Queue,
    x: &Array,
    weights: Option<&Array>,
    least: usize,
) -> Result<Array> {
    let extreme = |end| {
        let op = ReduceOp::Extreme(end);
        let found = reduce(queue.temporary(), op, DType::Int64, x, &[0], Layout::contiguous(&[])?)?;
        element::<i64>(queue, &found, 0)
    };
    if let lowest @ ..0 = extreme(Extremum::Min)? {
        return Err(errors::negative_bin(lowest));
    }
    let needed = usize::try_from(extreme(Extremum::Max)?).map_or(0, |highest| highest + 1);
    let dtype = weights.map_or(DType::Int64, Array::dtype);
    queue.build(dtype, Layout::contiguous(&[needed.max(least)])?, |out| {
        queue.submit(|gpu| gpu.set_bytes(queue.address(out), out.size() * dtype.size(), 0))?;
        match weights {
            Some(weights) => scatter(queue, &out.view(out.layout().permute(&[])), x, weights, true),
            None => Launch::new(queue, "index", "CountBins")
                .pointer(x)
                .sizes([x.size()])
                .pointer(out)
                .run(x.size()),
        }
    })
}
