//! CUDA as a back end.

use tenure_backend::{Backend, Head, Kernel, Launch, Operand, Outputs, Scratch};
use tenure_ir::{
    DType, Device, Layout, MapOp, Measurement, Primitive, Program, Result, Spec, Stream,
};
use tenure_memory::{Allocator, Array, Pool};

use crate::primitives::{elementwise, index, matmul, measure, transfer};
use crate::queue::{Queue, declare};
use crate::runtime::{self, Gpu};
use crate::{dispatch, sources};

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
        Gpu::of(allocator).synchronize()
    }

    fn read(
        &self,
        allocator: Allocator,
        x: &Array,
        dtype: DType,
        start: usize,
        out: &mut [u8],
    ) -> Result<()> {
        transfer::read(Queue::Device(allocator), x, dtype, start, out)
    }

    fn map(
        &self,
        allocator: Allocator,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array> {
        elementwise::map(Queue::Device(allocator), op, dtype, operands, layout)
    }

    fn scratch(&self, primitive: &Primitive, inputs: &[Array], results: &[Spec]) -> Scratch {
        declare(|queue| dispatch::primitive(queue, primitive, inputs, results, Stream::default()))
    }

    fn run(
        &self,
        allocator: Allocator,
        primitive: &Primitive,
        inputs: &[Array],
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        dispatch::primitive(Queue::Device(allocator), primitive, inputs, results, stream)
    }

    fn write(
        &self,
        allocator: Allocator,
        x: &mut Array,
        part: &Layout,
        value: Operand,
    ) -> Result<()> {
        elementwise::write(Queue::Device(allocator), &x.view(part.clone()), value)
    }

    fn scatter(
        &self,
        allocator: Allocator,
        x: &mut Array,
        slab: &Layout,
        [offsets, values]: [&Array; 2],
        add: bool,
    ) -> Result<()> {
        index::scatter(Queue::Device(allocator), &x.view(slab.clone()), offsets, values, add)
    }

    fn measure(&self, allocator: Allocator, measurement: Measurement, x: &Array) -> Result<Array> {
        let queue = Queue::Device(allocator);
        match measurement {
            Measurement::Nonzero => measure::nonzero(queue, x),
            Measurement::RunBounds => measure::run_bounds(queue, x),
            Measurement::Bincount { least } => measure::bincount(queue, x, None, least),
            #[allow(unreachable_patterns, reason = "a new one needs no edit here")]
            other => Err(sources::no_kernel(&format!("{other:?}").to_lowercase())),
        }
    }

    fn widens(&self, stored: DType, dtype: DType, _vectors: usize) -> bool {
        matmul::widens(stored, dtype)
    }

    fn compile(&self, program: &Program) -> Box<dyn Kernel> {
        Box::new(Fused(program.clone()))
    }
}

/// Its source depends on how its operands are aligned, and so is written with each launch.
struct Fused(Program);

impl Kernel for Fused {
    fn scratch(&self, launch: &Launch) -> Scratch {
        let given = if launch.head == Head::None { self.0.outputs.len() } else { 0 };
        declare(|queue| {
            let output = |n| queue.unwritten(self.0.output_dtype(n), launch.result.1.clone());
            let mut outputs = (0..given).map(output).collect::<Result<_>>()?;
            dispatch::fused(queue, &self.0, launch, &mut outputs)
        })
    }

    fn run(&self, allocator: Allocator, launch: &Launch, outputs: &mut Outputs) -> Result<()> {
        dispatch::fused(Queue::Device(allocator), &self.0, launch, outputs)
    }
}
