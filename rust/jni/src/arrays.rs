//! Looking at an array, and changing the value behind its handle.

use std::sync::Arc;

use jni::objects::{JLongArray, JString};
use tenure_graph::{Cell, Lineage};
use tenure_ir::{Result, cancel};
use tenure_memory::{Allocator, Array};
use tenure_ops::{Operand, ParamKind, Value};

use crate::boundary::{Jvm, natives};
use crate::devices;
use crate::lineage::stray;
use crate::resources::{self, Resource, array, in_workspace, with_array, wrong_kind};
use crate::words::{Eager, Words};

natives!(
    fn describe<'l>(jvm: &mut Jvm, handle: i64) -> Result<JLongArray<'l>> {
        let array = resources::with(handle, |resource| match resource {
            Resource::Array(array) => Ok(array.clone()),
            Resource::Cell(cell) => Ok(cell.describe()),
            _ => Err(wrong_kind()),
        })?;
        let sizes = array.shape().iter().map(|&dim| dim as i64);
        jvm.new_longs(
            &sizes
                .chain([array.dtype() as i64, devices::encode(array.device())])
                .collect::<Vec<_>>(),
        )
    }

    fn print<'l>(jvm: &mut Jvm, handle: i64) -> Result<JString<'l>> {
        let array = array(handle)?;
        // A cancelled thread may still want to log what it has.
        let text = cancel::shielded(|| tenure_ops::print(&array))?;
        jvm.with(|env| env.new_string(text))
    }

    fn set<'l>(jvm: &mut Jvm, words: JLongArray<'l>, count: i32) -> Result<()> {
        let words = resources::operand_handles(jvm, &words, count)?;
        let (&target, rest) = words.split_first().ok_or_else(wrong_kind)?;
        let mut words = Words(rest, Eager::default());
        let mut arguments = (Value::Absent, Value::Absent);
        words.read(ParamKind::Indices, false, &mut arguments.0)?;
        words.read(ParamKind::Operand, false, &mut arguments.1)?;
        let (indices, value) = match &arguments {
            (Value::Indices(indices), Value::Array(array)) => (indices, Operand::Array(array)),
            (Value::Indices(indices), Value::Number(number)) => (indices, Operand::Number(*number)),
            _ => return Err(wrong_kind()),
        };
        let lineage = match Lineage::can_exist() {
            true => lineage_after_set(jvm, target, indices.is_empty(), words.1.0)?,
            false => None,
        };
        // The target may outlive the caller's workspace cycle, so new storage is the pool's.
        in_workspace(0, |cx| {
            with_array(target, |target| tenure_ops::set_selected(cx, target, indices, value))
        })?;
        if let Some((cell, lineage)) = lineage {
            cell.set_lineage(lineage);
        }
        Ok(())
    }

    fn relocate<'l>(_: &mut Jvm, handle: i64, workspace: i64) -> Result<()> {
        in_workspace(workspace, |cx| {
            let relocate = |array: &mut Array| {
                let stays = match (array.storage().arena(), cx.allocator()) {
                    (Some(home), Allocator::Arena(target)) => Arc::ptr_eq(home, target),
                    (home, _) => home.is_none(),
                };
                if !stays {
                    *array = cx.duplicate(array)?;
                }
                Ok(())
            };
            resources::with(handle, |resource| match resource {
                Resource::Array(array) => relocate(array),
                Resource::Cell(cell) => cell.relocate(relocate),
                _ => Err(wrong_kind()),
            })
        })
    }
);

/// The target of an eager `set`, and what it will descend from once it has a value of this `lineage`.
///
/// `None` if neither has one. Storing the empty lineage would erase what another thread's `set` of
/// another part stores meanwhile.
fn lineage_after_set(
    jvm: &mut Jvm,
    target: i64,
    is_whole: bool,
    mut lineage: Lineage,
) -> Result<Option<(Cell, Lineage)>> {
    let cell = resources::cell(target)?;
    let before = cell.lineage();
    if before.is_empty() && lineage.is_empty() {
        return Ok(None);
    }
    if !is_whole {
        lineage.join(&before);
    }
    stray(jvm, std::slice::from_mut(&mut lineage))?;
    let lineage = lineage.in_result(&cell.describe());
    Ok(Some((cell, lineage)))
}
