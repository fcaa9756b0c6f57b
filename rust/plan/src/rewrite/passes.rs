//! The order of the rewrites. Each pass takes time that is linear in the length of the list.

use tenure_ir::{Primitive, Result};
use tenure_memory::{Array, Pool};

use super::channels::Channels;
use super::editor::{Editor, edit};
use super::{activations, attention, layers, norms, stacks};
use crate::emit::list::{Instruction, InstructionList};

/// Rewrites `list`, and changes `outputs` to what they then are. Only the order of sums changes, but
/// for instructions that are relaxed.
pub(crate) fn rewrite(
    pool: &'static Pool,
    list: &mut InstructionList,
    outputs: &mut Vec<Array>,
) -> Result<()> {
    let is_filter = |instruction: &Instruction| {
        matches!(instruction.primitive(), Some(Primitive::Convolve { .. } | Primitive::Layer(_)))
    };
    if outputs.iter().any(|x| x.dtype().is_complex()) {
        return Ok(());
    }
    let has_filters = list.instructions.iter().any(is_filter);
    if has_filters {
        let mut channels = Channels::default();
        edit(pool, list, outputs, |editor, instruction| channels.rewrite(editor, instruction))?;
    }
    if has_filters || list.instructions.iter().any(|instruction| instruction.is_relaxed) {
        edit(pool, list, outputs, recognise)?;
    }
    if list.instructions.iter().any(stacks::is_stack) {
        edit(pool, list, outputs, stacks::split)?;
    }
    Ok(())
}

/// What can take the place of an instruction and of those that lead to it.
fn recognise(editor: &mut Editor, instruction: &Instruction) -> Option<Instruction> {
    let relaxed = [
        activations::recognise,
        norms::recognise,
        norms::absorb,
        attention::recognise,
        layers::of_product,
    ];
    let rules = if instruction.is_relaxed { &relaxed[..] } else { &[] };
    rules
        .iter()
        .find_map(|rule| rule(editor, instruction))
        .or_else(|| layers::absorb(editor, instruction))
}
