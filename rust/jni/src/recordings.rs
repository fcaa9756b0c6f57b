//! Recording calls instead of running them, and gradients of what was recorded.

use std::sync::Arc;

use jni::objects::{JLongArray, JString};
use smallvec::SmallVec;
use tenure_graph::{Cell, Guard, Mode, Recorder, Recording};
use tenure_ir::{Result, error};
use tenure_memory::Array;
use tenure_ops::Value;
use tenure_ops::catalogue::{self, Operation};

use crate::boundary::natives;
use crate::calls::operation;
use crate::dynamic::read_integers;
use crate::lineage::descendants;
use crate::pool::POOL;
use crate::resources::{
    self, Resource, cell, cells, deliver, deliver_admitted, operand_handles, publish,
    publish_admitted, wrong_kind,
};
use crate::words::{Resolver, Words};

natives!(
    fn newRecording<'l>(jvm: &mut Jvm, mode: i32, thread: JString<'l>) -> Result<i64> {
        let mode = [Mode::Deferred, Mode::Gradient, Mode::Trace].get(mode as usize).copied();
        let mode = mode.ok_or_else(|| error!(Argument, "there is no such mode"))?;
        let thread = (!thread.is_null()).then(|| jvm.string(&thread)).transpose()?;
        publish(Resource::Recording(
            Recording::on_thread(&POOL, mode, thread.map(Arc::from)).into(),
        ))
    }

    fn setPaused<'l>(_: &mut Jvm, handle: i64, paused: bool) -> Result<()> {
        // Another thread may have ended it, and then it does not matter.
        recording(handle).iter().for_each(|recording| recording.set_paused(paused));
        Ok(())
    }

    fn record<'l>(
        jvm: &mut Jvm,
        op: i32,
        handle: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<i64> {
        let words = operand_handles(jvm, &words, count)?;
        let result = record_call(&*recording(handle)?, operation(op)?, &words)?.pop();
        publish_admitted(Resource::Cell(result.ok_or_else(wrong_kind)?))
    }

    fn recordOnTwo<'l>(_: &mut Jvm, op: i32, handle: i64, a: i64, b: i64) -> Result<i64> {
        let recording = recording(handle)?;
        let mut call = recording.call(operation(op)?);
        let arguments =
            vec![Value::Array(call.array(&cell(a)?)?), Value::Array(call.array(&cell(b)?)?)];
        publish_admitted(Resource::Cell(call.record(arguments)?.pop().ok_or_else(wrong_kind)?))
    }

    fn recordForList<'l>(
        jvm: &mut Jvm,
        op: i32,
        handle: i64,
        words: JLongArray<'l>,
        count: i32,
    ) -> Result<JLongArray<'l>> {
        let words = operand_handles(jvm, &words, count)?;
        deliver(jvm, record_call(&*recording(handle)?, operation(op)?, &words)?)
    }

    fn recordSet<'l>(jvm: &mut Jvm, handle: i64, words: JLongArray<'l>, count: i32) -> Result<()> {
        let (recording, words) = (recording(handle)?, operand_handles(jvm, &words, count)?);
        let target = cell(*words.first().ok_or_else(wrong_kind)?)?;
        let set_at = catalogue::find("setAt").expect("it is in the catalogue");
        let turn = target.turn();
        recording.assign_in(&turn, &record_call(&recording, set_at, &words)?[0])
    }

    fn guard<'l>(_: &mut Jvm, handle: i64, array: i64, axes: i64, size: bool) -> Result<()> {
        recording(handle)?.guard(&cell(array)?, Guard { axes: axes as u64, size })
    }

    fn watch<'l>(jvm: &mut Jvm, handle: i64, arrays: JLongArray<'l>) -> Result<JLongArray<'l>> {
        let watched = recording(handle)?.watch_all(&cells(jvm, &arrays)?)?;
        deliver_admitted(jvm, watched)
    }

    fn reaches<'l>(_: &mut Jvm, handle: i64, output: i64, input: i64) -> Result<bool> {
        recording(handle)?.reaches(&cell(output)?, &cell(input)?)
    }

    fn differentiate<'l>(
        jvm: &mut Jvm,
        handle: i64,
        kind: i32,
        outputs: JLongArray<'l>,
        seeds: JLongArray<'l>,
        watched: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let (recording, outputs, seeds, watched) =
            (recording(handle)?, cells(jvm, &outputs)?, cells(jvm, &seeds)?, cells(jvm, &watched)?);
        let derivatives = match kind {
            0 => recording.gradients(&outputs, &seeds, &watched),
            1 => recording.tangents(&outputs, &seeds, &watched),
            _ => recording.jacobians(&outputs, &watched),
        };
        deliver(jvm, derivatives?)
    }

    fn standIns<'l>(jvm: &mut Jvm, handle: i64, outputs: JLongArray<'l>) -> Result<JLongArray<'l>> {
        let outputs = cells(jvm, &outputs)?;
        deliver(jvm, recording(handle)?.stand_ins(&outputs))
    }

    fn withGradients<'l>(
        jvm: &mut Jvm,
        handle: i64,
        outputs: JLongArray<'l>,
        arguments: JLongArray<'l>,
        stand_ins: JLongArray<'l>,
        gradients: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let (outputs, arguments) = (cells(jvm, &outputs)?, cells(jvm, &arguments)?);
        let (stand_ins, gradients) = (cells(jvm, &stand_ins)?, cells(jvm, &gradients)?);
        deliver_admitted(
            jvm,
            recording(handle)?.with_gradients(&outputs, &arguments, &stand_ins, &gradients)?,
        )
    }

    fn settle<'l>(jvm: &mut Jvm, handle: i64, results: JLongArray<'l>) -> Result<JLongArray<'l>> {
        let results = cells(jvm, &results)?;
        let lineages: Vec<_> = results.iter().map(Cell::lineage).collect();
        deliver(jvm, descendants(recording(handle)?.settle(&results)?, &lineages))
    }
);

pub(crate) fn recording(handle: i64) -> Result<Arc<Recording>> {
    resources::with(handle, |resource| match resource {
        Resource::Recording(recording) => Ok(recording.clone()),
        _ => Err(wrong_kind()),
    })
}

fn record_call(
    recording: &Recording,
    operation: &'static Operation,
    words: &[i64],
) -> Result<SmallVec<[Cell; 1]>> {
    let mut words = Words(words, Operands { call: recording.call(operation), position: 0 });
    let mut arguments = vec![Value::Absent; operation.params.len()];
    for (position, (slot, param)) in arguments.iter_mut().zip(operation.params).enumerate() {
        words.1.position = position;
        words.read(param.kind, param.optional, slot)?;
    }
    read_integers(&mut words.1.call, operation, words.0)?;
    words.1.call.record(arguments)
}

/// Makes handles the operands of a call that is being recorded.
struct Operands<'a> {
    call: Recorder<'a>,
    /// That of the argument that is being read.
    position: usize,
}

impl Resolver for Operands<'_> {
    fn array(&mut self, handle: i64) -> Result<Array> {
        self.call.array(&cell(handle)?)
    }

    fn resource(&mut self, handle: i64, slot: &mut Value) -> Result<()> {
        *slot = match resources::with(handle, |resource| Ok(resource.shared()))? {
            Resource::Cell(cell) => Value::Array(self.call.array(&cell)?),
            Resource::Scalar(scalar) => self.call.scalar(self.position, &scalar),
            Resource::Generator(generator) => Value::Generator(generator),
            _ => return Err(wrong_kind()),
        };
        Ok(())
    }
}
