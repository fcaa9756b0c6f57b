//! Which function runs each primitive and each fused program, for real or dry.

use smallvec::smallvec;
use tenure_backend::{Head, Launch, Outputs};
use tenure_ir::{Primitive, Program, Result, Spec, Stream, error, optional};
use tenure_memory::Array;

use crate::primitives::{
    decoding, elementwise, generate, index, matmul, measure, network, reduce, scan, sort, transfer,
};
use crate::queue::Queue;
use crate::sources::no_kernel;

/// A write changes its first input, whose storage nothing else may see, and gives nothing.
pub(crate) fn primitive(
    queue: Queue,
    primitive: &Primitive,
    x: &[Array],
    results: &[Spec],
    stream: Stream,
) -> Result<Outputs> {
    use Primitive::*;
    let done = match primitive {
        Update { part } => elementwise::write(queue, &x[0].view(part.clone()), (&x[1]).into()),
        Scatter { slab, add } => {
            index::scatter(queue, &x[0].view(slab.clone()), &x[1], &x[2], *add)
        }
        Check(rule) => index::first_outside(queue, &x[0], &rule.allowed, None)?
            .map_or(Ok(()), |bad| rule.apply(bad)),
        _ => return compute(queue, primitive, x, results, stream),
    };
    done.map(|()| Outputs::new())
}

fn compute(
    queue: Queue,
    primitive: &Primitive,
    x: &[Array],
    results: &[Spec],
    stream: Stream,
) -> Result<Outputs> {
    use Primitive::*;
    let missing = || no_kernel(&primitive.name());
    let (dtype, layout) = results.first().cloned().ok_or_else(missing)?;
    let result = match *primitive {
        Copy => elementwise::copy(queue, dtype, (&x[0]).into(), layout),
        Transfer => transfer::transfer(queue, &x[0]),
        Ramp { start, step } => generate::ramp(queue, dtype, layout.size(), start, step),
        Random(from) => generate::random(queue, stream, from, dtype, layout),
        Integers { low, count } => generate::integers(queue, stream, low, count, dtype, layout),
        Permutation => generate::permutation(queue, stream, layout.size()),
        Categorical { count } => generate::categorical(queue, stream, &x[0], count, layout),
        Reduce { op, ref axes } => reduce::reduce(queue, op, dtype, &x[0], axes, layout),
        ArgReduce { end, ref axes } => reduce::arg_reduce(queue, end, &x[0], axes, layout),
        Scan { op, axis } => scan::scan(queue, op, dtype, &x[0], axis),
        Matmul => matmul::matmul(queue, &x[0], &x[1], layout),
        ChainMatmul => matmul::chain_matmul(queue, &x[0], &x[1], layout),
        Concat { axis } => elementwise::concat(queue, dtype, x, axis, layout),
        Take { axis } => index::take(queue, &x[0], axis, &x[1], layout),
        Offsets { axis, along } => index::offsets(queue, &x[0], axis, along),
        Gather => index::gather(queue, &x[0], &x[1], layout),
        Softmax => network::softmax(queue, &x[0]),
        LogSoftmax => network::log_softmax(queue, &x[0]),
        LabelLosses { ignored } => index::label_losses(queue, &x[0], &x[1], ignored),
        Normalize { affine, center, eps } => {
            network::normalize(queue, &x[0], optional(affine, &x[1..]), center, eps)
        }
        Attention { causal, scale } => {
            network::attention(queue, [&x[0], &x[1], &x[2]], x.get(3), causal, scale, layout)
        }
        CausalAttention { window, scale } => {
            decoding::attention(queue, [&x[0], &x[1], &x[2], &x[3]], (window, scale), layout)
        }
        Dequantize(format) => decoding::dequantize(queue, format, &x[0], layout),
        QuantizedMatmul(format) => decoding::product(queue, format, [&x[0], &x[1]], layout),
        Convolve { windows, groups } => {
            network::convolve(queue, [&x[0], &x[1]], x.get(2), windows, groups, layout)
        }
        Pool { pooling, windows } => network::pool(queue, pooling, &x[0], windows, layout),
        Unpool { windows } => network::unpool(queue, [&x[0], &x[1]], windows, layout),
        Unfold { windows, outside } => network::unfold(queue, &x[0], windows, outside, layout),
        Fold { windows } => network::fold(queue, &x[0], windows, layout),
        Sort { descending } => sort::sort(queue, &x[0], descending),
        Argsort { descending } => sort::argsort(queue, &x[0], descending),
        SearchSorted { count_ties } => sort::search_sorted(queue, &x[0], &x[1], count_ties),
        RunNumbers => sort::run_numbers(queue, &x[0], &x[1], layout),
        Bincount => measure::bincount(queue, &x[0], x.get(1), layout.size()),
        TopK(end) => return Ok(sort::top_k(queue, end, &x[0], layout)?.into_iter().collect()),
        Factorize(_) => Err(error!(
            Device,
            "factorizations and solvers run only on the CPU, and this array is on {}. Move it with to(Device.cpu()).",
            queue.device()
        )),
        _ => Err(missing()),
    };
    Ok(smallvec![result?])
}

/// As [`tenure_backend::Kernel::run`].
pub(crate) fn fused(
    queue: Queue,
    program: &Program,
    launch: &Launch,
    outputs: &mut Outputs,
) -> Result<()> {
    let (inputs, layout) = (launch.inputs, launch.result.1.clone());
    match launch.head {
        Head::None => elementwise::run_program(queue, (program, inputs), outputs),
        Head::Reduce(op, block) => {
            reduce::reduce_program(queue, op, (program, inputs), block, layout)
                .map(|result| outputs.push(result))
        }
        Head::Layer { .. } => Err(no_kernel("layer")),
        Head::Product { is_chain, .. } => {
            let ([a, b], rest) = inputs.split_first_chunk().expect("two operands");
            let multiply = if is_chain { matmul::chain_matmul } else { matmul::matmul };
            outputs.push(multiply(queue, a, b, layout)?);
            match program.steps.is_empty() {
                true => Ok(()),
                false => elementwise::run_program(queue, (program, rest), outputs),
            }
        }
    }
}
