//! How one operation is exported.

use tenure_ir::{DType, Result};

use super::arguments::{Arguments, refusal};

pub(super) struct Rule {
    /// Those of the operations that it serves, with spaces between them.
    pub(super) names: &'static str,
    pub(super) work: Work,
    pub(super) source: Source,
}

/// What an operation does with elements, which decides the dtype of its formula.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// It moves them as they are, in the dtype of its result.
    Moves,
    /// It computes in the [`wide`] dtype of its result.
    Computes,
    /// It finds positions or counts, in the [`wide`] dtype of its operands.
    Searches,
}

pub(super) enum Source {
    Fixed(&'static str),
    Made(fn(&Arguments) -> Result<String>),
}

pub(super) const fn fixed(work: Work, names: &'static str, formula: &'static str) -> Rule {
    Rule { names, work, source: Source::Fixed(formula) }
}

pub(super) const fn made(
    work: Work,
    names: &'static str,
    make: fn(&Arguments) -> Result<String>,
) -> Rule {
    Rule { names, work, source: Source::Made(make) }
}

/// A dtype that holds all of `dtype`'s values, and that runtimes have kernels for.
pub(super) fn wide(dtype: DType) -> Result<DType> {
    match dtype {
        DType::UInt64 => Err(refusal("of uint64")),
        _ if dtype.is_float() => Ok(dtype.widened()),
        _ => Ok(DType::Int64),
    }
}

/// The terms that `term` gives for the numbers below `count`, with commas between them.
pub(super) fn listed(count: usize, term: &dyn Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(term)).join(", ")
}

/// `x` with its axes in this `order`.
pub(super) fn transposed(x: &str, order: &[usize]) -> String {
    if order.is_sorted() { x.into() } else { format!("Transpose<perm={order:?}>({x})") }
}

/// `x`, of this `rank`, with two of its axes exchanged.
pub(super) fn swapped(x: &str, rank: usize, [first, second]: [usize; 2]) -> String {
    let mut order = Vec::from_iter(0..rank);
    order.swap(first, second);
    transposed(x, &order)
}

/// `x` with new axes of size 1 at these positions.
pub(super) fn unsqueezed(x: &str, axes: impl IntoIterator<Item = usize>) -> String {
    let axes = Vec::from_iter(axes);
    if axes.is_empty() { x.into() } else { format!("Unsqueeze({x}, {axes:?})") }
}

/// Defines `v` as `x` and `n` as the size of the argument `axis`, and gives that axis. Without one, `v` is flat.
pub(super) fn along(call: &Arguments) -> Result<(String, usize)> {
    let is_flat = !call.has("axis") || call.rank("x") == 0;
    let (x, axis) = if is_flat { ("Reshape(x, [-1])", 0) } else { ("x", call.axes("axis")?[0]) };
    Ok((format!("v = {x}; n = Gather(Shape(v), #{axis});"), axis))
}
