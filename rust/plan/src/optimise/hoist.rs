//! Finding the work in a loop's body that is the same in every turn.

use crate::emit::list::{InstructionList, Role, Source};

/// Moves that work to the front, and says how many instructions it is. Besides the state, the first
/// `sliced` buffers change from turn to turn.
pub(super) fn hoist(list: &mut InstructionList, sliced: usize) -> usize {
    let InstructionList { buffers, instructions, .. } = list;
    let mut changes: Vec<_> = (buffers.iter().enumerate())
        .map(|(n, buffer)| n < sliced || matches!(buffer.source, Source::Leaf(_, Role::State)))
        .collect();
    let (mut first, rest): (Vec<_>, Vec<_>) = instructions.drain(..).partition(|instruction| {
        // A number costs its reader less than an array of it would.
        let is_number = instruction.is_copy() && instruction.reads().next().is_none();
        let stays = is_number || instruction.reads().any(|x| changes[x.buffer()]);
        changes[instruction.results.clone()].fill(stays);
        !stays
    });
    let count = first.len();
    first.extend(rest);
    *instructions = first;
    count
}
