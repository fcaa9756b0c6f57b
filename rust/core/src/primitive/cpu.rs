//! Each primitive's kernel on the CPU.

use smallvec::smallvec;
use tenure_cpu::{self as cpu, Epilogue, Stream};
use tenure_ir::Result;
use tenure_memory::{Allocator, Array};

use super::{Outputs, Primitive, Spec, chain, optional};

impl Primitive {
    pub(super) fn run_on_cpu(
        &self,
        allocator: Allocator,
        x: &[Array],
        (dtype, layout): Spec,
        stream: Stream,
    ) -> Result<Outputs> {
        use Primitive::*;
        let result = match *self {
            Copy => cpu::copy(allocator, dtype, (&x[0]).into(), layout),
            Ramp { start, step } => cpu::ramp(allocator, dtype, layout.size(), start, step),
            Random(from) => cpu::random(allocator, stream, from, dtype, layout),
            Integers { low, count } => cpu::integers(allocator, stream, low, count, dtype, layout),
            Permutation => cpu::permutation(allocator, stream, layout.size()),
            Categorical { count } => cpu::categorical(allocator, stream, &x[0], count, layout),
            Reduce { op, ref axes } => cpu::reduce(allocator, op, dtype, &x[0], axes, layout),
            ArgReduce { end, ref axes } => cpu::arg_reduce(allocator, end, &x[0], axes, layout),
            Scan { op, axis } => cpu::scan(allocator, op, dtype, &x[0], axis),
            Matmul => cpu::matmul(allocator, &x[0], &x[1], Epilogue::default(), layout),
            ChainMatmul => cpu::matmul(allocator, &x[0], &x[1], Epilogue::default(), layout)
                .and_then(|plain| chain::mend(allocator, [&x[0], &x[1]], plain)),
            Concat { axis } => cpu::concat(allocator, dtype, x, axis, layout),
            Take { axis } => cpu::take(allocator, &x[0], axis, &x[1], layout),
            Offsets { axis, along } => cpu::offsets(allocator, &x[0], axis, along),
            Gather => cpu::gather(allocator, &x[0], x[0].layout(), &x[1], layout),
            Softmax => cpu::softmax(allocator, &x[0]),
            LogSoftmax => cpu::log_softmax(allocator, &x[0]),
            LabelLosses { ignored } => cpu::label_losses(allocator, &x[0], &x[1], ignored),
            Normalize { affine, center, eps } => {
                cpu::normalize(allocator, &x[0], optional(affine, &x[1..]), center, eps)
            }
            Attention { causal, scale } => {
                cpu::attention(allocator, [&x[0], &x[1], &x[2]], x.get(3), causal, scale, layout)
            }
            Convolve { windows, groups } => {
                cpu::convolve(allocator, [&x[0], &x[1]], x.get(2), windows, groups, layout)
            }
            Pool { pooling, windows } => cpu::pool(allocator, pooling, &x[0], windows, layout),
            Unfold { windows, outside } => cpu::unfold(allocator, &x[0], windows, outside, layout),
            Fold { windows } => cpu::fold(allocator, &x[0], windows, layout),
            Sort { descending } => cpu::sort(allocator, &x[0], descending),
            Argsort { descending } => cpu::argsort(allocator, &x[0], descending),
            SearchSorted { count_ties } => cpu::search_sorted(allocator, &x[0], &x[1], count_ties),
            RunNumbers => cpu::run_numbers(allocator, &x[0], &x[1], layout),
            Bincount => cpu::bincount(allocator, &x[0], x.get(1), layout.size()),
            TopK(end) => {
                return Ok(cpu::top_k(allocator, end, &x[0], layout)?.into_iter().collect());
            }
            Factorize(question) => {
                return Ok(cpu::factorize(allocator, question, &x[0], x.get(1))?.into());
            }
            Transfer | Update { .. } | Scatter { .. } | Check(_) => {
                unreachable!("`run` sees to these")
            }
        };
        Ok(smallvec![result?])
    }
}
