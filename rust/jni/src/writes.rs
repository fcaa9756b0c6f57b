//! Making an eager write under the lock that suits its length.
//!
//! Whoever waits for a handle spins, so only a brief write is made under a handle's lock. For any
//! other the array moves into a cell, whose users sleep while they wait, and can be cancelled.

use tenure_ir::Result;
use tenure_memory::Array;
use tenure_ops::{Context, Effort, Update};

use crate::resources::{self, with_array};
use crate::views::unshare;

/// How an attempt at a brief write ended.
enum Attempt {
    Made,
    /// The target had this value, which is freed once no lock is held.
    Replaced(#[expect(dead_code, reason = "it is only dropped")] Array),
    /// Something else refers to the storage of the target, of which this is a clone.
    Shared(Array),
    TooLong,
}

/// Changes the array behind `handle`, or else leaves it as it was. One that is pending is computed first.
pub(crate) fn write(cx: Context, handle: i64, mut update: Update) -> Result<()> {
    let mut outcome = attempt(cx, handle, &update)?;
    if let Attempt::Shared(target) = outcome {
        unshare(&target, update.operands())?;
        drop(target);
        outcome = attempt(cx, handle, &update)?;
    }
    if matches!(outcome, Attempt::Made | Attempt::Replaced(_)) {
        return Ok(());
    }
    drop(outcome);
    resources::cell(handle)?.rewrite(|target| update.apply(cx, target))
}

fn attempt(cx: Context, handle: i64, update: &Update) -> Result<Attempt> {
    with_array(handle, |target| match update.effort(target) {
        Effort::Brief => update.apply(cx, target).map(|()| Attempt::Made),
        Effort::Exchange => {
            let old = target.clone();
            update.apply(cx, target).map(|()| Attempt::Replaced(old))
        }
        Effort::Copy => Ok(Attempt::Shared(target.clone())),
        Effort::Long => Ok(Attempt::TooLong),
    })
}
