//! The CPU as a back end: which kernel runs each primitive.

use smallvec::{SmallVec, smallvec};
use tenure_backend::{Backend, Head, Kernel, Launch, Operand, Outputs, Scratch};
use tenure_ir::{
    DType, Device, Layout, MapOp, Measurement, Primitive, Program, Result, Spec, Stream, cancel,
    optional,
};
use tenure_memory::{Allocator, Array, Pool};

use crate::chain;
use crate::elementwise::{binary, compare, select, unary};
use crate::float_mode::StandardFloats;
use crate::fused::Pipeline;
use crate::matmul::Epilogue;
use crate::packed::Packed;

/// A product of fewer elements than this is still in the cache when it is complete.
const LEAST_UNCACHED: usize = 1 << 15;

struct Cpu;

/// Has this crate serve main memory.
pub fn register() {
    tenure_backend::register(Device::Cpu, &Cpu);
}

impl Backend for Cpu {
    fn pool(&self, relative: &'static Pool, _: Device) -> Result<&'static Pool> {
        Ok(relative.head())
    }

    fn synchronize(&self, _: Allocator) -> Result<()> {
        Ok(())
    }

    fn threads(&self) -> usize {
        crate::threads::count()
    }

    fn with_standard_floats(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let _floats = StandardFloats::enter();
        work()
    }

    fn read(
        &self,
        allocator: Allocator,
        x: &Array,
        dtype: DType,
        start: usize,
        out: &mut [u8],
    ) -> Result<()> {
        crate::copy::read(allocator, x, dtype, start, out)
    }

    fn map(
        &self,
        allocator: Allocator,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array> {
        fn exactly<'a, const N: usize>(operands: &'a [Operand]) -> &'a [Operand<'a>; N] {
            operands.try_into().expect("an operand for each argument")
        }
        match op {
            MapOp::Copy => crate::copy::copy(allocator, dtype, operands[0], layout),
            MapOp::Unary(op) => unary(allocator, op, dtype, exactly(operands), layout),
            MapOp::Binary(op) => binary(allocator, op, dtype, exactly(operands), layout),
            MapOp::Compare(op) => compare(allocator, op, dtype, exactly(operands), layout),
            MapOp::Select => select(allocator, dtype, exactly(operands), layout),
        }
    }

    fn scratch(&self, _: &Primitive, _: &[Array], _: &[Spec]) -> Scratch {
        Scratch::default()
    }

    fn run(
        &self,
        allocator: Allocator,
        primitive: &Primitive,
        x: &[Array],
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        use Primitive::*;
        let Some((dtype, layout)) = results.first().cloned() else {
            return check(primitive, &x[0]).map(|()| Outputs::new());
        };
        let result = match *primitive {
            Copy => crate::copy::copy(allocator, dtype, (&x[0]).into(), layout),
            Ramp { start, step } => {
                crate::generate::ramp(allocator, dtype, layout.size(), start, step)
            }
            Random(from) => crate::random::random(allocator, stream, from, dtype, layout),
            Integers { low, count } => {
                crate::random::integers(allocator, stream, low, count, dtype, layout)
            }
            Permutation => crate::random::permutation(allocator, stream, layout.size()),
            Categorical { count } => {
                crate::random::categorical(allocator, stream, &x[0], count, layout)
            }
            Reduce { op, ref axes } => {
                crate::reduce::reduce(allocator, op, dtype, &x[0], axes, layout)
            }
            ArgReduce { end, ref axes } => {
                crate::arg_reduce::arg_reduce(allocator, end, &x[0], axes, layout)
            }
            Scan { op, axis } => crate::scan::scan(allocator, op, dtype, &x[0], axis),
            Matmul => crate::matmul::matmul(allocator, &x[0], &x[1], Epilogue::default(), layout),
            ChainMatmul => {
                crate::matmul::matmul(allocator, &x[0], &x[1], Epilogue::default(), layout)
                    .and_then(|plain| chain::mend(allocator, [&x[0], &x[1]], plain))
            }
            Concat { axis } => crate::copy::concat(allocator, dtype, x, axis, layout),
            Take { axis } => crate::copy::take(allocator, &x[0], axis, &x[1], layout),
            Offsets { axis, along } => crate::gather::offsets(allocator, &x[0], axis, along),
            Gather => crate::gather::gather(allocator, &x[0], x[0].layout(), &x[1], layout),
            Softmax => crate::softmax::softmax(allocator, &x[0]),
            LogSoftmax => crate::softmax::log_softmax(allocator, &x[0]),
            LabelLosses { ignored } => crate::loss::label_losses(allocator, &x[0], &x[1], ignored),
            Normalize { affine, center, eps } => crate::normalize::normalize(
                allocator,
                &x[0],
                optional(affine, &x[1..]),
                center,
                eps,
            ),
            Attention { causal, scale } => crate::attention::attention(
                allocator,
                [&x[0], &x[1], &x[2]],
                x.get(3),
                causal,
                scale,
                layout,
            ),
            Convolve { windows, groups } => crate::convolution::convolve(
                allocator,
                [&x[0], &x[1]],
                x.get(2),
                windows,
                groups,
                layout,
            ),
            Pool { pooling, windows } => {
                crate::pooling::pool(allocator, pooling, &x[0], windows, layout)
            }
            Unfold { windows, outside } => {
                crate::unfold::unfold(allocator, &x[0], windows, outside, layout)
            }
            Fold { windows } => crate::unfold::fold(allocator, &x[0], windows, layout),
            Sort { descending } => crate::sort::sort(allocator, &x[0], descending),
            Argsort { descending } => crate::sort::argsort(allocator, &x[0], descending),
            SearchSorted { count_ties } => {
                crate::sort::search_sorted(allocator, &x[0], &x[1], count_ties)
            }
            RunNumbers => crate::sort::run_numbers(allocator, &x[0], &x[1], layout),
            Bincount => crate::bincount::bincount(allocator, &x[0], x.get(1), layout.size()),
            TopK(end) => {
                return Ok(crate::sort::top_k(allocator, end, &x[0], layout)?
                    .into_iter()
                    .collect());
            }
            Factorize(kind) => {
                return Ok(crate::factorize::factorize(allocator, kind, &x[0], x.get(1))?.into());
            }
            Transfer | Update { .. } | Scatter { .. } | Check(_) => {
                unreachable!("it is not run this way")
            }
        };
        Ok(smallvec![result?])
    }

    fn write(
        &self,
        allocator: Allocator,
        x: &mut Array,
        part: &Layout,
        value: Operand,
    ) -> Result<()> {
        let dtype = x.dtype();
        crate::copy::write(allocator, x.storage_mut().expect("it is unshared"), dtype, part, value)
    }

    fn scatter(
        &self,
        _: Allocator,
        x: &mut Array,
        slab: &Layout,
        [offsets, values]: [&Array; 2],
        add: bool,
    ) -> Result<()> {
        let storage = x.storage_mut().expect("it is unshared");
        crate::gather::scatter(storage, slab, offsets, values, add);
        Ok(())
    }

    fn measure(&self, allocator: Allocator, measurement: Measurement, x: &Array) -> Result<Array> {
        match measurement {
            Measurement::Nonzero => crate::gather::nonzero(allocator, x),
            Measurement::RunBounds => crate::sort::run_bounds(allocator, x),
            Measurement::Bincount { least } => crate::bincount::bincount(allocator, x, None, least),
        }
    }

    fn compile(&self, program: &Program) -> Box<dyn Kernel> {
        Box::new(Fused((!program.steps.is_empty()).then(|| Pipeline::new(program))))
    }

    fn packs(&self) -> bool {
        true
    }

    fn pack(&self, allocator: Allocator, b: &Array, dtype: DType) -> Result<Array> {
        Packed::pack(allocator, b, dtype)
    }

    fn kernels_cannot_fail(&self) -> bool {
        true
    }
}

fn check(primitive: &Primitive, x: &Array) -> Result<()> {
    let Primitive::Check(rule) = primitive else { unreachable!("all others have results") };
    let values = bytemuck::cast_slice::<_, f64>(x.contiguous_bytes().expect("it is dense"));
    cancel::chunks(values).flatten().try_for_each(|&value| rule.apply(value))
}

/// A product may have no pipeline.
struct Fused(Option<Pipeline>);

impl Kernel for Fused {
    fn scratch(&self, _: &Launch) -> Scratch {
        Scratch::default()
    }

    fn run(&self, allocator: Allocator, launch: &Launch, outputs: &mut Outputs) -> Result<()> {
        let (inputs, layout) = (launch.inputs, &launch.result.1);
        outputs.push(match (launch.head, &self.0) {
            (Head::Product { is_chain, .. }, _) => self.multiply(allocator, launch, is_chain)?,
            (Head::Reduce(op, block), Some(pipeline)) => {
                let source = (pipeline, inputs);
                crate::reduce::reduce_pipeline(allocator, op, source, block, layout.clone())?
            }
            _ => return self.evaluate(allocator, inputs, outputs),
        });
        Ok(())
    }
}

impl Fused {
    fn evaluate(
        &self,
        allocator: Allocator,
        inputs: &[Array],
        outputs: &mut [Array],
    ) -> Result<()> {
        let (Some(pipeline), size) = (&self.0, outputs[0].size()) else { return Ok(()) };
        let storage = |x| &mut Array::storage_mut(x).expect("it is exclusive")[..];
        let mut outputs: SmallVec<[_; 4]> = outputs.iter_mut().map(storage).collect();
        pipeline.run(allocator, inputs, &mut outputs, size)
    }

    fn multiply(&self, allocator: Allocator, launch: &Launch, is_chain: bool) -> Result<Array> {
        let ([a, b], rest) = launch.inputs.split_first_chunk().expect("two operands");
        let layout = &launch.result.1;
        let product =
            |epilogue| match launch.panels {
                Some(panels) => Packed { panels, rows: b.shape()[0], columns: b.shape()[1] }
                    .multiply(allocator, a, epilogue, layout.clone()),
                None => crate::matmul::matmul(allocator, a, b, epilogue, layout.clone()),
            };
        // A product is mended before its epilogue, which then takes a pass of its own. Where that
        // would cost more than a pass over the operands, they are asked first.
        let asks = self.0.is_some() && layout.size() >= LEAST_UNCACHED.max(a.size().max(b.size()));
        let is_finite = |x| chain::is_surely_finite(allocator, x);
        if !is_chain || (asks && is_finite(a)? && is_finite(b)?) {
            return product(Epilogue(self.0.as_ref().map(|pipeline| (pipeline, rest))));
        }
        let mut mended = chain::mend(allocator, [a, b], product(Epilogue::default())?)?;
        self.evaluate(allocator, rest, std::slice::from_mut(&mut mended)).map(|()| mended)
    }
}
