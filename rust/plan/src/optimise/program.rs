//! Writing the members of a group as a fused program.

use smallvec::SmallVec;
use tenure_ir::{Access, Argument, Program, Step};
use tenure_memory::Array;

use super::fuse::{Group, same_elements};
use crate::emit::list::{Input, Instruction, Kind};

/// The program whose outputs overwrite the buffers in `reused`, and the other arrays that it reads.
pub(super) fn program(
    instructions: &[Instruction],
    group: &Group,
    reused: &[Option<usize>],
) -> (Program, Vec<Array>) {
    let (mut program, mut inputs) = (Program::default(), Vec::<Array>::new());
    program.steps.reserve_exact(group.members.len() + 1);
    let mut computed = SmallVec::<[usize; 16]>::new();
    for &(member, stored) in group.members.iter().rev() {
        let instruction = &instructions[member];
        let Kind::Map(op, dtype) = instruction.kind else {
            unreachable!("members are elementwise")
        };
        let argument = |input: &Input| {
            let x = match input {
                Input::Number(number) => return Argument::Number(*number),
                Input::View(x) => x,
            };
            let buffer = x.buffer();
            if let Some(output) = reused.iter().position(|&other| other == Some(buffer)) {
                return Argument::Previous(output);
            }
            if let Some(step) = computed.iter().rposition(|&other| other == buffer) {
                return Argument::Step(step);
            }
            let known = inputs.iter().position(|other| {
                other.buffer() == buffer && same_elements(other.layout(), x.layout())
            });
            Argument::Input(known.unwrap_or_else(|| {
                program.inputs.push((x.dtype(), access(x)));
                inputs.push(x.clone());
                inputs.len() - 1
            }))
        };
        let arguments = instruction.inputs.iter().map(argument).collect();
        computed.push(instruction.results.start);
        program.outputs.extend(stored.then_some(program.steps.len()));
        program.steps.push(Step { op, dtype, arguments });
    }
    // As the members are listed, the last comes first.
    program.outputs.reverse();
    (program, inputs)
}

fn access(x: &Array) -> Access {
    if x.layout().is_contiguous() {
        Access::Flat
    } else if x.layout().axes().all(|(dim, stride)| dim == 1 || stride == 0) {
        Access::Uniform
    } else {
        Access::Strided
    }
}
