//! What handles stand for.

use std::sync::Arc;

use jni::objects::JLongArray;
use lazy_static::lazy_static;
use tenure_core::{Context, Generator};
use tenure_ir::{Error, Number, Result, error};
use tenure_memory::{Allocator, Arena, Array, HANDLE_BITS, HandleTable};

use crate::boundary::{Jvm, natives};
use crate::generators::{self, DEFAULT_GENERATOR};
use crate::memory::POOL;
use crate::transfers;

/// Cloning one takes a reference of the caller's own, which no concurrent close can take away.
/// Each is one pointer, so that it moves in and out of the table in registers.
#[derive(Clone)]
pub(crate) enum Resource {
    Array(Array),
    Scalar(Box<Number>),
    Generator(Generator),
    Arena(Arc<Arena>),
}

lazy_static! {
    pub(crate) static ref TABLE: HandleTable<Resource> = HandleTable::default();
}

/// Roughly what a resource takes besides its data: its slot, its layout and their allocations.
pub(crate) const OVERHEAD: usize = 320;

/// Hands a resource to Java. The bits that the table leaves free hold the base-2 logarithm of its
/// size, which tells the collector's backstop what it weighs without another call.
#[inline(always)]
pub(crate) fn publish(resource: Resource) -> Result<i64> {
    let bytes = match &resource {
        Resource::Array(array) => array.storage().len(),
        Resource::Arena(arena) => arena.stats().capacity,
        Resource::Scalar(_) | Resource::Generator(_) => 0,
    };
    Ok((TABLE.insert(resource)? | u64::from((bytes + OVERHEAD).ilog2()) << HANDLE_BITS) as i64)
}

/// Handles that Java does not have yet, and that are freed if it never gets them.
pub(crate) struct Undelivered(Vec<i64>);

impl Undelivered {
    pub(crate) fn publish(arrays: impl IntoIterator<Item = Array>) -> Result<Self> {
        let mut handles = Self(Vec::new());
        for array in arrays {
            handles.0.push(publish(Resource::Array(array))?);
        }
        Ok(handles)
    }

    pub(crate) fn to_java<'l>(&self, jvm: &mut Jvm<'l>) -> Result<JLongArray<'l>> {
        jvm.new_longs(&self.0)
    }

    pub(crate) fn delivered(mut self) {
        self.0.clear();
    }
}

impl Drop for Undelivered {
    fn drop(&mut self) {
        self.0.iter().for_each(|&handle| drop(TABLE.remove(handle as u64)));
    }
}

/// Runs `f` on a resource, while other users of the handle wait.
#[inline(always)]
pub(crate) fn with<T>(handle: i64, f: impl FnOnce(&mut Resource) -> Result<T>) -> Result<T> {
    if handle == DEFAULT_GENERATOR {
        return f(&mut Resource::Generator(generators::DEFAULT.clone()));
    }
    TABLE.with(handle as u64, f).unwrap_or_else(|| {
        Err(error!(Closed, "another thread closed an operand just as this call began"))
    })
}

/// As [`with`], for a resource that must be an array.
#[inline(always)]
pub(crate) fn with_array<T>(handle: i64, f: impl FnOnce(&mut Array) -> Result<T>) -> Result<T> {
    with(handle, |resource| match resource {
        Resource::Array(array) => f(array),
        _ => Err(wrong_kind()),
    })
}

#[inline(always)]
pub(crate) fn array(handle: i64) -> Result<Array> {
    with_array(handle, |array| Ok(array.clone()))
}

#[inline]
pub(crate) fn arena(handle: i64) -> Result<Arc<Arena>> {
    with(handle, |resource| match resource {
        Resource::Arena(arena) => Ok(arena.clone()),
        _ => Err(wrong_kind()),
    })
}

pub(crate) fn wrong_kind() -> Error {
    error!(Argument, "a handle stands for another kind of resource")
}

/// Runs `f` in the context of a workspace's handle. Without one, or if it has been closed under a
/// scope that is still open, arrays come from the pool.
#[inline(always)]
pub(crate) fn in_workspace<T>(workspace: i64, f: impl FnOnce(Context) -> Result<T>) -> Result<T> {
    let arena = if workspace == 0 { None } else { arena(workspace).ok() };
    f(Context::new(arena.as_ref().map_or(Allocator::Pool(&POOL), Allocator::Arena)))
}

natives!(
    fn free<'l>(_: &mut Jvm, handle: i64) -> Result<()> {
        drop(TABLE.remove(handle as u64));
        Ok(())
    }

    fn freeAll<'l>(jvm: &mut Jvm, handles: JLongArray<'l>, count: i32) -> Result<()> {
        for handle in transfers::longs(jvm, &handles, count)? {
            drop(TABLE.remove(handle as u64));
        }
        Ok(())
    }
);
