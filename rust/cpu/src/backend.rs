//! The CPU as a back end.

use tenure_backend::{Backend, Kernel, Masks, Operand, Outputs, Scratch};
use tenure_ir::{
    DType, Device, Extremum, Layer, Layout, MapOp, Measurement, Primitive, Program, ReduceOp,
    Result, Spec, Stream,
};
use tenure_memory::{Allocator, Array, Pool};

use crate::access::copy;
use crate::access::source::Source;
use crate::compiled::Compiled;
use crate::elementwise::functions::{self, binary, compare, unary};
use crate::fourier::tables;
use crate::gemm::{packed, widening};
use crate::index::{bincount, gather, mask};
use crate::layers::panels;
use crate::primitives::dispatch;
use crate::reduce::arg_reduce::arg_reduce;
use crate::reduce::axes::reduce;
use crate::runtime::float_mode::StandardFloats;
use crate::runtime::mode::Declaration;
use crate::runtime::{tasks, threads};
use crate::sort::{search, select};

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

    fn trim(&self) {
        tables::clear();
    }

    fn threads(&self) -> usize {
        threads::count()
    }

    fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        tasks::for_each(threads::count(), 0..count, task);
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
        copy::read_all(allocator, &Source::of(x, dtype), start, out)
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
            MapOp::Copy => copy::copy(allocator, dtype, operands[0], layout),
            MapOp::Unary(op) => unary(allocator, op, dtype, exactly(operands), layout),
            MapOp::Binary(op) => binary(allocator, op, dtype, exactly(operands), layout),
            MapOp::Compare(op) => compare(allocator, op, dtype, exactly(operands), layout),
            MapOp::Select => functions::select(allocator, dtype, exactly(operands), layout),
        }
    }

    fn scratch(&self, primitive: &Primitive, inputs: &[Array], results: &[Spec]) -> Scratch {
        let declared = match primitive {
            Primitive::Update { part } => {
                copy::write(Declaration, &mut [], inputs[0].dtype(), part, (&inputs[1]).into())
            }
            Primitive::Scatter { .. } => Ok(Scratch::default()),
            _ => dispatch(Declaration, primitive, inputs, results, Stream::default()),
        };
        // A kernel that cannot divide its work fails in the same way when it runs.
        declared.unwrap_or_default()
    }

    fn run(
        &self,
        allocator: Allocator,
        primitive: &Primitive,
        inputs: &[Array],
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs> {
        dispatch(allocator, primitive, inputs, results, stream)
    }

    fn reduce(
        &self,
        allocator: Allocator,
        op: ReduceOp,
        x: &Array,
        axes: &[usize],
        dtype: DType,
        layout: Layout,
    ) -> Result<Array> {
        reduce(allocator, op, dtype, x, axes, layout)
    }

    fn arg_reduce(
        &self,
        allocator: Allocator,
        end: Extremum,
        x: &Array,
        axes: &[usize],
        layout: Layout,
    ) -> Result<Array> {
        arg_reduce(allocator, end, x, axes, layout)
    }

    fn write(
        &self,
        allocator: Allocator,
        x: &mut Array,
        part: &Layout,
        value: Operand,
    ) -> Result<()> {
        let dtype = x.dtype();
        copy::write(allocator, x.storage_mut().expect("it is unshared"), dtype, part, value)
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
        gather::scatter(storage, slab, offsets, values, add);
        Ok(())
    }

    fn measure(&self, allocator: Allocator, measurement: Measurement, x: &Array) -> Result<Array> {
        match measurement {
            Measurement::Nonzero => mask::nonzero(allocator, x),
            Measurement::RunBounds => search::run_bounds(allocator, x),
            Measurement::Bincount { least } => bincount::bincount(allocator, x, None, least),
        }
    }

    fn compile(&self, program: &Program) -> Box<dyn Kernel> {
        Box::new(Compiled::new(program))
    }

    fn masks(&self) -> Option<&dyn Masks> {
        Some(self)
    }

    fn partition(
        &self,
        allocator: Allocator,
        x: &Array,
        places: &[usize],
    ) -> Option<Result<Array>> {
        select::partition(allocator, x, places)
    }

    fn integer_product(&self, dtype: DType) -> DType {
        match dtype.size() {
            _ if dtype == DType::Bool => DType::Int64,
            1 | 2 => DType::Int16,
            4 => DType::Int32,
            _ => DType::Int64,
        }
    }

    fn widens(&self, stored: DType, dtype: DType, vectors: usize) -> bool {
        widening::pays(stored, dtype, vectors)
    }

    fn packs(&self) -> bool {
        true
    }

    fn pack(&self, allocator: Allocator, b: &Array, layer: Option<&Layer>) -> Result<Array> {
        match layer {
            Some(layer) => panels::pack(allocator, layer, b),
            None => packed::pack(allocator, b),
        }
    }

    fn kernels_cannot_fail(&self) -> bool {
        true
    }
}

impl Masks for Cpu {
    fn read(&self, allocator: Allocator, x: &Array, mask: &Array) -> Result<Array> {
        mask::read(allocator, x, mask)
    }

    fn write(&self, x: &mut Array, mask: &Array, values: &Array) -> bool {
        mask::write(x, mask, values)
    }
}
