//! Moving a whole graph to one device, as a symbol does to follow its inputs.

use std::sync::Arc;

use tenure_ir::{Device, Result, cancel};
use tenure_memory::{Allocator, Array, Pool};

use super::call::Call;
use super::function::{Function, Leaf};
use super::nesting::deeper;
use super::scales::{HEADER_BYTES, STEP_BYTES};
use super::{Graph, Step, Symbol};
use crate::catalogue::Param;
use crate::{Context, ParamKind, Value, devices};

impl Symbol {
    /// Its function on the device of `inputs`, or with none on that of its first output as recorded.
    ///
    /// The first call for a device copies the constants there, for as long as the symbol lasts.
    pub(super) fn beside(&self, pool: &'static Pool, inputs: &[Array]) -> Result<Arc<Function>> {
        let graph = &self.function.graph;
        let recorded = || graph.outputs.first().map_or(Device::Cpu, |&n| graph.values[n].device());
        let device = devices::common(inputs.iter().map(Array::device))?.unwrap_or_else(recorded);
        let mut placed = cancel::lock(&self.placed);
        if let Some((_, function)) = placed.iter().find(|known| known.0 == device) {
            return Ok(function.clone());
        }
        let function = if graph.lies_on(device) {
            self.function.clone()
        } else {
            pool.admit(graph.steps_written_out().saturating_mul(STEP_BYTES + HEADER_BYTES))?;
            let cx = Context::new(Allocator::Pool(pool));
            let constants = self.constants().map(|x| cx.transfer(x, device).map(Leaf::Constant));
            Function::new(graph.on(device)?, constants.collect::<Result<_>>()?, self.outputs.len())
                .into()
        };
        placed.push((device, function.clone()));
        Ok(function)
    }
}

impl Graph {
    /// The same, with `device` in place of each that a call names or leaves out.
    fn on(&self, device: Device) -> Result<Self> {
        let value = |x: &Array| Array::placeholder(0, x.dtype(), device, x.layout().clone());
        let step = |step: &Step| {
            Ok(Step {
                call: call_on(&step.call, device)?,
                operands: step.operands.clone(),
                results: step.results.clone(),
            })
        };
        Ok(Self {
            values: self.values.iter().map(value).collect(),
            leaves: self.leaves,
            steps: self.steps.iter().map(step).collect::<Result<_>>()?,
            outputs: self.outputs.clone(),
            guards: self.guards.clone(),
            nesting: Default::default(),
        })
    }
}

fn call_on(call: &Arc<Call>, device: Device) -> Result<Arc<Call>> {
    Ok(match **call {
        Call::Operation(ref invocation) => {
            let is_device = |param: &Param| param.kind == ParamKind::Device;
            let Some(n) = invocation.operation.params.iter().position(is_device) else {
                return Ok(call.clone());
            };
            let mut invocation = invocation.clone();
            invocation.arguments[n] = Value::Device(device);
            Call::Operation(invocation).into()
        }
        Call::Custom { ref backward, outputs, arguments } => {
            let backward = deeper(|| backward.on(device))?.into_rule()?;
            Call::Custom { backward, outputs, arguments }.into()
        }
        Call::Watch | Call::Gradient { .. } => call.clone(),
    })
}
