//! Times the hot kernels on `cuda:0` beside the driver's own copy. `tests/cuda/gpu-check` runs it.
//!
//! It prints a name and the seconds for one call on each line, for `beside_torch.py` to tabulate. The one
//! argument is the side of the square `float32` operands.

use std::time::Instant;

use tenure_cuda as cuda;
use tenure_ir::Argument::{Input, Number, Step};
use tenure_ir::BinaryOp::{Add, Multiply};
use tenure_ir::DType::Float32;
use tenure_ir::Stream;
use tenure_ir::{
    Access, Argument, Distribution, Layout, MapOp, Program, ReduceOp, Result, UnaryOp, error,
};
use tenure_memory::{Allocator, Array, Pool};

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
    eprintln!("{}", cuda::describe());
    let gpu = Allocator::Pool(cuda::pool(Pool::host(), 0)?);
    let [square, line, point] = [&[side, side][..], &[side], &[]].map(Layout::contiguous);
    let (square, line, point) = (square?, line?, point?);
    let noise = |draw| {
        let normal = Distribution::Normal { mean: 0.0, std: 1.0 };
        cuda::random(gpu, Stream { seed: 1, draw }, normal, Float32, square.clone())
    };
    let (inputs, chain) = ([noise(0)?, noise(1)?], chain());
    let [x, y] = &inputs;
    let sum = |axes: &[usize], layout: &Layout| {
        cuda::reduce(gpu, ReduceOp::Sum, Float32, x, axes, layout.clone())
    };
    let fused = || {
        let outputs = [Array::unwritten(gpu, Float32, square.clone())?];
        cuda::run_program(gpu, (&chain, &inputs), &outputs).map(|()| outputs[0].clone())
    };
    let works: [(&str, &dyn Fn() -> Result<Array>); 7] = [
        ("copy", &|| cuda::copy(gpu, Float32, x.into(), square.clone())),
        ("fused", &fused),
        ("sum", &|| sum(&[0, 1], &point)),
        ("sum-rows", &|| sum(&[1], &line)),
        ("sum-columns", &|| sum(&[0], &line)),
        ("softmax", &|| cuda::softmax(gpu, x)),
        ("matmul", &|| cuda::matmul(gpu, x, y, square.clone())),
    ];
    for (name, work) in works {
        let round = |_| {
            let start = Instant::now();
            (0..CALLS).try_for_each(|_| work().map(drop))?;
            cuda::synchronize(gpu).map(|()| start.elapsed() / CALLS)
        };
        // The median leaves out the first round, which compiles.
        let mut times = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        times.sort();
        println!("{name} {:e}", times[ROUNDS / 2].as_secs_f64());
    }
    Ok(())
}
