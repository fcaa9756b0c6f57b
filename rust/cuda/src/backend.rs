//! CUDA as a back end: which kernel runs each primitive.

use smallvec::smallvec;
use tenure_backend::{Backend, Head, Kernel, Launch, Operand, Outputs, Scratch};
use tenure_ir::{
    DType, Device, Layout, MapOp, Measurement, Primitive, Program, Result, Spec, Stream, error,
    optional,
};
use tenure_memory::{Allocator, Array, Pool};

use crate::{primitives as cuda, runtime};

struct Cuda;

/// Has this crate serve CUDA devices. It loads nothing until one is used.
pub fn register() {
    tenure_backend::register(Device::Cuda(0), &Cuda);
}

impl Backend for Cuda {
    fn pool(&self, relative: &'static Pool, device: Device) -> Result<&'static Pool> {
        let Device::Cuda(index) = device else { unreachable!("it serves no other kind") };
        runtime::pool(relative, index)
    }

    fn synchronize(&self, allocator: Allocator) -> Result<()> {
        runtime::synchronize(allocator)
    }

    fn read(
        &self,
        allocator: Allocator,
        x: &Array,
        dtype: DType,
        start: usize,
        out: &mut [u8],
    ) -> Result<()> {
        cuda::read(allocator, x, dtype, start, out)
    }

    fn map(
        &self,
        allocator: Allocator,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array> {
        cuda::map(allocator, op, dtype, operands, layout)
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
            return check(allocator, primitive, &x[0]).map(|()| Outputs::new());
        };
        let result = match *primitive {
            Copy => cuda::copy(allocator, dtype, (&x[0]).into(), layout),
            Transfer => cuda::transfer(allocator, &x[0]),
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
            Update { .. } | Scatter { .. } | Check(_) => unreachable!("it is not run this way"),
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
        cuda::write(allocator, &x.view(part.clone()), value)
    }

    fn scatter(
        &self,
        allocator: Allocator,
        x: &mut Array,
        slab: &Layout,
        [offsets, values]: [&Array; 2],
        add: bool,
    ) -> Result<()> {
        cuda::scatter(allocator, &x.view(slab.clone()), offsets, values, add)
    }

    fn measure(&self, allocator: Allocator, measurement: Measurement, x: &Array) -> Result<Array> {
        match measurement {
            Measurement::Nonzero => cuda::nonzero(allocator, x),
            Measurement::RunBounds => cuda::run_bounds(allocator, x),
            Measurement::Bincount { least } => cuda::bincount(allocator, x, None, least),
        }
    }

    fn compile(&self, program: &Program) -> Box<dyn Kernel> {
        Box::new(Fused(program.clone()))
    }
}

fn check(allocator: Allocator, primitive: &Primitive, x: &Array) -> Result<()> {
    let Primitive::Check(rule) = primitive else { unreachable!("all others have results") };
    cuda::first_outside(allocator, x, &rule.allowed, None)?.map_or(Ok(()), |bad| rule.apply(bad))
}

/// Its source depends on how its operands are aligned, and so is written with each launch.
struct Fused(Program);

impl Kernel for Fused {
    fn scratch(&self, _: &Launch) -> Scratch {
        Scratch::default()
    }

    fn run(&self, allocator: Allocator, launch: &Launch, outputs: &mut Outputs) -> Result<()> {
        let (program, inputs, layout) = (&self.0, launch.inputs, launch.result.1.clone());
        match launch.head {
            Head::None => cuda::run_program(allocator, (program, inputs), outputs),
            Head::Reduce(op, block) => {
                cuda::reduce_program(allocator, op, (program, inputs), block, layout)
                    .map(|result| outputs.push(result))
            }
            Head::Product { is_chain, .. } => {
                let ([a, b], rest) = inputs.split_first_chunk().expect("two operands");
                let multiply = if is_chain { cuda::chain_matmul } else { cuda::matmul };
                outputs.push(multiply(allocator, a, b, layout)?);
                match program.steps.is_empty() {
                    true => Ok(()),
                    false => cuda::run_program(allocator, (program, rest), outputs),
                }
            }
        }
    }
}
