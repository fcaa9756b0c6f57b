//! Elementwise steps that are written down in place of being run.

use tenure_backend::{Inputs, Operand};
use tenure_ir::{Argument, DType, Device, Layout, MapOp, Step};
use tenure_memory::Array;

/// The steps so far, and the arrays that they read.
#[derive(Default)]
pub(super) struct Formula {
    pub steps: Vec<Step>,
    pub inputs: Inputs,
}

impl Formula {
    /// Adds a step, and gives the placeholder of its result.
    #[inline(never)]
    pub(super) fn push(
        &mut self,
        op: MapOp,
        dtype: DType,
        operands: &[Operand],
        layout: Layout,
    ) -> Array {
        let argument = |operand: &Operand| match *operand {
            Operand::Number(number) => Argument::Number(number),
            Operand::Array(x) if x.is_placeholder() => Argument::Step(x.buffer()),
            Operand::Array(x) => Argument::Input(
                self.inputs.iter().position(|known| known.is(x)).unwrap_or_else(|| {
                    self.inputs.push(x.clone());
                    self.inputs.len() - 1
                }),
            ),
        };
        let arguments = operands.iter().map(argument).collect();
        self.steps.push(Step { op, dtype, arguments });
        Array::placeholder(self.steps.len() - 1, op.result(dtype), Device::Cpu, layout)
    }
}
