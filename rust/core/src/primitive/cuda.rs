//! Each primitive's kernel on a CUDA device.

use smallvec::smallvec;
use tenure_cpu::Stream;
use tenure_cuda as cuda;
use tenure_ir::{Result, error};
use tenure_memory::{Allocator, Array};

use super::{Outputs, Primitive, Spec, optional};

impl Primitive {
    pub(super) fn run_on_cuda(
        &self,
        allocator: Allocator,
        x: &[Array],
        (dtype, layout): Spec,
        stream: Stream,
    ) -> Result<Outputs> {
        use Primitive::*;
        let result = match *self {
            Copy => cuda::copy(allocator, dtype, (&x[0]).into(), layout),
            Ramp { start, step } => cuda::ramp(allocator, dtype, layout.size(), start, step),
            Random(from) => cuda::random(allocator, stream, from, dtype, layout),
            Integers { low, count } => cuda::integers(allocator, stream, low, count, dtype, layout),
            Permutation => cuda::permutation(allocator, stream, layout.size()),
            Categorical { count } => cuda::categorical(allocator, stream, &x[0], count, layout),
            Reduce { op, ref axes } => cuda::reduce(allocator, op, dtype, &x[0], axes, layout),
            ArgReduce { end, ref axes } => cuda::arg_reduce(allocator, end, &x[0], axes, layout),
            Scan { op, axis } => cuda::scan(allocator, op, dtype, &x[0], axis),
            Matmul => cuda::matmul(allocator, &x[0], &x[1], layout),
            ChainMatmul => cuda::chain_matmul(allocator, &x[0], &x[1], layout),
            Concat { axis } => cuda::concat(allocator, dtype, x, axis, layout),
            Take { axis } => cuda::take(allocator, &x[0], axis, &x[1], layout),
            Offsets { axis, along } => cuda::offsets(allocator, &x[0], axis, along),
            Gather => cuda::gather(allocator, &x[0], &x[1], layout),
            Softmax => cuda::softmax(allocator, &x[0]),
            LogSoftmax => cuda::log_softmax(allocator, &x[0]),
            LabelLosses { ignored } => cuda::label_losses(allocator, &x[0], &x[1], ignored),
            Normalize { affine, center, eps } => {
                cuda::normalize(allocator, &x[0], optional(affine, &x[1..]), center, eps)
            }
            Attention { causal, scale } => {
                cuda::attention(allocator, [&x[0], &x[1], &x[2]], x.get(3), causal, scale, layout)
            }
            Convolve { windows, groups } => {
                cuda::convolve(allocator, [&x[0], &x[1]], x.get(2), windows, groups, layout)
            }
            Pool { pooling, windows } => {
                cuda::pool_windows(allocator, pooling, &x[0], windows, layout)
            }
            Unfold { windows, outside } => cuda::unfold(allocator, &x[0], windows, outside, layout),
            Fold { windows } => cuda::fold(allocator, &x[0], windows, layout),
            Sort { descending } => cuda::sort(allocator, &x[0], descending),
            Argsort { descending } => cuda::argsort(allocator, &x[0], descending),
            SearchSorted { count_ties } => cuda::search_sorted(allocator, &x[0], &x[1], count_ties),
            RunNumbers => cuda::run_numbers(allocator, &x[0], &x[1], layout),
            Bincount => cuda::bincount(allocator, &x[0], x.get(1), layout.size()),
            TopK(end) => {
                return Ok(cuda::top_k(allocator, end, &x[0], layout)?.into_iter().collect());
            }
            Factorize(_) => Err(error!(
                Device,
                "factorizations and solvers run only on the CPU, and this array is on {}. Move it with to(Device.cpu()).",
                allocator.device()
            )),
            Transfer | Update { .. } | Scatter { .. } | Check(_) => {
                unreachable!("`run` sees to these")
            }
        };
        Ok(smallvec![result?])
    }
}
