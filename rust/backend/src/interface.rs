//! The traits that a back end implements.

use std::slice;

use smallvec::SmallVec;
use tenure_ir::{
    DType, Device, Extremum, Layer, Layout, MapOp, Measurement, Primitive, Program, ReduceOp,
    Result, Spec, Stream,
};
use tenure_memory::{Allocator, Array, Pool};

use crate::{Operand, Scratch};

/// The arrays that a primitive reads.
pub type Inputs = SmallVec<[Array; 4]>;

/// The arrays that it gives.
pub type Outputs = SmallVec<[Array; 1]>;

/// One kind of device.
///
/// Callers have chosen dtypes and checked shapes. Work runs on the device of the `allocator`, where
/// its operands lie, and may only be queued when a method returns. A kernel takes each result from
/// the allocator once, in order, and all else as [scratch](Allocator::scratch).
pub trait Backend: Sync {
    /// The pool for `device` in the family of `relative`. The first request opens the device.
    fn pool(&self, relative: &'static Pool, device: Device) -> Result<&'static Pool>;

    /// Waits for all the work that has been queued.
    fn synchronize(&self, allocator: Allocator) -> Result<()>;

    /// Drops what it keeps for later calls, besides its pools' idle blocks.
    fn trim(&self) {}

    /// The number of threads on which its declarations of scratch depend.
    fn threads(&self) -> usize {
        1
    }

    /// Calls `task` with each number below `count`, on any of its threads, with standard floats.
    fn for_each(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(task);
    }

    /// Runs `work`, during which the calling thread rounds floats as IEEE 754 does by default.
    fn with_standard_floats(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        work()
    }

    /// Fills `out` with the elements of `x` from `start` on, in row-major order, as `dtype`.
    fn read(
        &self,
        allocator: Allocator,
        x: &Array,
        dtype: DType,
        start: usize,
        out: &mut [u8],
    ) -> Result<()>;

    /// Applies `op` in `dtype` to operands that broadcast to the row-major `layout`. Unless it is a
    /// copy, the result may lie in the order of its operands. Plans use [`Self::compile`] instead.
    fn map(
        &self,
        allocator: Allocator,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array>;

    /// What [`Self::run`] will take, or for a write [`Self::write`] or [`Self::scatter`]. The
    /// `inputs` are placeholders, and the real ones may have other offsets.
    fn scratch(&self, primitive: &Primitive, inputs: &[Array], results: &[Spec]) -> Scratch;

    /// Runs any primitive but a [write](Primitive::is_write).
    fn run(
        &self,
        allocator: Allocator,
        primitive: &Primitive,
        inputs: &[Array],
        results: &[Spec],
        stream: Stream,
    ) -> Result<Outputs>;

    /// As [`Self::run`] for [`Primitive::Reduce`], with a result in the row-major `layout`. Making
    /// that value and a list of results would add a fifth to the time of a small eager call.
    fn reduce(
        &self,
        allocator: Allocator,
        op: ReduceOp,
        x: &Array,
        axes: &[usize],
        dtype: DType,
        layout: Layout,
    ) -> Result<Array> {
        let (primitive, x) = (Primitive::Reduce { op, axes: axes.into() }, slice::from_ref(x));
        Ok(self.run(allocator, &primitive, x, &[(dtype, layout)], Stream::default())?.remove(0))
    }

    /// Likewise, for [`Primitive::ArgReduce`].
    fn arg_reduce(
        &self,
        allocator: Allocator,
        end: Extremum,
        x: &Array,
        axes: &[usize],
        layout: Layout,
    ) -> Result<Array> {
        let (primitive, x) = (Primitive::ArgReduce { end, axes: axes.into() }, slice::from_ref(x));
        Ok(self
            .run(allocator, &primitive, x, &[(DType::Int64, layout)], Stream::default())?
            .remove(0))
    }

    /// Broadcasts and casts `value` into the `part` of the storage of `x`, which nothing else can
    /// see. If it fails, it has written nothing.
    fn write(
        &self,
        allocator: Allocator,
        x: &mut Array,
        part: &Layout,
        value: Operand,
    ) -> Result<()>;

    /// As [`Self::write`], for [`Primitive::Scatter`] with its offsets and its values.
    fn scatter(
        &self,
        allocator: Allocator,
        x: &mut Array,
        slab: &Layout,
        inputs: [&Array; 2],
        add: bool,
    ) -> Result<()>;

    /// Waits for the elements of `x`, and gives the result whose shape they decide.
    fn measure(&self, allocator: Allocator, measurement: Measurement, x: &Array) -> Result<Array>;

    /// Makes a kernel of a program. That of a product without an epilogue has no steps.
    fn compile(&self, program: &Program) -> Box<dyn Kernel>;

    /// Its direct way with masks, if it has one. Otherwise they are turned into positions.
    fn masks(&self) -> Option<&dyn Masks> {
        None
    }

    /// An array like the contiguous `x`, whose rows agree with the sorted ones at each of `places`, at
    /// the one after each, and at the last. `None` if sorting would be as quick.
    fn partition(
        &self,
        _allocator: Allocator,
        _x: &Array,
        _places: &[usize],
    ) -> Option<Result<Array>> {
        None
    }

    /// The dtype in which it multiplies matrices of integers or booleans, whose product is `dtype`.
    /// Operands of `int64` must have contiguous rows.
    fn integer_product(&self, _dtype: DType) -> DType {
        DType::Int64
    }

    /// Whether a product in `dtype` takes an operand as it is `stored`, with no wider copy. That is
    /// so many `vectors`: the rows of a left operand, or the columns of a right one.
    fn widens(&self, _stored: DType, _dtype: DType, _vectors: usize) -> bool {
        false
    }

    /// Whether its products read a right operand faster once that has been [packed](Self::pack), and
    /// it runs [layers](Primitive::Layer).
    fn packs(&self) -> bool {
        false
    }

    /// The matrix `b`, which is not empty, in the order that products like best. With a layer, `b` is
    /// the weights of that.
    fn pack(&self, allocator: Allocator, b: &Array, _layer: Option<&Layer>) -> Result<Array> {
        self.map(allocator, MapOp::Copy, b.dtype(), &[b.into()], b.layout().dense()?)
    }

    /// Whether a [`Kernel`] with no head is sure to succeed once it has its memory.
    fn kernels_cannot_fail(&self) -> bool {
        false
    }
}

/// Eager indexing by one boolean mask, which has the first axes of `x`. All the arrays are
/// contiguous, and `x` is not empty.
pub trait Masks {
    /// The parts of `x` where the mask is true, along one axis.
    fn read(&self, allocator: Allocator, x: &Array, mask: &Array) -> Result<Array>;

    /// Changes those parts of `x`, which nothing else can see, to `values` of its dtype. Unless they
    /// are one element or have the shape that [`Self::read`] gives, it does nothing and says so.
    fn write(&self, x: &mut Array, mask: &Array, values: &Array) -> bool;
}

/// A fused program, ready to run at any size.
pub trait Kernel: Send + Sync {
    /// What [`Self::run`] will take. The inputs are placeholders, and there are no panels.
    fn scratch(&self, launch: &Launch) -> Scratch;

    /// With no head, it computes into `outputs`, which nothing else refers to. With one, it adds
    /// its result to them.
    fn run(&self, allocator: Allocator, launch: &Launch, outputs: &mut Outputs) -> Result<()>;
}

/// What a kernel is asked to do.
pub struct Launch<'a> {
    /// What the program is fused with.
    pub head: Head,
    /// The inputs of any product or layer, and then the program's inputs.
    pub inputs: &'a [Array],
    /// Its first result. Any others have the same size.
    pub result: &'a Spec,
    /// The packed form of the second input.
    pub panels: Option<&'a Array>,
}

/// The part of a kernel that is not elementwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Head {
    /// It has none.
    None,
    /// The program's one output is reduced as it is computed. Its elements, of which there is one
    /// at least, are taken as `[.., len, columns]`, and these are the last two sizes.
    Reduce(ReduceOp, [usize; 2]),
    /// The program works in place on a matrix product.
    Product {
        /// Whether zero times anything is zero.
        is_chain: bool,
        /// Whether it is given panels.
        is_packed: bool,
    },
    /// The program works in place on the result of a layer.
    Layer {
        /// What that does.
        layer: Layer,
        /// Whether it is given panels.
        is_packed: bool,
    },
}
