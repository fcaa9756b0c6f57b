//! Choosing the kernels that overwrite the caller's arrays, last of all.
//!
//! Such a kernel gives nothing but new values of targets. It is put off until nothing can fail any
//! more, so that there is never anything to undo.

use smallvec::SmallVec;
use tenure_backend::backend;
use tenure_memory::Array;

use super::fuse::Group;
use crate::emit::list::{InstructionList, Role, Source};

/// For each stored result of a group, the buffer whose storage it takes.
pub(super) type Reused = SmallVec<[Option<usize>; 2]>;

/// Takes those groups out of `groups`, and gives them in order.
pub(super) fn put_off(
    list: &InstructionList,
    groups: &mut Vec<Group>,
    outputs: &[Array],
) -> Vec<(Group, Reused)> {
    let InstructionList { buffers, instructions, .. } = list;
    let is_target = |n: &usize| matches!(buffers[*n].source, Source::Leaf(_, Role::Target(_)));
    if !(0..buffers.len()).any(|n| is_target(&n)) {
        return Vec::new();
    }
    let mut uses_as_output = vec![0; buffers.len()];
    outputs.iter().for_each(|x| uses_as_output[x.buffer()] += 1);
    // For a buffer that is all of a target's new value and nothing else, that target.
    let mut replaced = vec![None; buffers.len()];
    for (n, buffer) in buffers.iter().enumerate() {
        if let Source::Leaf(_, Role::Target(output)) = buffer.source
            && let new = &outputs[output]
            && (uses_as_output[n], uses_as_output[new.buffer()]) == (0, 1)
            && new.layout().covers(list.whole(new.buffer()).size())
            && (new.dtype(), new.size()) == (buffer.whole.dtype(), buffer.whole.size())
            && new.device() == buffer.whole.device()
            && backend(new.device()).kernels_cannot_fail()
        {
            replaced[new.buffer()] = Some(n);
        }
    }

    // A target cannot be overwritten if a kernel that is put off further reads it, nor if a write
    // may have taken its storage.
    let (mut is_read_early, mut is_needed) =
        (vec![false; buffers.len()], vec![false; buffers.len()]);
    instructions.iter().filter_map(|of| of.written()).for_each(|x| is_needed[x.buffer()] = true);
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for group in groups.drain(..).rev() {
        let reads = || group.instructions().flat_map(|n| instructions[n].reads());
        let overwritten = |result: usize| {
            let target = replaced[result].filter(|&n| !is_read_early[result] && !is_needed[n])?;
            let in_order = |x: &Array| x.layout().covers(list.whole(target).size());
            reads().filter(|x| x.buffer() == target).all(in_order).then_some(target)
        };
        let reused: Reused = group.stored(instructions).map(overwritten).collect();
        if group.head.is_none() && reused.iter().all(Option::is_some) {
            reads().for_each(|x| is_needed[x.buffer()] = true);
            late.push((group, reused));
        } else {
            reads().for_each(|x| is_read_early[x.buffer()] = true);
            early.push(group);
        }
    }
    groups.extend(early.into_iter().rev());
    late.reverse();
    late
}
