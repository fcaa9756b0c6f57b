//! Compiled functions. A method that gives null asks Java to trace the function first.

use std::sync::Arc;

use jni::objects::{JLongArray, JObjectArray};
use tenure_graph::{Cell, Compiled, Lineage, Observation};
use tenure_ir::Result;
use tenure_memory::Allocator;

use crate::boundary::natives;
use crate::calls::settle_all;
use crate::files::{handles_and_strings, longs_and_strings};
use crate::lineage::{descendants, stray};
use crate::pool::POOL;
use crate::recordings::recording;
use crate::resources::{
    self, Resource, cells, deliver, deliver_admitted, in_workspace, publish, wrong_kind,
};
use crate::views::unshare;

natives!(
    fn newCompiled<'l>(_: &mut Jvm, shapeless: bool) -> Result<i64> {
        publish(Resource::Compiled(Compiled::new(shapeless).into()))
    }

    fn keepSignatures<'l>(_: &mut Jvm, function: i64, count: i32) -> Result<()> {
        compiled(function).map(|function| function.set_capacity(count.max(1) as usize))
    }

    fn relaxRounding<'l>(_: &mut Jvm, function: i64) -> Result<()> {
        compiled(function).map(|function| function.relax())
    }

    fn traceInputs<'l>(
        jvm: &mut Jvm,
        trace: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let values = cells(jvm, &inputs)?.iter().map(Cell::read).collect::<Result<Vec<_>>>()?;
        deliver_admitted(jvm, recording(trace)?.add_inputs(values)?)
    }

    fn traceOutputs<'l>(jvm: &mut Jvm, trace: i64, outputs: JLongArray<'l>) -> Result<()> {
        recording(trace)?.set_returned(&cells(jvm, &outputs)?)
    }

    fn install<'l>(_: &mut Jvm, function: i64, trace: i64) -> Result<()> {
        compiled(function)?.install(&*recording(trace)?)
    }

    fn callCompiled<'l>(
        jvm: &mut Jvm,
        function: i64,
        workspace: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let (function, inputs) = (compiled(function)?, cells(jvm, &inputs)?);
        in_workspace(workspace, |cx| {
            let publish = |results, lineages: &mut [Lineage]| {
                stray(jvm, lineages)?;
                deliver(jvm, descendants(settle_all(cx, results)?, lineages))
            };
            Ok(function.call(cx.allocator(), &inputs, unshare_target, publish)?.unwrap_or_default())
        })
    }

    fn report<'l>(
        jvm: &mut Jvm,
        function: i64,
        inputs: JLongArray<'l>,
        runs: i32,
    ) -> Result<JObjectArray<'l>> {
        let report = compiled(function)?.report(
            Allocator::Pool(&POOL),
            &cells(jvm, &inputs)?,
            runs as usize,
        )?;
        let Some(report) = report else { return Ok(JObjectArray::default()) };
        let times = report.kernels.iter().map(|kernel| kernel.time.as_nanos() as i64);
        let sizes = [report.is_lower_bound.into(), report.activation_bytes]
            .into_iter()
            .chain(report.scratch_slots)
            .map(|bytes| bytes as i64);
        let numbers = jvm.new_longs(&times.chain(sizes).collect::<Vec<_>>())?;
        longs_and_strings(
            jvm,
            &[numbers],
            &report.kernels.into_iter().map(|kernel| kernel.description).collect::<Vec<_>>(),
        )
    }

    fn observe<'l>(
        jvm: &mut Jvm,
        function: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JObjectArray<'l>> {
        let (function, inputs) = (compiled(function)?, cells(jvm, &inputs)?);
        let Some(Observation { values, steps }) =
            function.observe(Allocator::Pool(&POOL), &inputs)?
        else {
            return Ok(JObjectArray::default());
        };
        let mut outline = Vec::new();
        for step in &steps {
            let numbers = [step.outputs.start, step.outputs.end, step.inputs.len()];
            outline.extend(numbers.iter().chain(&step.inputs).map(|&number| number as i64));
        }
        let outline = jvm.new_longs(&outline)?;
        handles_and_strings(
            jvm,
            values,
            Some(outline),
            &steps.into_iter().map(|step| step.name).collect::<Vec<_>>(),
        )
    }
);

/// A plan writes in place only to an array that is all of its storage.
fn unshare_target(cell: &Cell) -> Result<()> {
    cell.peek().filter(|target| target.is_whole()).map_or(Ok(()), |target| unshare(&target, []))
}

fn compiled(handle: i64) -> Result<Arc<Compiled>> {
    resources::with(handle, |resource| match resource {
        Resource::Compiled(function) => Ok(function.clone()),
        _ => Err(wrong_kind()),
    })
}
