//! Moving open views off the storage that a write is about to change, where they are the smaller side.
//!
//! A view's handle gets a copy of its elements, which no reader can tell from the view. So this needs
//! no right to write, holds one lock at a time, and can stop anywhere with nothing to undo.

use smallvec::SmallVec;
use tenure_ir::{Result, cancel};
use tenure_memory::{Array, NOTED_BYTES, VIEW_OVERHEAD};
use tenure_ops::copy_out;

use crate::resources::{self, Resource, TABLE, in_workspace};

/// The references to a target that are known: its holder's, and the caller's.
const KNOWN: usize = 2;

/// Has the other arrays on the storage of `target` give it up, if copying them costs less than
/// copying `target`. They are the views that handles hold, and the write's own `operands`.
///
/// `target` is the caller's one clone of the array that is to be written.
pub(crate) fn unshare<'a>(
    target: &Array,
    operands: impl IntoIterator<Item = &'a mut Array>,
) -> Result<()> {
    let (others, budget) = (target.references().saturating_sub(KNOWN), bytes(target));
    if others == 0
        || budget < NOTED_BYTES
        || others.saturating_mul(VIEW_OVERHEAD) >= budget
        || target.layout().repeats_elements()
        || target.storage().is_mapped()
    {
        return Ok(());
    }
    let mut operands: SmallVec<[_; 2]> =
        operands.into_iter().filter(|operand| operand.shares_storage(target)).collect();
    let mut noted = Noted::take(target);
    let mut views: SmallVec<[Array; 4]> = noted.views.iter().map(|(_, x)| x.clone()).collect();
    for operand in &operands {
        if !views.iter().any(|view| view.is(operand)) {
            views.push(Array::clone(operand));
        }
    }

    let cost = views.iter().map(|view| bytes(view).saturating_add(VIEW_OVERHEAD));
    // Whatever else holds the storage would force a copy of the target all the same.
    if views.len() < others || cost.fold(0, usize::saturating_add) >= budget {
        return Ok(());
    }
    // A view may outlive the caller's workspace cycle, so its copy is the pool's. All are made
    // before any is handed over, so that a call that fails leaves no more memory in use.
    let copies: SmallVec<[Array; 4]> = in_workspace(0, |cx| {
        let copy = |view: &Array| {
            cancel::poll(VIEW_OVERHEAD);
            copy_out(cx, view)
        };
        views.iter().map(copy).collect()
    })?;
    for operand in &mut operands {
        let position = views.iter().position(|view| view.is(operand));
        **operand = copies[position.expect("each operand is among the views")].clone();
    }
    target.note_copied_views();
    for ((handle, view), copy) in noted.views.drain(..).zip(copies) {
        resources::exchange(handle as i64, &view, copy);
    }
    Ok(())
}

/// The bytes that a copy of `x` takes.
fn bytes(x: &Array) -> usize {
    x.layout().distinct().size() * x.dtype().size()
}

/// The views that handles hold of a target's storage. Those that are left are noted again when it is
/// dropped.
struct Noted<'a> {
    target: &'a Array,
    views: SmallVec<[(u64, Array); 4]>,
}

impl<'a> Noted<'a> {
    fn take(target: &'a Array) -> Self {
        let mut views = SmallVec::new();
        for handle in target.take_noted_views::<SmallVec<[_; 16]>>() {
            // A cell is looked into only once the handle's lock is free.
            let view = match TABLE.with(handle, |resource| resource.clone()) {
                Some(Resource::Array(array)) => Some(array),
                Some(Resource::Cell(cell)) => cell.peek(),
                _ => None,
            };
            let view = view.filter(|view| view.shares_storage(target) && !view.is(target));
            views.extend(view.map(|view| (handle, view)));
        }
        Self { target, views }
    }
}

impl Drop for Noted<'_> {
    fn drop(&mut self) {
        for &(handle, _) in &self.views {
            self.target.note_view(handle, |handle| TABLE.may_hold(handle));
        }
    }
}
