//! Storing large weights as a layer reads them, so that only plans for few rows need a packed copy.
//!
//! That halves their memory, and costs about a twelfth of the speed. It is done for external data, which
//! is how large models come.

use rustc_hash::FxHashMap;
use tenure_formats::Supply;
use tenure_ir::{Dims, Layer, Result, shape};
use tenure_memory::Array;
use tenure_ops::Context;
use tenure_ops::views::{narrow, permuted};

use crate::file::external::Folder;
use crate::file::proto::{Graph, Node};
use crate::file::tensors::FLOAT;

/// Fewer weights are packed, which is faster while they stay in a cache.
const LEAST_WEIGHTS: usize = 1 << 18;

/// Arranges those of a graph's external initializers that only layers read. Each is then among the `sieved`.
pub(super) fn arrange(
    supply: Supply,
    graph: &mut Graph,
    folder: &mut Folder,
    sieved: &mut Vec<Array>,
) -> Result<()> {
    let mut axes = FxHashMap::default();
    for node in &graph.nodes {
        for (n, input) in node.inputs.iter().enumerate() {
            let axis = filter_axis(node).filter(|_| n == 1);
            axes.entry(input)
                .and_modify(|known| *known = axis.filter(|_| *known == axis))
                .or_insert(axis);
        }
    }
    for tensor in graph
        .initializers
        .iter_mut()
        .filter(|tensor| (tensor.data_type, tensor.location) == (FLOAT, 1))
    {
        let size = tensor.dims.iter().fold(1usize, |size, &dim| size.saturating_mul(dim as usize));
        let is_large = |&axis: &usize| {
            size >= LEAST_WEIGHTS && (2..=4 - 2 * axis).contains(&tensor.dims.len())
        };
        let Some(axis) = axes.get(&tensor.name).copied().flatten().filter(is_large) else {
            continue;
        };
        if tensor.dims[axis] % 16 != 0 {
            continue;
        }
        let about =
            |error: tenure_ir::Error| error.about(format_args!("the tensor '{}'", tensor.name));
        let x = folder.read(supply, tensor).map_err(about)?;
        sieved.push(supply.retrying(|to| in_rows(Context::new(to), &x, axis))?);
        (tensor.location, tensor.sieved) = (0, Some(sieved.len() as u64 - 1));
    }
    Ok(())
}

/// The axis of a node's second input along which its filters lie, if it is a layer.
fn filter_axis(node: &Node) -> Option<usize> {
    let is_transposed = node.attribute("transB").is_some_and(|flag| flag.int != Some(0));
    match &node.op_type[..] {
        "Conv" | "FusedConv" => Some(0),
        "MatMul" | "FusedMatMul" | "Gemm" | "FusedGemm" => Some(usize::from(!is_transposed)),
        _ => None,
    }
}

/// The same elements and shape, stored [in rows of filters](Layer::row_stride).
fn in_rows(cx: Context, x: &Array, axis: usize) -> Result<Array> {
    let order = Dims::from_iter((2..x.rank()).chain([1 - axis, axis]));
    let (source, last) = (permuted(x, &order), x.rank() - 1);
    let mut sizes = Dims::from_slice(source.shape());
    sizes[last] = Layer::row_length(x.shape()[axis]) - x.shape()[axis];
    let rows = cx.join(&[source, cx.fill(x.dtype(), &sizes, 0.into())?], last)?;
    Ok(permuted(&narrow(&rows, last, 0, x.shape()[axis]), &shape::inverse(&order)))
}
