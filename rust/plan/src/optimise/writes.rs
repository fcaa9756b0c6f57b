//! Arranging for writes to be made in place.

use std::collections::HashMap;

use smallvec::{SmallVec, smallvec};
use tenure_ir::{MapOp, Primitive, Result};
use tenure_memory::Array;

use crate::emit::list::{Buffer, Input, Instruction, InstructionList, Kind, Source};

/// For each buffer, the last instruction that writes to all of it, if a plan may reuse its storage.
pub(super) fn last_writes(buffers: &[Buffer], instructions: &[Instruction]) -> Vec<Option<usize>> {
    let mut writes = vec![None; buffers.len()];
    for (n, x) in instructions.iter().enumerate().filter_map(|(n, of)| Some((n, of.written()?))) {
        let buffer = &buffers[x.buffer()];
        if buffer.is_writable() && x.layout().covers(buffer.whole.size()) {
            writes[x.buffer()] = Some(n);
        }
    }
    writes
}

/// Has the views that outlast a write to their buffer read copies that are made before it, wherever
/// they are smaller than the buffer.
pub(super) fn copy_out_views(list: &mut InstructionList, outputs: &mut [Array]) -> Result<()> {
    let mut writes = last_writes(&list.buffers, &list.instructions);
    if writes.iter().all(Option::is_none) {
        return Ok(());
    }
    let mut instructions = std::mem::take(&mut list.instructions);
    let mut sizes = HashMap::<usize, usize>::new();
    for_each_late(&mut instructions, outputs, &writes, |x, _, is_pinned| {
        let size = if is_pinned { usize::MAX } else { x.size() };
        sizes.entry(x.buffer()).and_modify(|sum| *sum = sum.saturating_add(size)).or_insert(size);
        Ok(())
    })?;
    for (buffer, size) in sizes {
        writes[buffer].take_if(|_| size >= list.whole(buffer).size());
    }

    let mut copies = HashMap::<usize, SmallVec<[Instruction; 1]>>::new();
    for_each_late(&mut instructions, outputs, &writes, |x, write, _| {
        let copy = list.add_buffer(&x.view(x.layout().dense()?), Source::Computed);
        copies.entry(write).or_default().push(Instruction {
            is_relaxed: false,
            kind: Kind::Map(MapOp::Copy, x.dtype()),
            results: copy.buffer()..copy.buffer() + 1,
            inputs: smallvec![Input::View(std::mem::replace(x, copy))],
            origin: "copy",
            essential: false,
        });
        Ok(())
    })?;
    if copies.is_empty() {
        list.instructions = instructions;
        return Ok(());
    }
    for (n, instruction) in instructions.into_iter().enumerate() {
        list.instructions.extend(copies.remove(&n).into_iter().flatten().chain([instruction]));
    }
    Ok(())
}

/// Visits each view that is read by a write to its buffer or after one, with the number of that
/// write and whether its reader could not take a dense copy instead.
fn for_each_late(
    instructions: &mut [Instruction],
    outputs: &mut [Array],
    writes: &[Option<usize>],
    mut visit: impl FnMut(&mut Array, usize, bool) -> Result<()>,
) -> Result<()> {
    for (n, instruction) in instructions.iter_mut().enumerate() {
        let is_gather = instruction.primitive() == Some(&Primitive::Gather);
        let is_control = matches!(instruction.kind, Kind::Control(_));
        for (position, input) in instruction.inputs.iter_mut().enumerate() {
            if let Input::View(x) = input
                && let Some(write) = writes[x.buffer()].filter(|&write| (write, 0) < (n, position))
            {
                // A gather reaches beyond its view, and a body was emitted for these strides.
                let is_pinned =
                    (is_gather && position == 0) || (is_control && !x.layout().is_contiguous());
                visit(x, write, is_pinned)?;
            }
        }
    }
    outputs.iter_mut().try_for_each(|x| writes[x.buffer()].map_or(Ok(()), |n| visit(x, n, false)))
}
