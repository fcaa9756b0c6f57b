//! Going through the nodes of a body, and keeping the values that later ones need.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;
use tenure_backend::{common_device, with_stack};
use tenure_ir::{DType, Device, Result, Stream, Tuple, cancel, ensure, error};
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;
use tenure_plan::{Builder, Draw};

use super::program::{Body, Node, Program};
use super::value::{FEW, Value};
use crate::file::sieve::STACK;

/// The most nodes that one plan goes through, with each turn of a loop that has to be written out.
const MOST_STEPS: usize = 1 << 21;

/// Gives the outputs of a node.
pub(crate) type Apply = fn(&Machine, &Node, Vec<Value>) -> Result<Vec<Value>>;

/// What all the bodies of one model share while it is lowered.
#[derive(Clone)]
pub(crate) struct Shared {
    apply: Apply,
    device: Device,
    widens: bool,
    steps: Arc<AtomicUsize>,
}

pub(crate) struct Machine<'a> {
    pub(crate) builder: &'a Builder,
    pub(crate) shared: Shared,
    values: RefCell<FxHashMap<usize, Value>>,
    /// The key of a random model, and how many draws it has made.
    key: Option<Array>,
    draws: Cell<u64>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(builder: &'a Builder, shared: Shared) -> Self {
        Self { builder, shared, values: RefCell::default(), key: None, draws: Cell::new(0) }
    }

    /// The outputs of a program, in these `dtypes`.
    pub(crate) fn run_main(
        (program, apply): (&Program, Apply),
        builder: &'a Builder,
        mut operands: Vec<Array>,
        dtypes: &[DType],
    ) -> Result<Vec<Array>> {
        let device = common_device(operands.iter().map(Array::device))?.unwrap_or(Device::Cpu);
        ensure!(
            operands.iter().all(|x| !x.dtype().is_complex()),
            DType,
            "a model takes no complex numbers"
        );
        let key = program.is_random.then(|| operands.pop()).flatten();
        ensure!(
            key.iter().all(|x| (x.dtype(), x.rank()) == (DType::Int64, 0)),
            Argument,
            "a key must be one int64"
        );
        let machine = Self {
            key,
            ..Self::new(
                builder,
                Shared { apply, device, widens: program.widens, steps: Arc::default() },
            )
        };
        let given = |x: Array| {
            let known = builder.value_of(&x).filter(|x| x.size() <= FEW && device == Device::Cpu);
            known.unwrap_or(x).into()
        };
        let outputs = machine.run(&program.main, operands.into_iter().map(given).collect())?;
        let declared = |(value, &dtype): (&Value, _)| {
            machine.planning()?.cast(&machine.place(value.tensor()?)?, dtype)
        };
        outputs.iter().zip(dtypes).map(declared).collect()
    }

    pub(crate) fn planning(&self) -> Result<Context<'a>> {
        Context::planning(self.builder).on(self.shared.device)
    }

    /// A placeholder for `x`.
    pub(crate) fn place(&self, x: &Array) -> Result<Array> {
        match x.is_placeholder() {
            true => Ok(x.clone()),
            false => {
                self.planning()?.transfer(&self.builder.constant(x.clone()), self.shared.device)
            }
        }
    }

    /// The elements of `x`. If they are not known, that cuts the plan.
    pub(crate) fn integers(&self, x: &Array) -> Result<Vec<i64>> {
        if x.is_placeholder() {
            self.builder.read(x)
        } else {
            Context::new(Allocator::Pool(self.builder.pool())).read(x)
        }
    }

    pub(crate) fn integer(&self, x: &Array) -> Result<i64> {
        ensure!(x.size() == 1, Shape, "it needs one number, not shape {}", Tuple(x.shape()));
        Ok(self.integers(x)?[0])
    }

    /// Whether its nodes may draw, which those in the body of a plan's loop may not.
    pub(crate) fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Gives the next random primitive a stream of its own.
    pub(crate) fn draw(&self) -> Result<()> {
        let key =
            self.key.clone().ok_or_else(|| error!(Argument, "a random operator has no key"))?;
        let stream = Stream { seed: self.draws.replace(self.draws.get() + 1), draw: 0 };
        self.builder.set_draw(Draw { stream, source: None, is_counted: true }, Some(key));
        Ok(())
    }

    pub(crate) fn widens(&self) -> bool {
        self.shared.widens
    }

    pub(crate) fn get(&self, value: usize) -> Value {
        self.values.borrow().get(&value).cloned().unwrap_or(Value::Nothing)
    }

    pub(crate) fn set(&self, number: usize, mut value: Value) -> Result<()> {
        // Weights stay as they are stored, and so does whatever else a plan holds as a constant.
        if let Value::Tensor(x, _) = &mut value
            && (self.widens() && x.is_placeholder() && !self.builder.is_fixed(x))
        {
            *x = self.planning()?.cast(x, x.dtype().widened())?;
        }
        self.expect(&value, 1);
        self.values.borrow_mut().insert(number, value).inspect(|old| self.expect(old, -1));
        Ok(())
    }

    /// Tells a cut whether a value will be read after it.
    pub(crate) fn expect(&self, value: &Value, uses: isize) {
        let codes =
            if let Value::Tensor(_, Some(source)) = value { Some(&source.codes) } else { None };
        let placeholders = value.arrays().iter().chain(codes).filter(|x| x.is_placeholder());
        placeholders.for_each(|x| self.builder.expect_uses(x, uses));
    }

    pub(crate) fn run(&self, body: &Body, inputs: Vec<Value>) -> Result<Vec<Value>> {
        ensure!(
            inputs.len() == body.inputs.len(),
            Argument,
            "a graph takes {} inputs, not {}",
            body.inputs.len(),
            inputs.len()
        );
        self.count(1)?;
        body.inputs.iter().zip(inputs).try_for_each(|(&number, value)| self.set(number, value))?;
        for node in &body.nodes {
            self.count(1)?;
            with_stack(STACK, || self.node(node)).map_err(|error| {
                error.about(format_args!("the {} node '{}'", node.kind, node.name))
            })?;
        }
        Ok(body.outputs.iter().map(|&number| self.get(number)).collect())
    }

    /// Takes so many more steps, if the limits allow.
    pub(crate) fn count(&self, steps: usize) -> Result<()> {
        cancel::poll(1000);
        ensure!(
            self.shared.steps.fetch_add(steps, Relaxed).saturating_add(steps) < MOST_STEPS,
            TooLarge,
            "with its loops written out, the model takes more than {MOST_STEPS} steps"
        );
        self.builder.pool().admit(0)
    }

    fn node(&self, node: &Node) -> Result<()> {
        let inputs = Vec::from_iter(
            node.inputs.iter().map(|x| x.map_or(Value::Nothing, |number| self.get(number))),
        );
        self.builder.begin(node.kind);
        let results = (self.shared.apply)(self, node, inputs)?;
        let wanted = node.outputs.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        ensure!(
            results.len() >= wanted,
            Argument,
            "it gives {} outputs, not {wanted}",
            results.len()
        );
        for (number, value) in node.outputs.iter().zip(results) {
            number.map_or(Ok(()), |number| self.set(number, value))?;
        }
        for number in &node.releases {
            self.values.borrow_mut().remove(number).inspect(|old| self.expect(old, -1));
        }
        Ok(())
    }
}
