//! Which results of an instruction differ from one example to the next.

use tenure_backend::with_stack;
use tenure_ir::cancel;
use tenure_memory::Array;
use tenure_plan::{Form, Instruction, InstructionList, Kind};

use super::value::Draws;

/// The stack that one level of bodies takes.
const STACK: usize = 16 << 10;

/// Whether it draws, or has plans of its own that might.
pub(super) fn may_draw(instruction: &Instruction) -> bool {
    matches!(instruction.kind, Kind::Launch(_, Some(_)) | Kind::Call(_))
}

/// Whether each result is batched, given that of each of its views.
pub(super) fn results(instruction: &Instruction, inputs: &[bool], draws: Draws) -> Vec<bool> {
    let count = instruction.results.len();
    let control = match &instruction.kind {
        Kind::Control(control) if control.form != Form::Cond || !inputs[0] => control,
        _ => {
            let is_random = draws == Draws::Own && may_draw(instruction);
            return vec![is_random || inputs.contains(&true); count];
        }
    };
    let (mut leaves, state) = match control.form {
        Form::Cond => (inputs[1..].to_vec(), 0),
        Form::Block => (inputs.to_vec(), 0),
        Form::While { state } | Form::Scan { state, .. } => (inputs.to_vec(), state),
    };
    loop {
        let mut found = vec![false; count];
        for (list, outputs) in control.bodies() {
            with_stack(STACK, || through(list, outputs, &leaves, draws, &mut found));
        }
        found.iter_mut().zip(&leaves[..state]).for_each(|(after, before)| *after |= before);
        match control.form {
            // Examples that stop at different turns differ in all their state.
            Form::While { .. } if found[0] => found[..state].fill(true),
            Form::Scan { .. } => found.copy_within(..state, count - state),
            _ => (),
        }
        if found[..state] == leaves[..state] {
            return found;
        }
        leaves[..state].copy_from_slice(&found[..state]);
    }
}

/// Sets each of `found` whose output of a body is batched.
fn through(
    list: &InstructionList,
    outputs: &[Array],
    leaves: &[bool],
    draws: Draws,
    found: &mut [bool],
) {
    let mut buffers = leaves.to_vec();
    buffers.resize(list.buffer_count(), false);
    for instruction in list.instructions() {
        cancel::poll(100);
        let inputs = Vec::from_iter(instruction.views().map(|x| buffers[x.buffer()]));
        buffers[instruction.results.clone()].copy_from_slice(&results(instruction, &inputs, draws));
    }
    found.iter_mut().zip(outputs).for_each(|(found, y)| *found |= buffers[y.buffer()]);
}
