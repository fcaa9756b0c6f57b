//! Running sums and products along one axis.

use tenure_ir::{DType, ReduceOp, Result};
use tenure_memory::Array;

use super::elementwise::dense;
use super::reduce::fold_name;
use crate::launch::{Launch, type_name};
use crate::queue::Queue;

const WARP: usize = 32;

/// The elements that one thread scans, and those that one warp does.
const THREAD_SEGMENT: usize = 64;
const WARP_SEGMENT: usize = 1024;

/// With this many columns in all, a thread for each fills a device.
const ENOUGH_COLUMNS: usize = 1 << 15;

pub(crate) fn scan(
    queue: Queue,
    op: ReduceOp,
    dtype: DType,
    x: &Array,
    axis: usize,
) -> Result<Array> {
    queue.build(dtype, x.layout().dense()?, |out| {
        let x = if x.dtype() == dtype { x.clone() } else { dense(queue, x, dtype)? };
        let columns = x.shape()[axis + 1..].iter().product();
        scan_into(queue, op, &x, [x.shape()[axis], columns], out)
    })
}

/// `out` may be `x`.
fn scan_into(
    queue: Queue,
    op: ReduceOp,
    x: &Array,
    [len, columns]: [usize; 2],
    out: &Array,
) -> Result<()> {
    let (lines, by_warps) = (x.size() / len, columns == 1 && len > THREAD_SEGMENT);
    let segment = match by_warps {
        true => WARP_SEGMENT,
        false if lines >= ENOUGH_COLUMNS => len,
        false => THREAD_SEGMENT,
    };
    let segments = len.div_ceil(segment);
    let wide = if x.dtype().is_float() { DType::Float64 } else { x.dtype() };
    let fold = format!("{}, {}", fold_name(op, wide), type_name(x.dtype()));
    let totals = (segments > 1).then(|| queue.scratch(wide, lines * segments)).transpose()?;
    let form = if by_warps { "Rows" } else { "Columns" };
    let mut launch = Launch::new(queue, "scan", format!("Scan{form}<{fold}>"));
    launch
        .view(x)
        .sizes([lines / columns, len, segment])
        .divisor(segments)
        .pointer(out)
        .optional(totals.as_ref());
    match by_warps {
        true => launch.run(lines * segments * WARP)?,
        false => launch.divisor(columns).run(lines * segments)?,
    }
    let Some(totals) = totals else { return Ok(()) };
    scan_into(queue, op, &totals, [segments, columns], &totals)?;
    Launch::new(queue, "scan", format!("Carry<{fold}>"))
        .pointer(out)
        .pointer(&totals)
        .sizes([out.size(), segments])
        .divisor(len)
        .divisor(segment)
        .divisor(columns)
        .run(out.size())
}
