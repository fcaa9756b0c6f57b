//! Joining elementwise groups that follow one another, where that saves storing an array.
//!
//! Fusion grows each group from one result. Results that share most of their work, as the components
//! of a solver's state do, are left in several groups that pass many arrays along.

use rustc_hash::FxHashSet;
use tenure_ir::cancel;
use tenure_memory::Array;

use super::fuse::{Group, MOST_MEMBERS};
use crate::emit::list::{InstructionList, Role, Source};

/// No group joins across the end of the `hoisted` instructions.
pub(super) fn merge(
    list: &InstructionList,
    groups: Vec<Group>,
    outputs: &[Array],
    hoisted: usize,
) -> Vec<Group> {
    let InstructionList { buffers, instructions, .. } = list;
    // A group can overwrite the caller's arrays only if it stores nothing else.
    if buffers.iter().any(|buffer| matches!(buffer.source, Source::Leaf(_, Role::Target(_)))) {
        return groups;
    }
    let mut last_readers = vec![0; buffers.len()];
    for (position, group) in groups.iter().enumerate() {
        let reads = group.instructions().flat_map(|n| instructions[n].reads());
        reads.for_each(|x| last_readers[x.buffer()] = position);
    }
    outputs.iter().for_each(|x| last_readers[x.buffer()] = usize::MAX);

    let result = |n: usize| instructions[n].results.start;
    let kind = |group: &Group| {
        let &(last, _) = group.members.first().filter(|_| group.head.is_none())?;
        let whole = list.whole(result(last));
        Some((whole.size(), whole.device(), last < hoisted))
    };
    let mut merged = Vec::<Group>::with_capacity(groups.len());
    for (position, mut group) in groups.into_iter().enumerate() {
        let fits = |earlier: &mut Group| {
            let (size, ..) = kind(&group).filter(|&own| kind(earlier) == Some(own))?;
            (earlier.members.len() + group.members.len() <= MOST_MEMBERS).then_some(())?;
            cancel::poll(10 * earlier.members.len());
            let stored = FxHashSet::from_iter(earlier.stored(instructions));
            let reads = group.instructions().flat_map(|n| instructions[n].reads());
            let mut passed = reads.filter(|x| stored.contains(&x.buffer()));
            let saves = stored.iter().any(|&buffer| last_readers[buffer] == position);
            (saves && passed.all(|x| x.layout().covers(size))).then_some(())
        };
        if let Some(earlier) = merged.pop_if(|earlier| fits(earlier).is_some()) {
            let is_kept = |(n, stored)| (n, stored && last_readers[result(n)] != position);
            group.members.extend(earlier.members.into_iter().map(is_kept));
        }
        merged.push(group);
    }
    merged
}
