//! Numbers that a plan reads afresh with each run.

use std::sync::{Arc, Mutex};

use tenure_backend::{backend, pool_on};
use tenure_ir::{Device, Layout, MapOp, Number, Result, locked};
use tenure_memory::{Allocator, Array, Pool};

/// A number that can change between the calls of a compiled function. Clones share it.
#[derive(Clone)]
pub struct Scalar(Arc<Mutex<Number>>);

impl Scalar {
    /// A scalar that holds `number`.
    pub fn new(number: Number) -> Self {
        Self(Arc::new(Mutex::new(number)))
    }

    /// Its value.
    pub fn get(&self) -> Number {
        *locked(&self.0)
    }

    /// Changes its value to one of the same kind.
    pub fn set(&self, number: Number) {
        *locked(&self.0) = number;
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Its value as an array of rank 0.
    pub(crate) fn to_array(&self, pool: &'static Pool, device: Device) -> Result<Array> {
        let (number, allocator) = (self.get(), Allocator::Pool(pool_on(pool, device)?));
        let layout = Layout::contiguous(&[])?;
        backend(device).map(allocator, MapOp::Copy, number.dtype(), &[number.into()], layout)
    }
}
