//! Collecting the primitives that operations call, instead of running them.

use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use heck::ToLowerCamelCase;
use smallvec::SmallVec;
use tenure_backend::{Operand, Outputs};
use tenure_ir::shape::MAX_RANK;
use tenure_ir::{
    DType, Device, Layout, MapOp, Measurement, Number, Primitive, Result, Spec, cancel, ensure,
    error,
};
use tenure_memory::{Array, Pool};

use super::list::{
    Body, Buffer, Draw, Input, Instruction, InstructionList, Kind, Marker, Role, Source,
};
use super::operator::Declared;
use super::scalar::Scalar;
use crate::optimise::constants;
use crate::run::stages::{Answer, Progress, Query, Request};

/// The most primitives in one operation. It bounds the time of a trial, which stores none of them.
const MOST_PER_OPERATION: usize = 1 << 20;

/// A computation that has no fixed sizes. Emitting it for like inputs always gives a like list.
pub trait Routine: Send + Sync {
    /// Adds its instructions for these placeholders, and gives its outputs.
    fn emit(&self, builder: &Builder, inputs: Vec<Array>) -> Result<Vec<Array>>;
}

impl<F: Fn(&Builder, Vec<Array>) -> Result<Vec<Array>> + Send + Sync> Routine for F {
    fn emit(&self, builder: &Builder, inputs: Vec<Array>) -> Result<Vec<Array>> {
        self(builder, inputs)
    }
}

/// What a placeholder of one example stands for, if that is the same in a whole batch.
pub type Resolver = Rc<dyn Fn(&Builder, &Array) -> Result<Array>>;

/// Makes a list of instructions.
pub struct Builder {
    pool: &'static Pool,
    /// `None` in a trial.
    list: Option<RefCell<InstructionList>>,
    /// The run that the list is for. Without one, only fixed buffers have elements.
    progress: Option<RefCell<Progress>>,
    routines: RefCell<Vec<Arc<dyn Routine>>>,
    leaves: Cell<usize>,
    /// Each scalar that is a leaf, with its placeholder.
    scalars: RefCell<Vec<(Scalar, Array)>>,
    /// The scalars that the plan takes to have these values. Its bodies share the list.
    assumed: Rc<RefCell<Vec<(Scalar, Number)>>>,
    /// What has been read of each view, so that reading it again makes no second cut.
    elements: RefCell<HashMap<(usize, Layout), Vec<i64>>>,
    operation: RefCell<Operation>,
    /// How many instructions and scalars there were at the last cut.
    last_cut: Cell<(usize, usize)>,
    /// One for each batch of which an example is being emitted, the innermost last.
    resolvers: RefCell<Vec<Resolver>>,
    /// How many such batches there are, with those whose resolvers are at work.
    batches: Cell<usize>,
    is_costly: Cell<bool>,
    is_watched: Cell<bool>,
    is_relaxed: Cell<bool>,
    lacked_elements: Cell<bool>,
}

/// The operation that is being emitted.
#[derive(Default)]
struct Operation {
    name: &'static str,
    first_instruction: usize,
    emitted: usize,
    /// What it draws from, with the count that a [counted](Draw::is_counted) draw reads.
    draw: Option<(Draw, Option<Array>)>,
}

impl Builder {
    /// A builder that keeps nothing, for learning the shapes and dtypes of an operation's results.
    pub fn trial(pool: &'static Pool) -> Self {
        Self {
            pool,
            list: None,
            progress: None,
            routines: RefCell::default(),
            leaves: Cell::new(0),
            scalars: RefCell::default(),
            assumed: Rc::default(),
            elements: RefCell::default(),
            operation: RefCell::default(),
            last_cut: Cell::default(),
            resolvers: RefCell::default(),
            batches: Cell::new(0),
            is_costly: Cell::new(false),
            is_watched: Cell::new(false),
            is_relaxed: Cell::new(false),
            lacked_elements: Cell::new(false),
        }
    }

    /// As a trial, but it keeps its list, and so can read what depends on constants alone.
    pub fn without_values(pool: &'static Pool) -> Self {
        Self { list: Some(RefCell::default()), ..Self::trial(pool) }
    }

    pub(crate) fn for_run(progress: Progress) -> Self {
        let (pool, assumed) = (progress.pool, Rc::new(RefCell::new(progress.assumed())));
        Self { progress: Some(progress.into()), assumed, ..Self::without_values(pool) }
    }

    /// One for the body of a loop or a branch in this one's list.
    pub(crate) fn for_body(&self) -> Self {
        let (assumed, is_relaxed) = (self.assumed.clone(), self.is_relaxed.clone());
        Self { assumed, is_relaxed, ..Self::without_values(self.pool) }
    }

    /// Lets the optimiser replace what `emit` adds by work that rounds differently.
    pub fn relaxed<T>(&self, emit: impl FnOnce() -> T) -> T {
        let before = self.is_relaxed.replace(true);
        let result = emit();
        self.is_relaxed.set(before);
        result
    }

    /// Has `emit` add work that takes the place of `instruction`, under its name and its rounding.
    pub fn in_place_of<T>(&self, instruction: &Instruction, emit: impl FnOnce() -> T) -> T {
        self.begin(instruction.origin);
        let before = self.is_relaxed.replace(instruction.is_relaxed);
        let result = emit();
        self.is_relaxed.set(before);
        result
    }

    /// Has `emit` add the instructions for one example of a batch. They never run, so whatever a
    /// shape needs of them goes through `resolver`.
    pub fn for_example<T>(&self, resolver: Resolver, emit: impl FnOnce() -> T) -> T {
        self.resolvers.borrow_mut().push(resolver);
        self.batches.update(|count| count + 1);
        let result = emit();
        self.batches.update(|count| count - 1);
        self.resolvers.borrow_mut().pop();
        result
    }

    /// Whether what it is given now is [for one example](Self::for_example).
    pub fn is_for_example(&self) -> bool {
        self.batches.get() > 0
    }

    /// A placeholder like the dense `x`, for an example that has no elements in any run.
    pub fn example(&self, x: &Array) -> Array {
        self.cell().borrow_mut().add_buffer(x, Source::Computed)
    }

    /// The pool that counts what it makes.
    pub fn pool(&self) -> &'static Pool {
        self.pool
    }

    /// Whether it is a [trial](Self::trial).
    pub fn is_trial(&self) -> bool {
        self.list.is_none()
    }

    /// Whether some primitive was not elementwise.
    pub fn is_costly(&self) -> bool {
        self.is_costly.get()
    }

    /// Whether a gradient may be taken of what is emitted from now on.
    pub fn is_watched(&self) -> bool {
        self.is_watched.get()
    }

    /// Whether it failed because a shape depends on elements that it cannot have.
    pub fn lacked_elements(&self) -> bool {
        self.lacked_elements.get()
    }

    /// What it has collected.
    pub fn list(&self) -> Ref<'_, InstructionList> {
        self.cell().borrow()
    }

    fn cell(&self) -> &RefCell<InstructionList> {
        self.list.as_ref().expect("this is no trial")
    }

    /// Keeps a routine that a gradient may need, and gives its number.
    pub fn add_routine(&self, routine: Arc<dyn Routine>) -> usize {
        self.routines.borrow_mut().push(routine);
        self.routines.borrow().len() - 1
    }

    /// The routine that has this number.
    pub fn routine(&self, number: usize) -> Arc<dyn Routine> {
        self.routines.borrow()[number].clone()
    }

    /// Says that what follows is part of the operation of this name, in snake case.
    pub fn begin(&self, name: &'static str) {
        let first_instruction = self.list().instructions.len();
        self.operation.replace(Operation { name, first_instruction, ..Operation::default() });
    }

    /// Says what the current operation draws from. A counted draw has a `count`.
    pub fn set_draw(&self, draw: Draw, count: Option<Array>) {
        self.operation.borrow_mut().draw = Some((draw, count));
    }

    /// Notes that operations to come will read `x` so many more times, or fewer. A cut keeps such an
    /// array if it has had to compute it.
    pub fn expect_uses(&self, x: &Array, uses: isize) {
        let pending = &mut self.cell().borrow_mut().buffers[x.buffer()].pending;
        *pending = pending.saturating_add_signed(uses);
    }

    /// A placeholder for the next of the arrays that each run is given, which lies as `like` does.
    ///
    /// Every buffer is real. That of a complex array has its pairs, and is never written in place.
    pub fn leaf(&self, like: &Array, role: Role) -> Array {
        if like.dtype().is_complex() {
            let role = if role == Role::Steady { role } else { Role::Plain };
            return self.leaf(&like.pairs(), role).into_complex().expect("they are pairs");
        }
        // Only all of a storage, in order, is written in place.
        let role =
            if like.layout().is_contiguous() || role == Role::Steady { role } else { Role::Plain };
        let source = Source::Leaf(self.leaves.replace(self.leaves.get() + 1), role);
        let layout = like.layout().dense().ok().filter(|_| like.layout().is_contiguous());
        let like = layout.map_or_else(|| like.clone(), |layout| like.view(layout));
        self.cell().borrow_mut().add_buffer(&like, source)
    }

    /// A placeholder for an array that is the same in every run.
    pub fn constant(&self, value: Array) -> Array {
        if value.dtype().is_complex() {
            return self.constant(value.into_pairs()).into_complex().expect("they are pairs");
        }
        self.cell().borrow_mut().add_buffer(&value.clone(), Source::Constant(value))
    }

    /// As [`Self::constant`], in place of the next leaf.
    pub(crate) fn constant_leaf(&self, value: Array) -> Array {
        self.leaves.set(self.leaves.get() + 1);
        self.constant(value)
    }

    /// The value of `x`, if it is a view of a [constant](Self::constant).
    pub fn value_of(&self, x: &Array) -> Option<Array> {
        let buffer = &self.list().buffers[x.buffer()];
        buffer.pick(x).filter(|_| buffer.producer.is_none() && !x.dtype().is_complex())
    }

    /// The value of `x` if it is a constant, or is fixed and may well be a size.
    pub(crate) fn known_value(&self, x: &Array) -> Result<Option<Array>> {
        if self.is_fixed(x) && !x.dtype().is_float() && x.size() <= MAX_RANK {
            constants::compute(self.pool, &mut self.cell().borrow_mut(), &[x.buffer()])?;
        }
        Ok(self.list().buffers[x.buffer()].pick(x))
    }

    /// A weakly typed placeholder for the value that `scalar` has in each run.
    pub fn scalar(&self, scalar: &Scalar, device: Device) -> Result<Array> {
        let scalars = &mut *self.scalars.borrow_mut();
        if let Some((_, x)) = scalars.iter().find(|(s, x)| s.is(scalar) && x.device() == device) {
            return Ok(x.clone());
        }
        let like = Array::placeholder(0, scalar.get().dtype(), device, Layout::contiguous(&[])?);
        let leaf = self.leaf(&like, Role::Plain).weakened();
        scalars.push((scalar.clone(), leaf.clone()));
        Ok(leaf)
    }

    /// The value of `scalar`, for which alone the plan will hold.
    pub fn assume(&self, scalar: &Scalar) -> Number {
        let assumed = &mut *self.assumed.borrow_mut();
        assumed.iter().find(|known| known.0.is(scalar)).map(|known| known.1).unwrap_or_else(|| {
            let number = scalar.get();
            assumed.push((scalar.clone(), number));
            number
        })
    }

    /// Adds an elementwise primitive, whose operands broadcast to the row-major `layout`.
    pub fn map(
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

    /// Adds a primitive that is not elementwise.
    pub fn launch(
        &self,
        device: Device,
        primitive: Primitive,
        inputs: &[Array],
        results: &[Spec],
    ) -> Result<Outputs> {
        let drawn = self.operation.borrow().draw.clone().filter(|_| primitive.is_random());
        let (draw, count) = drawn.map(|(draw, count)| (draw.into(), count)).unzip();
        let inputs = inputs.iter().cloned().chain(count.flatten()).map(Input::View).collect();
        self.emit(Kind::Launch(primitive.into(), draw), inputs, results, |_| device)
    }

    /// Adds a call of the user's kernel, on contiguous arrays in main memory.
    pub fn operate(&self, call: Declared, inputs: &[Array]) -> Result<Outputs> {
        let (results, inputs) = (call.results(), inputs.iter().cloned().map(Input::View).collect());
        self.emit(Kind::Operator(call.into()), inputs, &results, |_| Device::Cpu)
    }

    /// Adds `instruction` again, on other `views` that lie as its own do. Its results are `like` these.
    pub fn again(
        &self,
        instruction: &Instruction,
        views: &[Array],
        like: &[Array],
    ) -> Result<Outputs> {
        let (mut inputs, mut views) = (instruction.inputs.clone(), views.iter());
        for input in inputs.iter_mut().filter(|input| input.view().is_some()) {
            *input = Input::View(views.next().expect("one for each").clone());
        }
        let results = Vec::from_iter(like.iter().map(|x| (x.dtype(), x.layout().clone())));
        self.emit(instruction.kind.clone(), inputs, &results, |n| like[n].device())
    }

    /// Passes on the first `count` of `inputs`, each as a buffer of its own.
    pub fn mark(&self, marker: Marker, inputs: &[Array], count: usize) -> Result<Outputs> {
        self.is_watched.set(self.is_watched.get() || matches!(marker, Marker::Watch));
        self.emit_like(Kind::Mark(marker), inputs, &inputs[..count])
    }

    /// Adds an instruction whose results have the dtypes, shapes and devices of some arrays.
    pub(crate) fn emit_like(
        &self,
        kind: Kind,
        inputs: &[Array],
        like: &[Array],
    ) -> Result<Outputs> {
        let spec = |x: &Array| Ok((x.dtype(), x.layout().dense()?));
        let results = like.iter().map(spec).collect::<Result<Vec<_>>>()?;
        let inputs = inputs.iter().cloned().map(Input::View).collect();
        self.emit(kind, inputs, &results, |n| like[n].device())
    }

    fn emit(
        &self,
        kind: Kind,
        inputs: SmallVec<[Input; 2]>,
        results: &[Spec],
        device_of: impl Fn(usize) -> Device,
    ) -> Result<Outputs> {
        let operation = &mut *self.operation.borrow_mut();
        operation.emitted += 1;
        ensure!(
            operation.emitted <= MOST_PER_OPERATION,
            TooLarge,
            "it takes too many steps to be recorded"
        );
        self.is_costly.set(self.is_costly() || !matches!(kind, Kind::Map(..) | Kind::Mark(_)));
        cancel::poll(200 * (1 + inputs.len()));
        self.pool.admit(0)?;
        let placeholders = |first: usize| {
            let mut outputs = Outputs::new();
            for (n, (dtype, layout)) in results.iter().enumerate() {
                outputs.push(Array::placeholder(first + n, *dtype, device_of(n), layout.clone()));
            }
            outputs
        };
        let Some(list) = &self.list else { return Ok(placeholders(0)) };
        let InstructionList { buffers, instructions, .. } = &mut *list.borrow_mut();
        // A full list doubles.
        if instructions.len() == instructions.capacity() {
            self.pool.admit(size_of_val(&instructions[..]) + size_of_val(&buffers[..]))?;
        }
        let (first, producer) = (buffers.len(), Some(instructions.len()));
        let instruction = Instruction {
            essential: results.is_empty() && matches!(kind, Kind::Launch(..)),
            kind,
            inputs,
            results: first..first + results.len(),
            origin: operation.name,
            is_relaxed: self.is_relaxed.get(),
        };
        let is_fixed =
            matches!(instruction.kind, Kind::Map(..) | Kind::Mark(_) | Kind::Launch(_, None))
                && instruction.reads().all(|x| buffers[x.buffer()].is_fixed);
        instruction.reads().for_each(|x| buffers[x.buffer()].pending += 1);
        let outputs: Outputs = placeholders(first);
        let computed = |x: &Array| Buffer::new(x.clone(), Source::Computed);
        buffers.extend(outputs.iter().map(|x| Buffer { producer, is_fixed, ..computed(x) }));
        instructions.push(instruction);
        Ok(outputs)
    }

    /// Says whether an instruction runs even if nothing needs its results.
    pub fn set_essential(&self, instruction: usize, essential: bool) {
        self.cell().borrow_mut().instructions[instruction].essential = essential;
    }

    /// Whether the elements of `x` follow from constants and sizes, so that reading them cuts nothing.
    pub fn is_fixed(&self, x: &Array) -> bool {
        !self.is_trial() && self.list().buffers[x.buffer()].is_fixed
    }

    /// The elements of `x`, as integers. The rest of the plan holds only for these.
    pub fn read(&self, x: &Array) -> Result<Vec<i64>> {
        let key = (x.buffer(), x.layout().clone());
        if let Some(elements) = self.elements.borrow().get(&key) {
            return Ok(elements.clone());
        }
        let ((elements, _), _) = self.ask(x, Query::Elements)?;
        self.elements.borrow_mut().insert(key, elements.clone());
        Ok(elements)
    }

    /// A placeholder for a measurement of `x`. The rest of the plan holds only for its shape.
    pub fn measure(&self, x: &Array, measurement: Measurement) -> Result<Array> {
        let ((_, result), is_fixed) = self.ask(x, Query::Measure(measurement))?;
        let result = result.expect("it has a result");
        Ok(if is_fixed { self.constant(result) } else { self.leaf(&result, Role::Plain) })
    }

    /// The answer, and whether it is the same in every run.
    fn ask(&self, x: &Array, query: Query) -> Result<(Answer, bool)> {
        if self.is_fixed(x) {
            let list = &mut *self.cell().borrow_mut();
            constants::compute(self.pool, list, &[x.buffer()])?;
            let value = list.buffers[x.buffer()].pick(x).expect("it was just computed");
            return Ok((query.answer(self.pool, &value)?, true));
        }
        let innermost = self.resolvers.borrow_mut().pop();
        let Some(resolver) = innermost else {
            return Ok((self.cut(&mut self.require_values()?.borrow_mut(), x, query)?, false));
        };
        let operation = self.operation.take();
        let resolved = resolver(self, x).map_err(|e| e.about(operation.name.to_lower_camel_case()));
        self.operation.replace(operation);
        let answer = resolved.and_then(|x| self.ask(&x, query));
        self.resolvers.borrow_mut().push(resolver);
        answer
    }

    /// The run that the list is for. With none, it fails for lack of elements.
    pub(crate) fn require_values(&self) -> Result<&RefCell<Progress>> {
        self.progress.as_ref().ok_or_else(|| {
            self.lacked_elements.set(true);
            error!(Internal, "a shape depends on elements that are not known")
        })
    }

    /// Ends a stage with what leads to `x`. Whatever that keeps is a leaf of the stages that follow.
    fn cut(&self, progress: &mut Progress, x: &Array, query: Query) -> Result<Answer> {
        let list = &mut *self.cell().borrow_mut();
        // The checks of an example wait for a later stage, which has them for the whole batch.
        let start = self.last_cut.get().0;
        let end = if self.is_for_example() { start } else { list.instructions.len() };
        let checks: Vec<_> = (start..end).filter(|&n| list.instructions[n].essential).collect();
        let needed = list.ancestors(&[x.buffer()], &checks);
        for x in needed.iter().flat_map(|&n| list.instructions[n].reads()) {
            let pending = &mut list.buffers[x.buffer()].pending;
            *pending = pending.saturating_sub(1);
        }
        // A gradient reads what no operation still does, and elementwise work is cheap to redo.
        let Operation { name, first_instruction: first, .. } = *self.operation.borrow();
        let is_worth_keeping = |&buffer: &usize| {
            let Buffer { pending, producer, is_fixed, .. } = list.buffers[buffer];
            let n = producer.expect("it is a result");
            let is_costly = !matches!(list.instructions[n].kind, Kind::Map(..) | Kind::Mark(_));
            list.buffers[buffer].is_computed()
                && !is_fixed
                && (buffer == x.buffer()
                    || pending > 0
                    || (is_costly && (n >= first || self.is_watched.get())))
        };
        let results = needed.iter().flat_map(|&n| list.instructions[n].results.clone());
        let kept: Vec<_> = results.filter(is_worth_keeping).collect();

        let answer = progress.answer(query, name, || {
            let wanted = kept.iter().map(|&buffer| list.whole(buffer)).chain([x]).cloned();
            let (part, outputs) = list.extract(&needed, &wanted.collect::<Vec<_>>());
            self.request(part, outputs)
        })?;
        for buffer in kept {
            let position = self.leaves.replace(self.leaves.get() + 1);
            list.buffers[buffer].source = Source::Leaf(position, Role::Plain);
        }
        checks.into_iter().for_each(|n| list.instructions[n].essential = false);
        self.last_cut.set((end, self.scalars.borrow().len()));
        Ok(answer)
    }

    fn request(&self, list: InstructionList, outputs: Vec<Array>) -> Request {
        let (scalars, assumed) = (self.new_scalars(), self.assumed.borrow().clone());
        let list = InstructionList { trains: self.is_watched(), ..list };
        Request { list, outputs, scalars, assumed }
    }

    fn new_scalars(&self) -> Vec<(Scalar, Device)> {
        let new = &self.scalars.borrow()[self.last_cut.get().1..];
        new.iter().map(|(scalar, x)| (scalar.clone(), x.device())).collect()
    }

    pub(crate) fn into_body(self, routine: usize, outputs: Vec<Array>) -> Body {
        Body { routine, scalars: self.new_scalars(), list: self.cell().take(), outputs }
    }

    /// What the last stage has to do, and the run that is ready for it.
    pub(crate) fn finish(self, outputs: Vec<Array>) -> (Request, Progress) {
        let request = self.request(self.cell().take(), outputs);
        (request, self.progress.expect("it is for a run").into_inner())
    }
}
