//! What one step of a plan runs, on either kind of device.

use smallvec::SmallVec;
use tenure_cpu::{self as cpu, Epilogue, Pipeline};
use tenure_cuda as cuda;
use tenure_ir::{Device, Layout, Program, ReduceOp, Result};
use tenure_memory::{Allocator, Array};

use super::weights::LastWeights;
use crate::primitive::{Primitive, chain};

/// A product of fewer elements than this is still in the cache when it is complete.
const LEAST_UNCACHED: usize = 1 << 15;

pub(super) enum Kernel {
    /// With the number of its stream.
    Primitive(Box<Primitive>, usize),
    /// With the slot, if any, that each output overwrites.
    Fused(Fused, SmallVec<[Option<usize>; 2]>),
    /// With the length and the columns of what it reduces.
    Reduction(ReduceOp, Fused, [usize; 2]),
    Product(Box<Product>),
}

/// A matrix product of a step's first two inputs. The others are the epilogue's.
pub(super) struct Product {
    pub(super) epilogue: Option<Fused>,
    pub(super) weights: Option<LastWeights>,
    /// Whether zero times anything is zero.
    pub(super) is_chain: bool,
}

/// A program, as its device takes it.
pub(super) enum Fused {
    Cpu(Box<Pipeline>),
    Cuda(Box<Program>),
}

impl Fused {
    pub(super) fn new(device: Device, program: Program) -> Self {
        match device {
            Device::Cpu => Self::Cpu(Pipeline::new(&program).into()),
            Device::Cuda(_) => Self::Cuda(program.into()),
        }
    }

    /// Computes into `outputs`, which nothing else refers to.
    pub(super) fn run(
        &self,
        allocator: Allocator,
        inputs: &[Array],
        outputs: &mut [Array],
    ) -> Result<()> {
        match self {
            Self::Cpu(pipeline) => {
                let size = outputs[0].size();
                let storage = |x| &mut Array::storage_mut(x).expect("it is exclusive")[..];
                let mut outputs: SmallVec<[_; 4]> = outputs.iter_mut().map(storage).collect();
                pipeline.run(allocator, inputs, &mut outputs, size)
            }
            Self::Cuda(program) => cuda::run_program(allocator, (program, inputs), outputs),
        }
    }

    /// See [`cpu::reduce_pipeline`].
    pub(super) fn reduce(
        &self,
        allocator: Allocator,
        op: ReduceOp,
        inputs: &[Array],
        block: [usize; 2],
        layout: Layout,
    ) -> Result<Array> {
        match self {
            Self::Cpu(pipeline) => {
                cpu::reduce_pipeline(allocator, op, (pipeline, inputs), block, layout)
            }
            Self::Cuda(program) => {
                cuda::reduce_program(allocator, op, (program, inputs), block, layout)
            }
        }
    }
}

impl Product {
    /// The second input is a view of `source`, whose packed form is kept in the pool.
    pub(super) fn run(
        &self,
        allocator: Allocator,
        inputs: &[Array],
        source: Option<&Array>,
        layout: Layout,
    ) -> Result<Array> {
        let ([a, b], rest) = inputs.split_first_chunk().expect("two operands");
        let on_cpu = |epilogue, layout| {
            let Some((last, source)) = self.weights.as_ref().zip(source) else {
                return cpu::matmul(allocator, a, b, epilogue, layout);
            };
            let weights = last.get(Allocator::Pool(allocator.pool()), source, b, a.dtype())?;
            weights.packed.multiply(allocator, a, epilogue, layout)
        };
        let mut product = [match allocator.device() {
            Device::Cuda(_) if self.is_chain => cuda::chain_matmul(allocator, a, b, layout)?,
            Device::Cuda(_) => cuda::matmul(allocator, a, b, layout)?,
            Device::Cpu if self.may_need_mending(allocator, [a, b], layout.size())? => {
                chain::mend(allocator, [a, b], on_cpu(Epilogue::default(), layout)?)?
            }
            Device::Cpu => {
                let epilogue = Epilogue(match &self.epilogue {
                    Some(Fused::Cpu(pipeline)) => Some((pipeline, rest)),
                    _ => None,
                });
                return on_cpu(epilogue, layout);
            }
        }];
        self.epilogue
            .iter()
            .try_for_each(|epilogue| epilogue.run(allocator, rest, &mut product))?;
        let [product] = product;
        Ok(product)
    }

    /// A product is mended before its epilogue, which then takes a pass of its own. Where that would
    /// cost more than a pass over the operands, they are asked first.
    fn may_need_mending(
        &self,
        allocator: Allocator,
        [a, b]: [&Array; 2],
        size: usize,
    ) -> Result<bool> {
        let is_finite = |x| chain::is_surely_finite(allocator, x);
        let asks = self.epilogue.is_some() && size >= LEAST_UNCACHED.max(a.size().max(b.size()));
        Ok(self.is_chain && !(asks && is_finite(a)? && is_finite(b)?))
    }
}
