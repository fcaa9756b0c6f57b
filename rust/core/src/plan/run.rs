//! A plan: kernels in order, over numbered slots. Any number of threads can run one at once.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use smallvec::{SmallVec, smallvec};
use tenure_cpu::{StandardFloats, Stream};
use tenure_ir::{Device, Layout, MapOp, Result, Tuple, cancel};
use tenure_memory::{Allocator, Array, Frame, ScratchSlots};

use super::kernel::Kernel;
use crate::catalogue::camel_case;
use crate::devices::allocator_on;
use crate::locked;
use crate::primitive::{Inputs, NO_STREAM, Outputs, Primitive, Spec, exclusive};

#[derive(Default)]
pub(crate) struct Plan {
    /// What each slot holds before a run: a constant or nothing.
    pub(super) initial: Vec<Option<Array>>,
    /// The slot and the position of each leaf that it reads.
    pub(super) leaves: Vec<(usize, usize)>,
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<View>,
    pub(super) activation_bytes: usize,
    /// The size of each slot of scratch. Kernels choose these, by the number of threads too.
    scratch: Mutex<Vec<usize>>,
}

/// Elements of a slot.
pub(super) struct View {
    pub(super) slot: usize,
    pub(super) layout: Layout,
    /// The offset that the slot's array had when this was planned. Another run's may differ.
    pub(super) origin: usize,
}

pub(super) struct Step {
    pub(super) kernel: Kernel,
    pub(super) device: Device,
    pub(super) inputs: Vec<View>,
    /// The slots that nothing reads afterwards.
    pub(super) released: SmallVec<[usize; 2]>,
    pub(super) results: SmallVec<[usize; 2]>,
    pub(super) specs: SmallVec<[Spec; 1]>,
    /// For each result, whether it goes to the caller's workspace.
    pub(super) handed_over: SmallVec<[bool; 8]>,
    pub(super) origin: &'static str,
    /// Its elementwise part, for listings.
    pub(super) operations: Vec<MapOp>,
}

/// What a plan does and needs.
pub struct PlanReport {
    /// In the order in which they run.
    pub kernels: Vec<KernelReport>,
    /// The most that its intermediate arrays and its results take at once.
    pub activation_bytes: usize,
    /// The size of each slot of scratch.
    pub scratch_slots: Vec<usize>,
}

/// One pass over memory.
pub struct KernelReport {
    /// The primitives in it, and its results.
    pub description: String,
    /// How long it took, if it was timed.
    pub time: Duration,
}

type Slots = [Option<Array>];

impl Plan {
    /// Gives the outputs, and adds the time of each kernel to `times`.
    pub(crate) fn run(
        &self,
        allocator: Allocator,
        leaves: &[Array],
        streams: &[Stream],
        mut times: Option<&mut Vec<Duration>>,
    ) -> Result<Vec<Array>> {
        let mut slots = self.initial.clone();
        for &(slot, position) in &self.leaves {
            slots[slot] = Some(leaves[position].clone());
        }
        let scratch = ScratchSlots::new(&locked(&self.scratch));
        let allocators = |device| {
            allocator_on(allocator, device).map(|given| [Allocator::Pool(given.pool()), given])
        };
        let frames = allocators(Device::Cpu)?.map(|arrays| Frame { arrays, scratch: &scratch });
        let _floats = StandardFloats::enter();
        for step in &self.steps {
            // A small kernel has no poll of its own, and neither has a launch on a device.
            cancel::poll(2000);
            let start = times.is_some().then(Instant::now);
            // A device's pool reuses scratch in the order of its stream, and so needs no slots.
            let allocators = match step.device {
                Device::Cpu => frames.each_ref().map(Allocator::Frame),
                device => allocators(device)?,
            };
            let results = step
                .run(allocators, &mut slots, streams)
                .map_err(|error| error.about(camel_case(step.origin)))?;
            if start.is_some() && step.device != Device::Cpu {
                tenure_cuda::synchronize(allocators[0])?;
            }
            for (&slot, result) in step.results.iter().zip(results) {
                slots[slot] = Some(result);
            }
            if let (Some(times), Some(start)) = (&mut times, start) {
                times.push(start.elapsed());
            }
        }
        *locked(&self.scratch) = scratch.sizes();
        Ok(self.outputs.iter().map(|view| view.of(&slots)).collect())
    }

    pub(crate) fn report(&self, times: &[Duration]) -> PlanReport {
        let kernel = |(n, step): (usize, &Step)| KernelReport {
            description: step.describe(),
            time: times.get(n).copied().unwrap_or_default(),
        };
        PlanReport {
            kernels: self.steps.iter().enumerate().map(kernel).collect(),
            activation_bytes: self.activation_bytes,
            scratch_slots: locked(&self.scratch).clone(),
        }
    }
}

impl View {
    fn base<'a>(&self, slots: &'a Slots) -> &'a Array {
        slots[self.slot].as_ref().expect("a slot is released after its last reader")
    }

    fn of(&self, slots: &Slots) -> Array {
        let base = self.base(slots);
        let layout = self.layout.shifted(base.layout().offset() as isize - self.origin as isize);
        if layout == *base.layout() { base.clone() } else { base.view(layout) }
    }
}

impl Step {
    /// `allocators` has the one for what stays inside the plan, and then that for what is handed over.
    fn run(
        &self,
        allocators: [Allocator; 2],
        slots: &mut Slots,
        streams: &[Stream],
    ) -> Result<Outputs> {
        let memory = |n: usize| allocators[usize::from(self.handed_over.get(n) == Some(&true))];
        let inputs: Inputs = self.inputs.iter().map(|view| view.of(slots)).collect();
        // The inputs are now all that holds these, so a primitive can overwrite one.
        self.released.iter().for_each(|&slot| slots[slot] = None);
        let layout = || self.specs[0].1.clone();
        match &self.kernel {
            Kernel::Primitive(primitive, stream) => primitive.run(
                memory(0),
                inputs,
                &self.specs,
                streams.get(*stream).copied().unwrap_or(NO_STREAM),
            ),
            Kernel::Reduction(op, fused, block) => {
                Ok(smallvec![fused.reduce(memory(0), *op, &inputs, *block, layout())?])
            }
            Kernel::Product(product) => {
                let source = slots[self.inputs[1].slot].as_ref();
                Ok(smallvec![product.run(memory(0), &inputs, source, layout())?])
            }
            Kernel::Fused(fused, reused) => {
                let mut results = Outputs::new();
                for (n, (dtype, layout)) in self.specs.iter().enumerate() {
                    results.push(match reused[n].and_then(|slot| slots[slot].take()) {
                        Some(old) if old.layout() == layout => exclusive(memory(n), old)?,
                        Some(old) => exclusive(memory(n), old)?.view(layout.clone()),
                        None => Array::unwritten(memory(n), *dtype, layout.clone())?,
                    });
                }
                fused.run(memory(0), &inputs, &mut results).map(|()| results)
            }
        }
    }

    fn describe(&self) -> String {
        let mut names: Vec<String> = self.operations.iter().map(|op| op.name()).collect();
        match &self.kernel {
            Kernel::Fused(..) => (),
            Kernel::Primitive(primitive, _) => names = vec![primitive.name()],
            Kernel::Reduction(op, ..) => {
                names.push(Primitive::Reduce { op: *op, axes: Default::default() }.name())
            }
            Kernel::Product(product) if product.weights.is_some() => {
                names.insert(0, "packed matmul".into())
            }
            Kernel::Product(_) => names.insert(0, "matmul".into()),
        }
        let results: Vec<_> = self
            .specs
            .iter()
            .map(|(dtype, layout)| format!("{dtype} {}", Tuple(layout.shape())))
            .collect();
        let in_place =
            matches!(&self.kernel, Kernel::Fused(_, reused) if reused.iter().any(Option::is_some));
        format!(
            "{} -> {}{}",
            names.join(", "),
            results.join(", "),
            if in_place { ", in place" } else { "" }
        )
    }
}
