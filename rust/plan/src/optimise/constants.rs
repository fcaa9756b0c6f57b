//! Computing once, while planning, what depends on constants and sizes alone.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use tenure_ir::{Device, Primitive, Result, cancel};
use tenure_memory::{Array, Pool};

use super::reuse::Reusable;
use super::schedule;
use crate::emit::list::{Input, Instruction, InstructionList, Kind, Source};
use crate::run::transaction::run_plain;

/// A plan keeps a constant of up to this many elements. Unless it trains, it also keeps one that is
/// no larger than what it came from.
const SMALL: usize = 1 << 16;

/// Makes constants of some fixed buffers.
pub(crate) fn compute(
    pool: &'static Pool,
    list: &mut InstructionList,
    buffers: &[usize],
) -> Result<()> {
    let needed = list.ancestors(buffers, &[]);
    if needed.is_empty() {
        return Ok(());
    }
    let wanted: Vec<_> = buffers.iter().map(|&buffer| list.whole(buffer).clone()).collect();
    let (part, outputs) = list.extract(&needed, &wanted);
    let plan = schedule::plan(pool, part, &outputs, 0, None)?;
    for (&buffer, value) in buffers.iter().zip(run_plain(&plan, pool, &[], &[])?) {
        list.buffers[buffer].source = Source::Constant(value);
    }
    Ok(())
}

/// Makes constants of the fixed buffers that are worth it. Another plan may have their values.
pub(crate) fn fold(
    pool: &'static Pool,
    list: &mut InstructionList,
    outputs: &[Array],
    reusable: &Reusable,
) -> Result<()> {
    let mut chosen = worth_folding(list, outputs);
    let (fingerprints, sources) = fingerprints(list, &chosen);
    chosen.retain(|buffer| {
        let known = reusable.folded(fingerprints[buffer]);
        known.map(|value| list.buffers[*buffer].source = Source::Constant(value)).is_none()
    });
    compute(pool, list, &chosen)?;
    for buffer in chosen {
        if let Source::Constant(value) = &mut list.buffers[buffer].source {
            *value = reusable.keep(fingerprints[&buffer], value, &sources);
        }
    }
    Ok(())
}

/// A hash of how each of `buffers` comes about, and the constants that they come from.
fn fingerprints(list: &InstructionList, buffers: &[usize]) -> (HashMap<usize, u128>, Arc<[Array]>) {
    let (mut known, mut sources) = (HashMap::new(), Vec::new());
    for instruction in list.ancestors(buffers, &[]).into_iter().map(|n| &list.instructions[n]) {
        let mut hasher = DefaultHasher::new();
        match &instruction.kind {
            Kind::Map(op, dtype) => (op, dtype).hash(&mut hasher),
            // Its settings have floats, which this tells apart exactly.
            Kind::Launch(primitive, _) => format!("{primitive:?}").hash(&mut hasher),
            _ => (),
        }
        for input in &instruction.inputs {
            let x = match input {
                Input::View(x) => x,
                Input::Number(number) => {
                    number.identity().hash(&mut hasher);
                    continue;
                }
            };
            (x.dtype(), x.layout(), known.get(&x.buffer())).hash(&mut hasher);
            if let Some(value) = list.buffers[x.buffer()].pick(x) {
                // Each plan may have made a few numbers afresh, and they must not keep it from sharing.
                let distinct = value.view(value.layout().distinct());
                if let Some(bytes) = few_bytes(&distinct) {
                    bytes.hash(&mut hasher);
                    continue;
                }
                (value.storage().address(), value.layout(), value.device()).hash(&mut hasher);
                sources.push(value);
            }
        }
        for buffer in instruction.results.clone() {
            let whole = list.whole(buffer);
            (whole.dtype(), whole.device(), whole.shape()).hash(&mut hasher);
            let high = hasher.finish();
            hasher.write_u8(0);
            known.insert(buffer, u128::from(high) << 64 | u128::from(hasher.finish()));
        }
    }
    (known, sources.into())
}

fn few_bytes(x: &Array) -> Option<&[u8]> {
    (x.device() == Device::Cpu && x.size() <= 64).then(|| x.contiguous_bytes()).flatten()
}

/// The buffers at which what is fixed meets what varies.
fn worth_folding(list: &InstructionList, outputs: &[Array]) -> Vec<usize> {
    // For each fixed buffer, the size of the largest stored array that it comes from.
    let mut origins: Vec<Option<usize>> = (list.buffers.iter())
        .map(|x| x.is_fixed.then(|| if x.is_computed() { 0 } else { x.whole.size() }))
        .collect();
    for instruction in &list.instructions {
        cancel::poll(50);
        for buffer in instruction.results.clone().filter(|&n| list.buffers[n].is_computed()) {
            let largest = |_| instruction.reads().filter_map(|x| origins[x.buffer()]).max();
            origins[buffer] = origins[buffer].map(largest).map(Option::unwrap_or_default);
        }
    }

    let (mut needed, mut packed) = (vec![false; origins.len()], vec![false; origins.len()]);
    outputs.iter().for_each(|x| needed[x.buffer()] = true);
    let (mut folded, mut is_layers) = (Vec::new(), vec![false; origins.len()]);
    for instruction in list.instructions.iter().rev() {
        cancel::poll(50);
        let wanted = instruction
            .results
            .clone()
            .filter(|&buffer| needed[buffer] && list.buffers[buffer].is_computed());
        let pays = |buffer: usize| {
            let size = list.buffers[buffer].whole.size();
            let may_be_large = |largest| !list.trains && (is_layers[buffer] || size <= largest);
            origins[buffer].is_some_and(|largest| size <= SMALL || may_be_large(largest))
                && !is_free(instruction, packed[buffer])
                && !is_widening(instruction)
        };
        if !instruction.essential && wanted.clone().all(pays) {
            folded.extend(wanted);
            continue;
        }
        instruction.reads().for_each(|x| needed[x.buffer()] = true);
        if let (true, Some(weights)) =
            (instruction.primitive().is_some_and(Primitive::is_product), instruction.reads().nth(1))
        {
            packed[weights.buffer()] = true;
        }
        if let Some(Primitive::Layer(_)) = instruction.primitive() {
            instruction.reads().skip(1).for_each(|x| is_layers[x.buffer()] = true);
        }
    }
    folded
}

/// Whether keeping its result would undo what quantising saved.
fn is_widening(instruction: &Instruction) -> bool {
    matches!(instruction.primitive(), Some(Primitive::Dequantize(_)))
}

/// Whether later passes do away with it: a number fuses into any reader, and a product casts.
fn is_free(instruction: &Instruction, packed: bool) -> bool {
    instruction.is_copy() && (packed || instruction.reads().next().is_none())
}
