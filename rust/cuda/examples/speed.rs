//! Times the hot kernels on `cuda:0` beside the driver's own copy. `tests/cuda/gpu-check` runs it.
//!
//! It prints a name and the seconds for one call on each line, for `beside_torch.py` to tabulate. The one
//! argument is the side of the square `float32` operands.

use std::time::Instant;

use tenure_backend::{Head, Launch, Outputs, backend, pool_on};
use tenure_ir::Argument::{Input, Number, Step};
use tenure_ir::BinaryOp::{Add, Multiply};
use tenure_ir::DType::{Float16, Float32, Int64, UInt8};
use tenure_ir::{
    Access, Argument, Device, Distribution, Layout, MapOp, Primitive, Program, Quantization,
    ReduceOp, Result, Stream, UnaryOp, error,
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
    let side = std::env::args().nth(1).and_then(|text| text.parse::<usize>().ok());
    let side = side.filter(|&side| side > 0 && side.is_multiple_of(64));
    let side =
        side.ok_or_else(|| error!(Argument, "give the side of the operands, a multiple of 64"))?;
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
    let once = |primitive, x: &[Array], dtype, shape: &[usize]| {
        cuda.run(gpu, &primitive, x, &[(dtype, Layout::contiguous(shape)?)], Stream::default())
    };
    let narrow = |x: &Array| cuda.map(gpu, MapOp::Copy, Float16, &[x.into()], x.layout().clone());
    let halves = [narrow(&both[0])?, narrow(&both[1])?];
    let part = |x: &Array, shape: &[usize]| Layout::contiguous(shape).map(|layout| x.view(layout));
    // Zeros take as long as any other weights.
    let format = Quantization::Q8_0;
    let bytes = Layout::contiguous(&[side, side / format.weights() * format.bytes()])?;
    let zeros = |dtype, layout| cuda.map(gpu, MapOp::Copy, dtype, &[0.into()], layout);
    let layer = [part(&both[0], &[1, side])?, zeros(UInt8, bytes)?];
    // One token attends to a cache as large as an operand, in heads of 64 features.
    let (heads, last) = (side / 64, Layout::contiguous(&[])?);
    let offset = cuda.map(gpu, MapOp::Copy, Int64, &[(side as i64 - 1).into()], last)?;
    let [keys, values] = halves.each_ref().map(|x| part(x, &[heads, side, 64]));
    let cache = [part(&both[0], &[heads, 1, 64])?, keys?, values?, offset];
    let decode = Primitive::CausalAttention { window: side, scale: 0.125 };
    let text = [heads, side / 4, 64];
    let prompt = [part(&both[0], &text)?, part(&both[1], &text)?, part(&both[0], &text)?];
    let attend = Primitive::Attention { causal: true, scale: 0.125 };
    let works: [(&str, &dyn Fn() -> Result<Outputs>); 11] = [
        ("copy", &|| run(Primitive::Copy, 1, &square)),
        ("fused", &fused),
        ("sum", &|| run(sum(&[0, 1]), 1, &point)),
        ("sum-rows", &|| run(sum(&[1]), 1, &line)),
        ("sum-columns", &|| run(sum(&[0]), 1, &line)),
        ("softmax", &|| run(Primitive::Softmax, 1, &square)),
        ("matmul", &|| run(Primitive::Matmul, 2, &square)),
        ("matmul-half", &|| once(Primitive::Matmul, &halves, Float32, &[side, side])),
        ("attention", &|| once(attend.clone(), &prompt, Float32, &text)),
        ("quantised", &|| once(Primitive::QuantizedMatmul(format), &layer, Float32, &[1, side])),
        ("cache", &|| once(decode.clone(), &cache, Float32, &[heads, 1, 64])),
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
