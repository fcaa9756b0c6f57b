//! Moving a whole graph to one device, as a symbol does to follow its inputs.

use std::sync::Arc;

use tenure_ir::{Device, Result};
use tenure_memory::Array;
use tenure_ops::catalogue::Param;
use tenure_ops::{ParamKind, Value};

use super::graph::{Call, Graph, Step, deeper};

impl Graph {
    /// The same, with `device` in place of each that a call names or leaves out.
    pub(crate) fn on(&self, device: Device) -> Result<Self> {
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
            open: self.open.clone(),
            guards: self.guards.clone(),
            nesting: Default::default(),
        })
    }
}

fn call_on(call: &Arc<Call>, device: Device) -> Result<Arc<Call>> {
    let moved = |graph: &Arc<Graph>| deeper(|| graph.on(device))?.into_nested();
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
            Call::Custom { backward: moved(backward)?, outputs, arguments }.into()
        }
        Call::Cond([ref a, ref b]) => Call::Cond([moved(a)?, moved(b)?]).into(),
        Call::While([ref a, ref b], state) => Call::While([moved(a)?, moved(b)?], state).into(),
        Call::Scan { ref step, state, sequences } => {
            Call::Scan { step: moved(step)?, state, sequences }.into()
        }
        Call::Map { ref body, counts, mapped } => {
            Call::Map { body: moved(body)?, counts, mapped }.into()
        }
        Call::Recompute(ref body) => Call::Recompute(moved(body)?).into(),
        Call::Model(_)
        | Call::Operator(_)
        | Call::Watch
        | Call::Gradient { .. }
        | Call::Tangent { .. }
        | Call::Jacobian { .. } => call.clone(),
    })
}
