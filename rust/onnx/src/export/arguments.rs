//! The arguments of one call, as a rule and its formula see them.

use tenure_graph::{Integers, Invocation};
use tenure_ir::{DType, Index, Number, Result, error, shape};
use tenure_ops::{ParamKind, Selector, Value};

use super::nodes::{Named, Writer};
use crate::file::proto::Attribute;

pub(super) enum Argument {
    Absent,
    /// One array, or a list.
    Arrays(Vec<Named>),
    /// A number that takes part in the arithmetic.
    Number(Number),
    /// A setting, such as an axis or a shape.
    Integers(Vec<i64>),
    /// Likewise, but it is a vector that the model computes.
    Computed(String),
    Text(String),
}

#[derive(Default)]
pub(super) struct Arguments {
    all: Vec<(String, Argument)>,
    /// The items of any index. The array of item `n` is the argument `item_n`, and its computed start and
    /// stop are `start_n` and `stop_n`.
    pub(super) index: Vec<Option<Index>>,
    /// How many arrays the call gives.
    pub(super) results: usize,
}

/// The error for a use of an operation that ONNX cannot express. Its words follow the operation's name.
pub(super) fn refusal(words: impl std::fmt::Display) -> tenure_ir::Error {
    error!(Argument, "{words}")
}

impl Arguments {
    pub(super) fn of(
        out: &mut Writer,
        call: &Invocation,
        operands: &[Named],
        results: usize,
    ) -> Result<Self> {
        let ((arrays, sources, _), mut made) =
            (call.split(operands), Self { results, ..Self::default() });
        let mut arrays = arrays.iter().cloned();
        for (position, (param, value)) in
            call.operation.params.iter().zip(&call.arguments).enumerate()
        {
            let argument = match value {
                Value::Array(_) => Argument::Arrays(arrays.by_ref().take(1).collect()),
                Value::Arrays(list) => Argument::Arrays(arrays.by_ref().take(list.len()).collect()),
                &Value::Number(Number::Int(n))
                    if matches!(param.kind, ParamKind::Int | ParamKind::Long) =>
                {
                    Argument::Integers(vec![n])
                }
                &Value::Number(Number::Bool(flag)) if param.kind == ParamKind::Flag => {
                    Argument::Integers(vec![flag.into()])
                }
                &Value::Number(number) => Argument::Number(number),
                Value::List(list) => Argument::Integers(list.to_vec()),
                Value::Text(text) => Argument::Text(text.clone()),
                Value::Indices(items) => {
                    for (n, item) in items.iter().enumerate() {
                        made.index.push(if let &Selector::Basic(index) = item {
                            Some(index)
                        } else {
                            None
                        });
                        if made.index[n].is_none() {
                            made.add(
                                format!("item_{n}"),
                                Argument::Arrays(arrays.by_ref().take(1).collect()),
                            );
                        }
                    }
                    Argument::Absent
                }
                _ => Argument::Absent,
            };
            let computed =
                call.integers.iter().zip(sources).filter(|(place, _)| place.position == position);
            let argument = made.with_computed(out, argument, computed.collect())?;
            made.add(param.name, argument);
        }
        Ok(made)
    }

    /// An argument, of which some parts or the whole come from these arrays.
    fn with_computed(
        &mut self,
        out: &mut Writer,
        known: Argument,
        sources: Vec<(&Integers, &Named)>,
    ) -> Result<Argument> {
        if sources.is_empty() {
            return Ok(known);
        }
        let mut parts = match &known {
            Argument::Integers(all) => {
                all.iter().map(|&n| out.vector(&[n])).collect::<Result<_>>()?
            }
            _ => Vec::new(),
        };
        for (place, x) in sources {
            let inputs =
                vec![out.cast(x.name.clone(), Some(x.dtype), DType::Int64)?, out.vector(&[-1])?];
            let vector = out.node("Reshape", inputs, Vec::new(), 1)?.remove(0);
            match (place.part, &known) {
                (None, _) => return Ok(Argument::Computed(vector)),
                (Some(n), Argument::Integers(_)) => parts[n] = vector,
                (Some(n), _) => self.add(
                    format!("{}_{}", ["start", "stop", "step"][n % 3], n / 3),
                    Argument::Computed(vector),
                ),
            }
        }
        if parts.is_empty() {
            return Ok(known);
        }
        Ok(Argument::Computed(
            out.node("Concat", parts, vec![Attribute::of_int("axis", 0)], 1)?.remove(0),
        ))
    }

    pub(super) fn add(&mut self, name: impl Into<String>, argument: Argument) {
        self.all.push((name.into(), argument));
    }

    pub(super) fn get(&self, name: &str) -> &Argument {
        self.all.iter().find(|own| own.0 == name).map_or(&Argument::Absent, |own| &own.1)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        !matches!(self.get(name), Argument::Absent)
    }

    /// The arrays of an argument, if it has any.
    pub(super) fn arrays(&self, name: &str) -> &[Named] {
        if let Argument::Arrays(all) = self.get(name) { all } else { &[] }
    }

    /// The dtype that all the arrays promote to.
    pub(super) fn common_dtype(&self) -> Option<DType> {
        self.all.iter().flat_map(|own| self.arrays(&own.0)).map(|x| x.dtype).reduce(DType::promote)
    }

    pub(super) fn rank(&self, name: &str) -> usize {
        self.arrays(name).first().map_or(0, |x| x.rank)
    }

    pub(super) fn is_bool(&self, name: &str) -> bool {
        self.arrays(name).iter().any(|x| x.dtype == DType::Bool)
    }

    pub(super) fn integers(&self, name: &str) -> Result<&[i64]> {
        match self.get(name) {
            Argument::Integers(all) => Ok(all),
            &Argument::Number(Number::Int(ref n)) => Ok(std::slice::from_ref(n)),
            _ => Err(refusal(format_args!("with a computed {name}"))),
        }
    }

    pub(super) fn integer(&self, name: &str) -> Result<i64> {
        Ok(self.integers(name)?[0])
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        matches!(self.integers(name), Ok([1]))
    }

    pub(super) fn float(&self, name: &str) -> Option<f64> {
        if let Argument::Number(number) = self.get(name) { number.to_f64().into() } else { None }
    }

    pub(super) fn text(&self, name: &str) -> &str {
        if let Argument::Text(text) = self.get(name) { text } else { "" }
    }

    /// The axes of `x` that an argument names, counted from the first. Without the argument they are all.
    pub(super) fn axes(&self, name: &str) -> Result<Vec<usize>> {
        let rank = self.rank("x");
        if !self.has(name) {
            return Ok((0..rank).collect());
        }
        self.integers(name)?.iter().map(|&axis| shape::axis(axis, rank.max(1))).collect()
    }

    /// An argument that is one number for all of so many axes, or one for each.
    pub(super) fn each(&self, name: &str, count: usize) -> Result<Vec<i64>> {
        Ok(self.integers(name)?.iter().copied().cycle().take(count).collect())
    }
}
