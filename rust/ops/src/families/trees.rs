//! Forests and boosted trees.
#![expect(clippy::too_many_arguments, reason = "an ensemble is four tables")]

use tenure_ir::{DType, Extremum, Primitive, ReduceOp, Result, Tuple, ensure, error};
use tenure_memory::Array;

use crate::Context;
use crate::operation::operations;

operations!(
    /// Sends each row of `x` down some decision trees, and joins the leaves that it reaches into so many
    /// `outputs`. `aggregate` is `"sum"`, `"min"` or `"max"`.
    ///
    /// A row of `nodes` has four integers. The first is a column of `x`. The others say where to go if that
    /// element is at most the node's threshold, if it is greater, and if it is NaN. Each is a later node,
    /// or `-1 - n` for row `n` of `leaves`.
    ///
    /// A row of `trees` has two integers: where the tree starts, and the output that takes the first value
    /// of its leaf. Any further values go to the outputs that follow.
    ///
    /// It computes in `float64` if any operand has that dtype, and otherwise in `float32`. It runs on the
    /// CPU, and has no gradient.
    #[java(function)]
    pub fn tree_ensemble(
        cx: Context,
        x: &Array,
        nodes: &Array,
        thresholds: &Array,
        leaves: &Array,
        trees: &Array,
        outputs: i32,
        #[default("sum")] aggregate: &str,
    ) -> Result<Array> {
        let join = match aggregate {
            "sum" => ReduceOp::Sum,
            "min" => ReduceOp::Extreme(Extremum::Min),
            "max" => ReduceOp::Extreme(Extremum::Max),
            _ => {
                return Err(error!(
                    Argument,
                    "there is no aggregate '{aggregate}'. Use sum, min or max."
                ));
            }
        };
        let fits = matches!(
            (x.shape(), nodes.shape(), leaves.shape(), trees.shape()),
            ([_, (1..)], [(1..), 4], [(1..), (1..)], [_, 2])
        );
        ensure!(
            fits && thresholds.shape() == &nodes.shape()[..1],
            Shape,
            "it needs (rows, features), (nodes, 4), (nodes,), (leaves, values) and (trees, 2), with a \
             feature, a node and a value at least, not {}",
            [x, nodes, thresholds, leaves, trees].map(|x| Tuple(x.shape()).to_string()).join(", ")
        );
        for table in [nodes, trees] {
            ensure!(
                table.dtype() == DType::Int32,
                DType,
                "nodes and trees must be int32, not {}",
                table.dtype()
            );
        }
        ensure!(outputs > 0, Argument, "there must be one output at least, not {outputs}");
        let is_double = [x, thresholds, leaves].iter().any(|x| x.dtype() == DType::Float64);
        let (dtype, shape) = (
            if is_double { DType::Float64 } else { DType::Float32 },
            [x.shape()[0], outputs as usize],
        );
        if shape[0] == 0 {
            return cx.fill(dtype, &shape, 0.into());
        }
        let floats = |x: &Array| cx.dense(&cx.stop_gradient(x)?, dtype);
        let whole = |x: &Array| cx.dense(x, DType::Int32);
        let inputs =
            [floats(x)?, whole(nodes)?, floats(thresholds)?, floats(leaves)?, whole(trees)?];
        cx.apply_on_host(Primitive::Trees(join), &inputs, dtype, &shape)
    }
);
