//! Calling an operator that the user has written.

use std::sync::Arc;

use tenure_backend::common_device;
use tenure_ir::{Device, Result, ensure};
use tenure_memory::Array;
use tenure_plan::{Declared, Operator};

use super::basic::{Context, Mode};

impl Context<'_> {
    /// The outputs of `operator`, on the device of `inputs`. Its kernel gets copies in main memory.
    pub fn operate(self, operator: &Arc<dyn Operator>, inputs: &[Array]) -> Result<Vec<Array>> {
        let operate = || {
            ensure!(
                inputs.iter().all(|x| !x.dtype().is_complex()),
                DType,
                "it takes no complex numbers. Pass real() and imag()."
            );
            let device = common_device(inputs.iter().map(Array::device))?.unwrap_or(Device::Cpu);
            let (host, declaration) = (self.passing(Device::Cpu)?, operator.declare(inputs)?);
            let dense = |x| host.dense(&host.transfer(x, Device::Cpu)?, x.dtype().widened());
            let inputs = inputs.iter().map(dense).collect::<Result<Vec<_>>>()?;
            let call = Declared { operator: operator.clone(), declaration: declaration.clone() };
            let cx = if device == Device::Cpu { self.on(device)? } else { host };
            let outputs = match cx.mode {
                Mode::Eager(allocator) => call.run(allocator, &inputs)?,
                Mode::Planning(builder) => builder.operate(call, &inputs)?,
            };
            (outputs.iter().zip(&declaration.outputs))
                .map(|(y, &(dtype, _))| self.transfer(&cx.cast(y, dtype)?, device))
                .collect::<Result<_>>()
        };
        operate().map_err(|error| error.about(operator.name()))
    }
}
