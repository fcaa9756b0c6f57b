//! Looking at an array, and changing the value behind its handle.

use std::sync::Arc;

use jni::objects::{JLongArray, JString};
use tenure_graph::{Cell, Lineage};
use tenure_ir::{Result, cancel};
use tenure_memory::Allocator;
use tenure_ops::{ParamKind, Update, Value};

use crate::boundary::{Jvm, natives};
use crate::devices;
use crate::lineage::stray;
use crate::resources::{self, Resource, array, in_workspace, wrong_kind};
use crate::words::{Eager, Words};
use crate::writes::write;

natives!(
    fn describe<'l>(jvm: &mut Jvm, handle: i64) -> Result<JLongArray<'l>> {
        let array = match resources::get(handle)? {
            Resource::Array(array) => array,
            Resource::Cell(cell) => cell.describe(),
            _ => return Err(wrong_kind()),
        };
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
        set_from_words(jvm, &words)
    }

    fn relocate<'l>(_: &mut Jvm, handle: i64, workspace: i64) -> Result<()> {
        let array = match resources::get(handle)? {
            Resource::Array(array) => Some(array),
            Resource::Cell(cell) => cell.held(),
            _ => return Err(wrong_kind()),
        };
        let Some(array) = array else { return Ok(()) };
        in_workspace(workspace, |cx| {
            let stays = match (array.storage().arena(), cx.allocator()) {
                (Some(home), Allocator::Arena(target)) => Arc::ptr_eq(home, target),
                (home, _) => home.is_none(),
            };
            // A write that comes between finds the storage shared, and moves the array to the pool.
            if !stays {
                resources::exchange(handle, &array, cx.duplicate(&array)?);
            }
            Ok(())
        })
    }
);

/// Makes the write whose target, index and operand are in `words`.
pub(crate) fn set_from_words(jvm: &mut Jvm, words: &[i64]) -> Result<()> {
    let (&target, rest) = words.split_first().ok_or_else(wrong_kind)?;
    let mut words = Words(rest, Eager::default());
    let mut arguments = (Value::Absent, Value::Absent);
    words.read(ParamKind::Indices, false, &mut arguments.0)?;
    words.read(ParamKind::Operand, false, &mut arguments.1)?;
    let (is_whole, update) = match &mut arguments {
        (Value::Indices(items), Value::Array(x)) => (items.is_empty(), Update::Array(items, x)),
        (Value::Indices(items), Value::Number(x)) => (items.is_empty(), Update::Number(items, *x)),
        _ => return Err(wrong_kind()),
    };
    let lineage = match Lineage::can_exist() {
        true => lineage_after_set(jvm, target, is_whole, words.1.0)?,
        false => None,
    };
    // The target may outlive the caller's workspace cycle, so new storage is the pool's.
    in_workspace(0, |cx| write(cx, target, update))?;
    if let Some((cell, lineage)) = lineage {
        cell.set_lineage(lineage);
    }
    Ok(())
}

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
    let is_plain = |resource: &mut Resource| Ok(matches!(resource, Resource::Array(_)));
    if lineage.is_empty() && resources::with(target, is_plain)? {
        return Ok(None);
    }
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
