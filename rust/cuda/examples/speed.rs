//! Times the hot kernels on `cuda:0` beside the driver's own copy. `tests/cuda/gpu-check` runs it.
//!
//! It prints a name and the seconds for one call on each line, for `beside_torch.py` to tabulate. The one
//! argument is the side of the square `float32` operands.

use std::time::Instant;

use tenure_backend::{Head, Launch, Outputs, backend, pool_on};
use tenure_ir::Argument::{Input, Number, Step};
use tenure_ir::BinaryOp::{Add, Multiply};
use tenure_ir::DType::Float32;
use tenure_ir::{
    Access, Argument, Device, Distribution, Layout, MapOp, Primitive, Program, ReduceOp, Result,
    Stream, UnaryOp, error,
};
use tenure_memory::{Allocator, Array, Pool};

const DEVICE: Device = Device::Cuda(0);
const ROUNDS: usize = 9;
const CALLS: u32 = 5;

/// `tanh(x * 0.5 + y) * x`.
fn chain() -> Program {
    let step = |op, arguments: &[Argument]| tenure_ir::Step {
        op,
        dtype: Float32,
        arguments: arguments.into(),
    };
    let steps = vec![
        step(MapOp::Binary(Multiply), &[Input(0), Number(tenure_ir::Number::Float(0.5))]),
        step(MapOp::Binary(Add), &[Step(0), Input(1)]),
        step(MapOp::Unary(UnaryOp::Tanh), &[Step(1)]),
        step(MapOp::Binary(Multiply), &[Step(2), Input(0)]),
    ];
    Program { inputs: vec![(Float32, Access::Flat); 2], steps, outputs: vec![3] }
}

fn main() -> Result<()> {
    let side = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let side: usize = side.ok_or_else(|| error!(Argument, "give the side of the operands"))?;
    tenure_cuda::register();
    eprintln!("{}", tenure_cuda::describe());
    let (cuda, gpu) = (backend(DEVICE), Allocator::Pool(pool_on(Pool::host(), DEVICE)?));
    let spec = |shape: &[usize]| Layout::contiguous(shape).map(|layout| [(Float32, layout)]);
    let (square, line, point) = (spec(&[side, side])?, spec(&[side])?, spec(&[])?);
    let noise = |draw| {
        let normal = Primitive::Random(Distribution::Normal { mean: 0.0, std: 1.0 });
        cuda.run(gpu, &normal, &[], &square, Stream { seed: 1, draw }).map(|mut x| x.remove(0))
    };
    let (both, chain) = ([noise(0)?, noise(1)?], cuda.compile(&chain()));
    let run = |primitive, count, result| {
        cuda.run(gpu, &primitive, &both[..count], result, Stream::default())
    };
    let sum = |axes: &[usize]| Primitive::Reduce { op: ReduceOp::Sum, axes: axes.into() };
    let fused = || {
        let mut outputs = Outputs::from([Array::unwritten(gpu, Float32, square[0].1.clone())?]);
        let launch = Launch { head: Head::None, inputs: &both, result: &square[0], panels: None };
        chain.run(gpu, &launch, &mut outputs).map(|()| outputs)
    };
    let works: [(&str, &dyn Fn() -> Result<Outputs>); 7] = [
        ("copy", &|| run(Primitive::Copy, 1, &square)),
        ("fused", &fused),
        ("sum", &|| run(sum(&[0, 1]), 1, &point)),
        ("sum-rows", &|| run(sum(&[1]), 1, &line)),
        ("sum-columns", &|| run(sum(&[0]), 1, &line)),
        ("softmax", &|| run(Primitive::Softmax, 1, &square)),
        ("matmul", &|| run(Primitive::Matmul, 2, &square)),
    ];
    for (name, work) in works {
        let round = |_| {
            let start = Instant::now();
            (0..CALLS).try_for_each(|_| work().map(drop))?;
            cuda.synchronize(gpu).map(|()| start.elapsed() / CALLS)
        };
        // The median leaves out the first round, which compiles.
        let mut times = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        times.sort();
        println!("{name} {:e}", times[ROUNDS / 2].as_secs_f64());
    }
    Ok(())
}
