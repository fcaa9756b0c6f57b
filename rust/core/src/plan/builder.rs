//! Collecting the primitives that operations call, instead of running them.

use std::cell::{Cell, Ref, RefCell};

use smallvec::SmallVec;
use tenure_cpu::Stream;
use tenure_ir::{DType, Device, Layout, MapOp, Result, cancel, ensure, error};
use tenure_memory::{Allocator, Array, Pool};

use super::{Buffer, Input, Instruction, Kind, Listing, Marker, Plan, Purpose, Source, constants};
use crate::Operand;
use crate::primitive::{Inputs, Outputs, Primitive, Spec};

/// The most primitives in one operation. It bounds the time of a trial, which stores none of them.
const MOST_PER_OPERATION: usize = 1 << 20;

/// The bytes that making a plan takes for each instruction, and for each array that one reads.
const PLANNING_BYTES: [usize; 2] = [600, 150];

pub(crate) struct Builder {
    pub(crate) pool: &'static Pool,
    /// `None` in a trial.
    listing: Option<RefCell<Listing>>,
    leaves: RefCell<Vec<Array>>,
    streams: RefCell<Vec<Stream>>,
    origin: Cell<&'static str>,
    /// The arrays that the current operation was given.
    arguments: RefCell<Vec<Array>>,
    emitted: Cell<usize>,
    costly: Cell<bool>,
    read_elements: Cell<bool>,
}

impl Builder {
    pub(crate) fn new(pool: &'static Pool) -> Self {
        Self { listing: Some(RefCell::default()), ..Self::trial(pool) }
    }

    /// A builder that keeps nothing, for learning the shapes and dtypes of an operation's results.
    pub(crate) fn trial(pool: &'static Pool) -> Self {
        Self {
            pool,
            listing: None,
            leaves: RefCell::default(),
            streams: RefCell::default(),
            origin: Cell::new(""),
            arguments: RefCell::default(),
            emitted: Cell::new(0),
            costly: Cell::new(false),
            read_elements: Cell::new(false),
        }
    }

    pub(crate) fn is_trial(&self) -> bool {
        self.listing.is_none()
    }

    /// Whether some primitive was not elementwise.
    pub(crate) fn is_costly(&self) -> bool {
        self.costly.get()
    }

    /// Whether an operation has needed elements. A trial then fails, and a plan holds for one run.
    pub(crate) fn has_read_elements(&self) -> bool {
        self.read_elements.get()
    }

    pub(crate) fn listing(&self) -> Ref<'_, Listing> {
        self.cell().borrow()
    }

    fn cell(&self) -> &RefCell<Listing> {
        self.listing.as_ref().expect("this is no trial")
    }

    /// Says that what follows is part of the operation `origin`, on these arrays.
    pub(crate) fn begin<'a>(
        &self,
        origin: &'static str,
        arguments: impl Iterator<Item = &'a Array>,
    ) {
        self.origin.set(origin);
        self.emitted.set(0);
        let mut current = self.arguments.borrow_mut();
        current.clear();
        current.extend(arguments.cloned());
    }

    /// Adds the stream that the current operation draws from.
    pub(crate) fn add_stream(&self, stream: Stream) {
        self.streams.borrow_mut().push(stream);
    }

    /// A placeholder for the next of the arrays that each run is given, which this time is `value`.
    pub(crate) fn leaf(&self, value: Array, steady: bool) -> Array {
        let mut leaves = self.leaves.borrow_mut();
        leaves.push(value.clone());
        self.given(value, Source::Leaf { position: leaves.len() - 1, steady })
    }

    pub(crate) fn constant(&self, value: Array) -> Array {
        self.given(value, Source::Constant)
    }

    fn given(&self, value: Array, source: Source) -> Array {
        let buffers = &mut self.cell().borrow_mut().buffers;
        let whole = Array::placeholder(
            buffers.len(),
            value.dtype(),
            value.device(),
            value.layout().clone(),
        );
        buffers.push(Buffer { whole: whole.clone(), source, value: Some(value) });
        whole
    }

    pub(crate) fn map(
        &self,
        device: Device,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Result<Array> {
        let mut inputs = SmallVec::new();
        for (n, &operand) in operands.iter().enumerate() {
            let (rounded, read_as) = op.reads(n, dtype);
            let view = match operand {
                Operand::Number(number) => {
                    inputs.push(Input::Number(number));
                    continue;
                }
                Operand::Array(x) if x.is_weak() && rounded != read_as => {
                    self.map(device, MapOp::Copy, rounded, &[operand], x.layout().dense()?)?
                }
                Operand::Array(x) => x.clone(),
            };
            inputs.push(Input::View(match view.shape() == layout.shape() {
                true => view,
                false => view.view(view.layout().broadcast_to(layout.shape())?),
            }));
        }
        Ok(self
            .emit(Kind::Map(op, dtype), inputs, &[(op.result(dtype), layout)], |_| device)?
            .remove(0))
    }

    pub(crate) fn launch(
        &self,
        device: Device,
        primitive: Primitive,
        inputs: Inputs,
        results: &[Spec],
    ) -> Result<Outputs> {
        self.costly.set(true);
        let stream =
            if primitive.is_random() { self.streams.borrow().len().saturating_sub(1) } else { 0 };
        self.emit(
            Kind::Launch(primitive.into(), stream),
            inputs.into_iter().map(Input::View).collect(),
            results,
            |_| device,
        )
    }

    /// Passes on the first `count` of `inputs`, each as a buffer of its own.
    pub(crate) fn mark(&self, marker: Marker, inputs: &[Array], count: usize) -> Result<Outputs> {
        let spec = |x: &Array| Ok((x.dtype(), x.layout().dense()?));
        let results = inputs[..count].iter().map(spec).collect::<Result<Vec<_>>>()?;
        self.emit(
            Kind::Mark(marker),
            inputs.iter().cloned().map(Input::View).collect(),
            &results,
            |n| inputs[n].device(),
        )
    }

    fn emit(
        &self,
        kind: Kind,
        inputs: SmallVec<[Input; 2]>,
        results: &[Spec],
        device_of: impl Fn(usize) -> Device,
    ) -> Result<Outputs> {
        let emitted = self.emitted.replace(self.emitted.get() + 1);
        ensure!(emitted < MOST_PER_OPERATION, TooLarge, "it takes too many steps to be recorded");
        cancel::poll(200 * (1 + inputs.len()));
        self.pool.admit(0)?;
        let placeholders = |first: usize| {
            let numbered = results.iter().enumerate();
            numbered
                .map(|(n, (dtype, layout))| {
                    Array::placeholder(first + n, *dtype, device_of(n), layout.clone())
                })
                .collect()
        };
        let Some(listing) = &self.listing else { return Ok(placeholders(0)) };
        let Listing { buffers, instructions } = &mut *listing.borrow_mut();
        // A full list doubles.
        if instructions.len() == instructions.capacity() {
            self.pool.admit(size_of_val(&instructions[..]) + size_of_val(&buffers[..]))?;
        }
        let (first, source) = (buffers.len(), Source::Instruction(instructions.len()));
        let outputs: Outputs = placeholders(first);
        buffers.extend(outputs.iter().map(|x| Buffer { whole: x.clone(), source, value: None }));
        let (origin, essential) = (self.origin.get(), results.is_empty());
        instructions.push(Instruction {
            kind,
            inputs,
            results: first..buffers.len(),
            origin,
            essential,
        });
        Ok(outputs)
    }

    /// Has an instruction run even if nothing needs its results.
    pub(crate) fn keep(&self, instruction: usize) {
        self.cell().borrow_mut().instructions[instruction].essential = true;
    }

    /// Computes `x` now, from this run's leaves.
    pub(crate) fn force(&self, x: &Array) -> Result<Array> {
        self.read_elements.set(true);
        if self.is_trial() {
            return Err(error!(Internal, "a trial has no elements"));
        }
        // The operation's other arguments come along, or what they share would be computed again.
        let mut buffers: Vec<_> = self.arguments.borrow().iter().map(Array::buffer).collect();
        buffers.push(x.buffer());
        self.compute(buffers)?;
        let listing = self.listing();
        let Buffer { whole, value, .. } = &listing.buffers[x.buffer()];
        let value = value.as_ref().expect("it was just computed");
        let shift = value.layout().offset() as isize - whole.layout().offset() as isize;
        Ok(value.view(x.layout().shifted(shift)))
    }

    fn compute(&self, mut buffers: Vec<usize>) -> Result<()> {
        let listing = self.listing();
        buffers.retain(|&buffer| listing.buffers[buffer].is_computed());
        if buffers.is_empty() {
            return Ok(());
        }
        let wanted: Vec<_> =
            buffers.iter().map(|&buffer| listing.buffers[buffer].whole.clone()).collect();
        let plan = self.plan(&wanted, 0, Purpose::Partial)?;
        drop(listing);
        let values = plan.run(
            Allocator::Pool(self.pool),
            &self.leaves.borrow(),
            &self.streams.borrow(),
            None,
        )?;
        let listing = &mut self.cell().borrow_mut();
        for (buffer, value) in buffers.into_iter().zip(values) {
            listing.buffers[buffer].value = Some(value);
        }
        Ok(())
    }

    fn plan(&self, outputs: &[Array], handed_over: usize, purpose: Purpose) -> Result<Plan> {
        let (listing, [per_instruction, per_input]) = (self.listing(), PLANNING_BYTES);
        let bytes = |of: &Instruction| per_instruction + per_input * of.inputs.len();
        self.pool.admit(listing.instructions.iter().map(bytes).sum())?;
        Ok(Plan::new(&listing, outputs, handed_over, purpose))
    }

    /// The plan that gives `outputs`, of which the first `handed_over` go to the caller's
    /// workspace, with the leaves and the streams of its first run.
    pub(crate) fn finish(
        self,
        outputs: &[Array],
        handed_over: usize,
        purpose: Purpose,
    ) -> Result<(Plan, Vec<Array>, Vec<Stream>)> {
        if purpose == Purpose::Reuse {
            let foldable = constants::worth_folding(&self.listing(), outputs);
            self.compute(foldable)?;
        }
        let plan = self.plan(outputs, handed_over, purpose)?;
        Ok((plan, self.leaves.into_inner(), self.streams.into_inner()))
    }
}
