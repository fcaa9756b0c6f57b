//! How the pool of one device finds those of the others.
//!
//! A pool of main memory heads a family, with at most one pool for each device. So whatever has any
//! pool can allocate anywhere, and tests that each have their own see no other's bytes.

use std::sync::PoisonError;

use tenure_ir::{Device, Result};

use crate::pool::Pool;

impl Pool {
    /// The pool of main memory that this one belongs with.
    pub fn head(&'static self) -> &'static Self {
        self.family.head.get().copied().unwrap_or(self)
    }

    /// The pools of its family that exist so far, the head first.
    pub fn family(&'static self) -> Vec<&'static Self> {
        let members = self.head().family.members.read().unwrap_or_else(PoisonError::into_inner);
        [self.head()].into_iter().chain(members.iter().copied()).collect()
    }

    /// The pool of its family for `device`. If there is none yet, `create` makes it.
    pub fn relative(
        &'static self,
        device: Device,
        create: impl FnOnce() -> Result<Self>,
    ) -> Result<&'static Self> {
        let head = self.head();
        if device == head.device() {
            return Ok(head);
        }
        let find = |pools: &[&'static Self]| pools.iter().copied().find(|p| p.device() == device);
        let members = &head.family.members;
        if let Some(pool) = find(&members.read().unwrap_or_else(PoisonError::into_inner)) {
            return Ok(pool);
        }
        // Opening a device takes a while, in which the others must stay usable.
        let fresh = create()?;
        assert_eq!(fresh.device(), device);
        fresh.family.head.get_or_init(|| head);
        let mut members = members.write().unwrap_or_else(PoisonError::into_inner);
        Ok(find(&members).unwrap_or_else(|| {
            members.push(fresh.leak());
            members[members.len() - 1]
        }))
    }
}
