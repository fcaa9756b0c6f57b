//! Recording loops and branches.

use jni::objects::JLongArray;
use tenure_graph::Construct;
use tenure_ir::{Result, error};

use crate::boundary::natives;
use crate::recordings::recording;
use crate::resources::{Resource, cells, deliver_admitted, operand_handles, publish};

natives!(
    fn newBody<'l>(_: &mut Jvm, outer: i64) -> Result<i64> {
        publish(Resource::Recording(recording(outer)?.begin_body()?.into()))
    }

    fn bodyInputs<'l>(
        jvm: &mut Jvm,
        body: i64,
        kind: i32,
        state: i32,
        operands: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let operands = cells(jvm, &operands)?;
        deliver_admitted(jvm, recording(body)?.add_operands(construct(kind, state)?, &operands)?)
    }

    fn control<'l>(
        jvm: &mut Jvm,
        outer: i64,
        kind: i32,
        state: i32,
        bodies: JLongArray<'l>,
        operands: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let bodies = operand_handles(jvm, &bodies, i32::MAX)?.into_iter().map(recording);
        let (bodies, operands) = (bodies.collect::<Result<Vec<_>>>()?, cells(jvm, &operands)?);
        let bodies: Vec<_> = bodies.iter().map(|body| &**body).collect();
        deliver_admitted(
            jvm,
            recording(outer)?.control(construct(kind, state)?, &bodies, &operands)?,
        )
    }
);

fn construct(kind: i32, state: i32) -> Result<Construct> {
    let all = [
        Construct::Cond,
        Construct::While,
        Construct::Scan(state as usize),
        Construct::Map,
        Construct::Recompute,
    ];
    all.get(kind as usize).copied().ok_or_else(|| error!(Argument, "there is no such construct"))
}
