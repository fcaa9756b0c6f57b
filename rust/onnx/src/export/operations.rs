//! Finding the rule of an operation, and applying it.

use std::borrow::Cow;

use tenure_graph::Invocation;
use tenure_ir::{DType, Result};
use tenure_memory::Array;
use tenure_ops::catalogue::{self, Operation};

use super::arguments::{Arguments, refusal};
use super::nodes::{Named, Writer};
use super::rule::{Rule, Source, Work, wide};
use super::{elementwise, formula, indexing, layers, numbers, shapes};

fn rule_of(name: &str) -> Option<&'static Rule> {
    let mut all =
        [shapes::RULES, indexing::RULES, numbers::RULES, layers::RULES].into_iter().flatten();
    all.find(|rule| rule.names.split(' ').any(|own| own == name))
}

/// The operations that can be exported. Any other can be too, where all its operands are constants.
pub fn exported_operations() -> impl Iterator<Item = &'static Operation> {
    catalogue::all()
        .iter()
        .copied()
        .filter(|of| rule_of(of.name()).is_some() || elementwise::is_elementwise(of.name()))
}

/// Adds the nodes of a call whose `results` are like these, and gives their names.
pub(super) fn write(
    out: &mut Writer,
    call: &Invocation,
    operands: &[Named],
    results: &[Array],
) -> Result<Vec<String>> {
    let name = call.operation.name();
    let rule = match rule_of(name) {
        None if !elementwise::is_elementwise(name) => return Err(refusal("")),
        _ if operands
            .iter()
            .map(|x| x.dtype)
            .chain(results.iter().map(Array::dtype))
            .any(DType::is_complex) =>
        {
            return Err(refusal("of complex numbers"));
        }
        None => return Ok(vec![elementwise::write(out, call, operands)?]),
        Some(rule) => rule,
    };
    let (arguments, first) =
        (Arguments::of(out, call, operands, results.len())?, results[0].dtype());
    let dtype = match rule.work {
        Work::Moves => first,
        Work::Computes => wide(first)?,
        Work::Searches => wide(arguments.common_dtype().unwrap_or(first))?,
    };
    let text = match rule.source {
        Source::Fixed(text) => Cow::from(text),
        Source::Made(make) => make(&arguments)?.into(),
    };
    // What a search gives, and any result after the first, is a position.
    let given = |n: usize| {
        if n == 0 && !matches!(rule.work, Work::Searches) || matches!(rule.work, Work::Moves) {
            dtype
        } else {
            DType::Int64
        }
    };
    let names = formula::write(out, &arguments, dtype, &text)?.into_iter().zip(results).enumerate();
    names.map(|(n, (name, like))| out.cast(name, Some(given(n)), like.dtype())).collect()
}
