//! The entries in the table of operators.

use tenure_ir::Result;
use tenure_memory::{Allocator, Array};
use tenure_ops::Context;

use super::machine::Machine;
use super::op::Op;
use super::program::{Node, Settings};
use super::value::{FEW, Value};

/// What Tenure knows of one of ONNX's operators.
pub(crate) struct Operator {
    pub(crate) name: &'static str,
    /// A letter for each input: `x` if it is required, `?` if it may be left out, and `-` if it must be.
    /// A `*` stands for any more. After a `>` come those for the outputs, unless it has one.
    pub(crate) signature: &'static str,
    /// The names of its attributes. After a `=` come the values that one may have, with `|` between them.
    pub(crate) attributes: &'static str,
    pub(crate) lowering: Lowering,
    /// Makes arrays of its attributes, once.
    pub(crate) tables: Option<Tables>,
    /// Whether it is left to the plan even if all its inputs are known.
    pub(crate) needs_plan: bool,
}

pub(crate) type Tables = fn(Allocator, &Settings) -> Result<Vec<Array>>;

pub(crate) enum Lowering {
    One(fn(&Op) -> Result<Array>),
    Many(fn(&Op) -> Result<Vec<Array>>),
    Values(fn(&Op) -> Result<Vec<Value>>),
}

type Text = &'static str;

impl Operator {
    const fn new(name: Text, signature: Text, attributes: Text, lowering: Lowering) -> Self {
        Self { name, signature, attributes, lowering, tables: None, needs_plan: false }
    }

    /// The outputs of a `node` of this operator.
    pub(crate) fn apply(
        &self,
        machine: &Machine,
        node: &Node,
        inputs: Vec<Value>,
    ) -> Result<Vec<Value>> {
        let is_small = |x: &Array| !x.is_placeholder() && x.size() <= FEW;
        let is_known = !self.needs_plan && inputs.iter().flat_map(Value::arrays).all(is_small);
        let cx = if is_known {
            Context::new(Allocator::Pool(machine.builder.pool()))
        } else {
            machine.planning()?
        };
        let op = Op { cx, machine, node, inputs, is_known };
        Ok(match self.lowering {
            Lowering::One(lower) => vec![lower(&op)?.into()],
            Lowering::Many(lower) => lower(&op)?.into_iter().map(Value::from).collect(),
            Lowering::Values(lower) => lower(&op)?,
        })
    }

    pub(crate) const fn planned(self) -> Self {
        Self { needs_plan: true, ..self }
    }

    pub(crate) const fn with_tables(self, make: Tables) -> Self {
        Self { tables: Some(make), ..self }
    }
}

/// An operator that gives one tensor.
pub(crate) const fn one(
    name: Text,
    signature: Text,
    attributes: Text,
    lower: fn(&Op) -> Result<Array>,
) -> Operator {
    Operator::new(name, signature, attributes, Lowering::One(lower))
}

/// One that gives several.
pub(crate) const fn many(
    name: Text,
    signature: Text,
    attributes: Text,
    lower: fn(&Op) -> Result<Vec<Array>>,
) -> Operator {
    Operator::new(name, signature, attributes, Lowering::Many(lower))
}

/// One that gives values of any kind.
pub(crate) const fn values(
    name: Text,
    signature: Text,
    attributes: Text,
    lower: fn(&Op) -> Result<Vec<Value>>,
) -> Operator {
    Operator::new(name, signature, attributes, Lowering::Values(lower))
}
