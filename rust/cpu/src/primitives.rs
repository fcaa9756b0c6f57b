//! Which kernel runs each primitive. The same line declares its scratch.

use smallvec::smallvec;
use tenure_backend::Outputs;
use tenure_ir::{Primitive, Result, Rule, Spec, Stream, cancel, optional};
use tenure_memory::Array;

use crate::access::source::elements;
use crate::gemm::epilogue::Epilogue;
use crate::runtime::mode::{Mode, Outcome};
use crate::{
    access, complex, elementwise, factorize, fourier, gemm, index, layers, nn, quantized, reduce,
    sort, trees,
};

/// Declares or runs any primitive but a write. A kernel that takes no scratch needs no mode, and
/// is called through [`Mode::run`].
#[inline]
pub(crate) fn dispatch<M: Mode>(
    mode: M,
    primitive: &Primitive,
    x: &[Array],
    results: &[Spec],
    stream: Stream,
) -> Outcome<M, Outputs> {
    use Primitive::*;
    use elementwise::random;
    let Some((dtype, layout)) = results.first().cloned() else {
        let Check(rule) = primitive else { unreachable!("all others have results") };
        return mode.run(|_| check(rule, &x[0]).map(|()| Outputs::new()));
    };
    let result = match *primitive {
        Copy => access::copy::copy(mode, dtype, (&x[0]).into(), layout),
        Concat { axis } => access::copy::concat(mode, dtype, x, axis, layout),

        Ramp { start, step } => {
            elementwise::generate::ramp(mode, dtype, layout.size(), start, step)
        }
        Random(from) => random::random(mode, stream, from, dtype, layout),
        Integers { low, count } => random::integers(mode, stream, low, count, dtype, layout),
        Permutation => mode.run(|to| random::permutation(to, stream, layout.size())),
        Categorical { count } => {
            mode.run(|to| random::categorical(to, stream, &x[0], count, layout))
        }

        Reduce { op, ref axes } => reduce::axes::reduce(mode, op, dtype, &x[0], axes, layout),
        ArgReduce { end, ref axes } => {
            reduce::arg_reduce::arg_reduce(mode, end, &x[0], axes, layout)
        }
        Scan { op, axis } => reduce::scan::scan(mode, op, dtype, &x[0], axis),

        Matmul => gemm::matmul::matmul(mode, [&x[0], &x[1]], Epilogue::default(), (dtype, layout)),
        ChainMatmul => gemm::chain::chain_matmul(mode, [&x[0], &x[1]], (dtype, layout)),

        Take { axis } => index::take::take(mode, &x[0], axis, &x[1], layout),
        Offsets { axis, along } => index::positions::offsets(mode, &x[0], axis, along),
        Gather => mode.run(|to| index::gather::gather(to, &x[0], x[0].layout(), &x[1], layout)),
        Bincount => mode.run(|to| index::bincount::bincount(to, &x[0], x.get(1), layout.size())),
        Winners(end) => mode.run(|to| index::winners::winners(to, end, [&x[0], &x[1]], layout)),

        Complex(op) => complex::map::map(mode, op, x, dtype, layout),
        Fourier { kind, ref axes, scale } => {
            fourier::transform::fourier(mode, (kind, axes, scale), &x[0], layout)
        }

        Resample => mode.run(|to| nn::resample::resample(to, [&x[0], &x[1], &x[2]], layout)),
        Softmax => nn::softmax::softmax(mode, &x[0]),
        LogSoftmax => nn::softmax::log_softmax(mode, &x[0]),
        LabelLosses { ignored } => mode.run(|to| nn::loss::label_losses(to, &x[0], &x[1], ignored)),
        Normalize { affine, center, eps } => {
            let affine = optional(affine, &x[1..]);
            mode.run(|to| nn::normalize::normalize(to, &x[0], affine, center, eps))
        }
        Attention { causal, scale } => {
            nn::attention::attention(mode, [&x[0], &x[1], &x[2]], x.get(3), causal, scale, layout)
        }
        CausalAttention { window, scale } => {
            nn::causal::attention(mode, [&x[0], &x[1], &x[2], &x[3]], (window, scale), layout)
        }
        Quantize(format) => quantized::encode::quantize(mode, format, &x[0], layout),
        Dequantize(format) => quantized::decode::dequantize(mode, format, &x[0], layout),
        QuantizedMatmul(format) => {
            quantized::product::product(mode, format, [&x[0], &x[1]], layout)
        }
        Convolve { windows, groups } => {
            nn::convolution::convolve(mode, [&x[0], &x[1]], x.get(2), windows, groups, layout)
        }
        Layer(ref layer) => {
            layers::apply::apply(mode, layer, x, None, Epilogue::default(), (dtype, layout))
        }
        Trees(join) => mode.run(|to| trees::predict(to, join, x, layout)),
        Pool { pooling, windows } => nn::pooling::pool(mode, pooling, &x[0], windows, layout),
        Unpool { windows } => nn::pooling::unpool(mode, [&x[0], &x[1]], windows, layout),
        Unfold { windows, outside } => {
            mode.run(|to| nn::unfold::unfold(to, &x[0], windows, outside, layout))
        }
        Fold { windows } => mode.run(|to| nn::unfold::fold(to, &x[0], windows, layout)),

        Sort { descending } => sort::rows::sort(mode, &x[0], descending),
        Argsort { descending } => sort::rows::argsort(mode, &x[0], descending),
        SearchSorted { count_ties } => {
            mode.run(|to| sort::search::search_sorted(to, &x[0], &x[1], count_ties))
        }
        RunNumbers => mode.run(|to| sort::search::run_numbers(to, &x[0], &x[1], layout)),
        TopK(end) => {
            let pair = sort::top::top_k(mode, end, &x[0], layout)?;
            return Ok(M::map::<[Array; 2], _>(pair, Outputs::from_iter));
        }

        Factorize(kind) => return factorize::factorize(mode, kind, &x[0], x.get(1)),
        Transfer | Update { .. } | Scatter { .. } | Check(_) => {
            unreachable!("it is not run this way")
        }
    };
    Ok(M::map::<Array, Outputs>(result?, |array| smallvec![array]))
}

fn check(rule: &Rule, x: &Array) -> Result<()> {
    cancel::chunks(elements::<f64>(x)).flatten().try_for_each(|&value| rule.apply(value))
}
