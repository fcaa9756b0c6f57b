//! Doing elementwise work on the rows of a short stack, so that the stack is never written.
//!
//! A solver takes a small state apart, stacks the slopes, adds them on, and takes the sum apart again.
//! Row by row, all of that is elementwise, and fuses.

use std::ops::RangeInclusive;

use tenure_ir::{Device, Primitive};
use tenure_memory::Array;

use super::editor::{Editor, launch, views};
use crate::emit::list::{Input, Instruction, Kind};

const ROWS: RangeInclusive<usize> = 2..=16;

/// A shorter row does not pay for a kernel of its own.
const LEAST_ROW: usize = 1024;

/// Whether it joins a few long rows in main memory.
pub(super) fn is_stack(instruction: &Instruction) -> bool {
    let is_row =
        |x: &Array| x.shape()[0] == 1 && x.size() >= LEAST_ROW && x.device() == Device::Cpu;
    instruction.primitive() == Some(&Primitive::Concat { axis: 0 })
        && ROWS.contains(&instruction.inputs.len())
        && instruction.reads().all(is_row)
}

/// An elementwise instruction that reads the rows of stacks, and not the stacks.
pub(super) fn split(editor: &mut Editor, old: &Instruction) -> Option<Instruction> {
    matches!(old.kind, Kind::Map(..)).then_some(())?;
    let result = editor.result(old);
    let is_whole_stack = |x: &Array| {
        let stack = editor.producer(x).filter(|writer| is_stack(writer));
        stack.is_some_and(|stack| editor.result(stack).shape() == x.shape())
    };
    if !old.reads().any(is_whole_stack) {
        let inputs = through_stacks(editor, old, Array::clone);
        return Some(editor.replace(old, old.kind.clone(), inputs));
    }
    let (mut rows, shape) = (Vec::new(), [&[1], &result.shape()[1..]].concat());
    for row in 0..result.shape()[0] {
        let inputs = through_stacks(editor, old, |x| x.view(x.layout().narrow(0, row, 1)));
        rows.push(editor.add(old.kind.clone(), inputs, result.dtype(), &shape)?);
    }
    Some(editor.replace(old, launch(Primitive::Concat { axis: 0 }), views(rows)))
}

/// Some `part` of each input, taken from a row of a stack where it lies in one.
fn through_stacks(
    editor: &Editor,
    old: &Instruction,
    part: impl Fn(&Array) -> Array,
) -> Vec<Input> {
    let input = |input: &Input| match input.view().map(&part) {
        Some(x) => Input::View(in_row(editor, &x).unwrap_or(x)),
        None => input.clone(),
    };
    old.inputs.iter().map(input).collect()
}

fn in_row(editor: &Editor, x: &Array) -> Option<Array> {
    let (stack, layout) = (editor.writer(x).filter(|writer| is_stack(writer))?, x.layout());
    layout.strides().iter().all(|&stride| stride >= 0).then_some(())?;
    let len = stack.reads().next()?.size();
    let (number, last) = (layout.offset() / len, layout.position(x.size() - 1));
    let row =
        stack.reads().nth(number).filter(|row| row.dtype() == x.dtype() && last / len == number)?;
    Some(row.view(row.layout().compose(&layout.shifted(-((number * len) as isize)))?))
}
