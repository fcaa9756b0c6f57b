//! A fused program as a plan's kernel: alone, ahead of a reduction, or after a product or a layer.

use smallvec::SmallVec;
use tenure_backend::{Head, Kernel, Launch, Outputs, Scratch};
use tenure_ir::{Program, Result};
use tenure_memory::{Allocator, Array};

use crate::elementwise::fused::pipeline::Pipeline;
use crate::gemm::chain::{is_surely_finite, mend};
use crate::gemm::epilogue::Epilogue;
use crate::gemm::matmul::matmul;
use crate::gemm::packed;
use crate::layers::apply::apply;
use crate::reduce::axes::reduce_pipeline;
use crate::runtime::mode::{Declaration, Mode, Outcome};

/// A product of fewer elements than this is still in the cache when it is complete.
const LEAST_UNCACHED: usize = 1 << 15;

/// A product may have no pipeline.
pub(crate) struct Compiled(Option<Pipeline>);

impl Kernel for Compiled {
    fn scratch(&self, launch: &Launch) -> Scratch {
        match launch.head {
            Head::None => self.scratch_alone(launch),
            _ => self.with_head(Declaration, launch).unwrap_or_default(),
        }
    }

    fn run(&self, allocator: Allocator, launch: &Launch, outputs: &mut Outputs) -> Result<()> {
        match launch.head {
            Head::None => self.run_alone(allocator, launch.inputs, outputs),
            _ => self.with_head(allocator, launch).map(|result| outputs.push(result)),
        }
    }
}

impl Compiled {
    pub(crate) fn new(program: &Program) -> Self {
        Self((!program.steps.is_empty()).then(|| Pipeline::new(program)))
    }

    fn scratch_alone(&self, launch: &Launch) -> Scratch {
        self.0.as_ref().map(|pipeline| pipeline.scratch(launch.result.1.size())).unwrap_or_default()
    }

    fn run_alone(
        &self,
        allocator: Allocator,
        inputs: &[Array],
        outputs: &mut [Array],
    ) -> Result<()> {
        let (Some(pipeline), size) = (&self.0, outputs[0].size()) else { return Ok(()) };
        let storage = |x| &mut Array::storage_mut(x).expect("it is exclusive")[..];
        if let [output] = outputs {
            return pipeline.run(allocator, inputs, &mut [storage(output)], size);
        }
        let mut outputs: SmallVec<[_; 4]> = outputs.iter_mut().map(storage).collect();
        pipeline.run(allocator, inputs, &mut outputs, size)
    }

    #[inline]
    fn with_head<M: Mode>(&self, mode: M, launch: &Launch) -> Outcome<M> {
        match (launch.head, &self.0) {
            (Head::Reduce(op, block), Some(pipeline)) => {
                reduce_pipeline(mode, op, (pipeline, launch.inputs), block, launch.result.1.clone())
            }
            (Head::Product { is_chain: true, .. }, _) => self.chain_product(mode, launch),
            (Head::Layer { ref layer, is_packed }, pipeline) => {
                let (own, rest) = launch.inputs.split_at(layer.inputs());
                let panels = is_packed.then(|| launch.panels.map_or(&[][..], |x| x.storage()));
                let epilogue = Epilogue(pipeline.as_ref().map(|pipeline| (pipeline, rest)));
                apply(mode, layer, own, panels, epilogue, launch.result.clone())
            }
            _ => product(mode, launch, self.epilogue(launch)),
        }
    }

    fn epilogue<'a>(&'a self, launch: &Launch<'a>) -> Epilogue<'a> {
        Epilogue(self.0.as_ref().map(|pipeline| (pipeline, &launch.inputs[2..])))
    }

    /// A product is mended before its epilogue, which then takes a pass of its own. Where that
    /// would cost more than a pass over the operands, they are checked first.
    fn chain_product<M: Mode>(&self, mode: M, launch: &Launch) -> Outcome<M> {
        let ([a, b], rest) = launch.inputs.split_first_chunk().expect("two operands");
        let least = LEAST_UNCACHED.max(a.size()).max(b.size());
        let checks = self.0.is_some() && launch.result.1.size() >= least;
        let (fused, plain) = (self.epilogue(launch), Epilogue::default());
        let declare = || {
            Ok(if checks {
                let checking =
                    is_surely_finite(Declaration, a)?.then(is_surely_finite(Declaration, b)?);
                checking.then(product(Declaration, launch, fused)?)
            } else {
                product(Declaration, launch, plain)?.then(self.scratch_alone(launch))
            })
        };
        mode.declare_or_run(declare, |allocator| {
            if checks && is_surely_finite(allocator, a)? && is_surely_finite(allocator, b)? {
                return product(allocator, launch, fused);
            }
            let mut mended = mend(allocator, [a, b], product(allocator, launch, plain)?)?;
            self.run_alone(allocator, rest, std::slice::from_mut(&mut mended)).map(|()| mended)
        })
    }
}

#[inline]
fn product<M: Mode>(mode: M, launch: &Launch, epilogue: Epilogue) -> Outcome<M> {
    let (a, b, layout) = (&launch.inputs[0], &launch.inputs[1], launch.result.1.clone());
    match launch.head {
        Head::Product { is_packed: true, .. } => {
            packed::multiply(mode, [a, b], launch.panels, epilogue, layout)
        }
        _ => matmul(mode, [a, b], epilogue, (launch.result.0, layout)),
    }
}
