//! What handles stand for.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use jni::objects::JLongArray;
use lazy_static::lazy_static;
use smallvec::SmallVec;
use tenure_graph::{Cell, Compiled, Lineage, Recording, Scalar, Scales, Symbol, Weight};
use tenure_ir::{Device, Error, Result, cancel, error};
use tenure_memory::{Allocator, Arena, Array, HANDLE_BITS, HEADER_BYTES, HandleTable};
use tenure_ops::{Context, Generator};

use crate::boundary::{Jvm, natives};
use crate::pool::POOL;
use crate::primitives;

/// Cloning one takes a reference of the caller's own, which no concurrent close can take away.
/// Each is one pointer, so that it moves in and out of the table in registers.
#[derive(Clone)]
pub(crate) enum Resource {
    Array(Array),
    /// An array that is pending, or that a recording or a compiled function knows.
    Cell(Cell),
    Scalar(Scalar),
    Generator(Generator),
    Arena(Arc<Arena>),
    Recording(Arc<Recording>),
    Symbol(Arc<Symbol>),
    Compiled(Arc<Compiled>),
}

impl Resource {
    /// A clone that shares any later change: an array moves into a cell first.
    pub(crate) fn shared(&mut self) -> Self {
        if let Self::Array(array) = self {
            *self = Self::Cell(Cell::new(array.clone()));
        }
        self.clone()
    }

    /// Whether it is an array that needs no computing.
    pub(crate) fn has_value(&self) -> bool {
        matches!(self, Self::Array(_)) || matches!(self, Self::Cell(cell) if cell.peek().is_some())
    }

    /// What it keeps alive that is not on the `scales` yet.
    pub(crate) fn weigh(&self, scales: &mut Scales) -> Weight {
        match self {
            Self::Array(array) => scales.array(array),
            Self::Cell(cell) => scales.cell(cell),
            Self::Recording(recording) => scales.recording(recording),
            Self::Symbol(symbol) => scales.symbol(symbol),
            Self::Compiled(function) => scales.compiled(function),
            Self::Arena(arena) => {
                // What its arrays use is put down to them.
                let stats = arena.stats();
                let elements = stats.capacity.saturating_sub(stats.current_bytes);
                return Weight { elements, bookkeeping: HEADER_BYTES };
            }
            Self::Scalar(_) | Self::Generator(_) => {
                return Weight { elements: 0, bookkeeping: HEADER_BYTES / 2 };
            }
        }
        scales.read()
    }

    /// Roughly the bytes that it has added to the memory in use, unless it is an array.
    fn bytes(&self) -> usize {
        match self {
            Self::Arena(arena) => arena.stats().capacity,
            Self::Symbol(symbol) => symbol.bytes(),
            // Its plans will keep arrays alive, of which it knows nothing yet.
            Self::Compiled(_) => 1 << 20,
            _ => 0,
        }
    }
}

impl From<Array> for Resource {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

impl From<Cell> for Resource {
    fn from(cell: Cell) -> Self {
        Self::Cell(cell)
    }
}

/// The handle of the generator that the process shares. The table never issues its generation, 0.
const DEFAULT_GENERATOR: i64 = 1;

lazy_static! {
    pub(crate) static ref TABLE: HandleTable<Resource> = HandleTable::default();
    // The standard hasher's keys come from the operating system's randomness.
    static ref GENERATOR: Generator = Generator::new(RandomState::new().hash_one(0));
}

/// Hands a resource to Java, unless its bookkeeping has passed the limit.
pub(crate) fn publish(resource: Resource) -> Result<i64> {
    POOL.admit(0)?;
    publish_admitted(resource)
}

/// As [`publish`], for a call that asked before it did something that a failure could not undo.
///
/// The bits that the table leaves free hold the base-2 logarithm of the resource's size, which tells
/// the collector's backstop what it weighs without another call.
#[inline(always)]
pub(crate) fn publish_admitted(resource: Resource) -> Result<i64> {
    let (handle, bytes) = match &resource {
        Resource::Array(array) if !array.is_second_view() => {
            let bytes = array.storage().len();
            (TABLE.insert(resource)?, bytes)
        }
        _ => insert_other(resource)?,
    };
    Ok((handle | u64::from((bytes + HEADER_BYTES).ilog2()) << HANDLE_BITS) as i64)
}

/// Gives the handle and the bytes of anything but an array with storage of its own.
#[inline(never)]
fn insert_other(resource: Resource) -> Result<(u64, usize)> {
    // It may be computed later, or be a broadcast that never takes as much.
    let dense = |x: &Array| (x.size() * x.dtype().size()).min(1 << 30);
    let note = |handle, x: &Array| {
        x.is_worth_noting() && x.note_view(handle, |handle| TABLE.may_hold(handle))
    };
    if let Resource::Cell(cell) = &resource {
        let value = cell.describe();
        let handle = TABLE.insert(resource)?;
        note(handle, &value);
        return Ok((handle, dense(&value)));
    }
    let mut bytes = resource.bytes();
    let handle = TABLE.insert_with(resource, |handle, resource| {
        // A view adds nothing, unless a write is likely to give it a copy of its elements.
        if let Resource::Array(view) = resource
            && note(handle, view)
        {
            bytes = dense(view).min(view.storage().len());
        }
    })?;
    Ok((handle, bytes))
}

/// Handles that Java does not have yet, and that are freed if it never gets them.
pub(crate) struct Undelivered(Vec<i64>);

impl Undelivered {
    pub(crate) fn publish(arrays: impl IntoIterator<Item: Into<Resource>>) -> Result<Self> {
        Self::each(arrays, publish)
    }

    fn each(
        arrays: impl IntoIterator<Item: Into<Resource>>,
        publish: fn(Resource) -> Result<i64>,
    ) -> Result<Self> {
        let mut handles = Self(Vec::new());
        for array in arrays {
            cancel::poll(50);
            handles.0.push(publish(array.into())?);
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

/// Hands arrays to Java, as a `long[]` of handles.
pub(crate) fn deliver<'l>(
    jvm: &mut Jvm<'l>,
    arrays: impl IntoIterator<Item: Into<Resource>>,
) -> Result<JLongArray<'l>> {
    let handles = Undelivered::publish(arrays)?;
    handles.to_java(jvm).inspect(|_| handles.delivered())
}

/// As [`deliver`], for a call that has asked whether they fit.
pub(crate) fn deliver_admitted<'l>(
    jvm: &mut Jvm<'l>,
    arrays: impl IntoIterator<Item: Into<Resource>>,
) -> Result<JLongArray<'l>> {
    let handles = Undelivered::each(arrays, publish_admitted)?;
    handles.to_java(jvm).inspect(|_| handles.delivered())
}

/// Runs `f` on a resource. It must be brief and wait for no cell, since other users of the handle spin.
#[inline(always)]
pub(crate) fn with<T>(handle: i64, f: impl FnOnce(&mut Resource) -> Result<T>) -> Result<T> {
    if handle == DEFAULT_GENERATOR {
        return f(&mut Resource::Generator(GENERATOR.clone()));
    }
    TABLE.with(handle as u64, f).unwrap_or_else(|| {
        Err(error!(Closed, "another thread closed an operand just as this call began"))
    })
}

/// As [`with`], for a short cut that has a longer way behind it. It takes only a plain array.
#[inline(always)]
pub(crate) fn peek<T>(handle: i64, f: impl FnOnce(&mut Array) -> Option<T>) -> Option<T> {
    TABLE.with(
        handle as u64,
        #[inline(always)]
        |resource| match resource {
            Resource::Array(array) => f(array),
            _ => None,
        },
    )?
}

/// As [`with`], for changing an array. One that is pending is computed first.
pub(crate) fn with_array<T>(handle: i64, f: impl FnOnce(&mut Array) -> Result<T>) -> Result<T> {
    let outcome = with(handle, |resource| {
        leave_cell(resource);
        match resource {
            Resource::Array(array) => f(array).map(Ok),
            Resource::Cell(cell) => Ok(Err((cell.clone(), f))),
            _ => Err(wrong_kind()),
        }
    });
    outcome?.or_else(|(cell, f)| cell.modify(f))
}

/// A clone of a resource, for work that [`with`] is not for.
pub(crate) fn get(handle: i64) -> Result<Resource> {
    with(handle, |resource| Ok(resource.clone()))
}

/// Gives a handle `copy` for `array`, which has the same elements, unless it has been changed or closed.
pub(crate) fn exchange(handle: i64, array: &Array, copy: Array) {
    let left = TABLE.with(handle as u64, |resource| match resource {
        Resource::Array(held) if held.is(array) => (None, std::mem::replace(held, copy)),
        Resource::Cell(cell) => (Some(cell.clone()), copy),
        _ => (None, copy),
    });
    if let Some((Some(cell), copy)) = left {
        cell.exchange(array, copy);
    }
}

/// The value of an array. One that is pending is computed first.
pub(crate) fn array(handle: i64) -> Result<Array> {
    operand(handle, &mut Lineage::default())
}

/// As [`array`], for computing another array, whose `lineage` this adds to.
#[inline(always)]
pub(crate) fn operand(handle: i64, lineage: &mut Lineage) -> Result<Array> {
    let plain = with(handle, |resource| {
        Ok(if let Resource::Array(array) = resource { Some(array.clone()) } else { None })
    });
    plain?.map_or_else(|| read_cell(handle, lineage), Ok)
}

#[inline(never)]
fn read_cell(handle: i64, lineage: &mut Lineage) -> Result<Array> {
    let resource = with(handle, |resource| {
        leave_cell(resource);
        Ok(resource.clone())
    });
    match resource? {
        Resource::Array(array) => Ok(array),
        Resource::Cell(cell) => cell.read().inspect(|_| lineage.join(&cell.lineage())),
        _ => Err(wrong_kind()),
    }
}

/// Puts an array back on the fast path once it has no need of a cell.
fn leave_cell(resource: &mut Resource) {
    if let Resource::Cell(cell) = resource
        && let Some(array) = cell.sole_array()
    {
        *resource = Resource::Array(array);
    }
}

/// An array as something that a graph can refer to. Nothing is computed.
pub(crate) fn cell(handle: i64) -> Result<Cell> {
    match with(handle, |resource| Ok(resource.shared()))? {
        Resource::Cell(cell) => Ok(cell),
        _ => Err(wrong_kind()),
    }
}

pub(crate) fn cells(jvm: &Jvm, handles: &JLongArray) -> Result<Vec<Cell>> {
    operand_handles(jvm, handles, i32::MAX)?.into_iter().map(cell).collect()
}

/// The first `count` of `words`, if there is room for the lists that a call makes of its operands.
#[inline]
pub(crate) fn operand_handles(
    jvm: &Jvm,
    words: &JLongArray,
    count: i32,
) -> Result<SmallVec<[i64; 16]>> {
    let words = primitives::longs(jvm, words, count)?;
    if words.spilled() {
        POOL.admit(words.len() * HEADER_BYTES)?;
    }
    Ok(words)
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

/// As [`in_workspace`], for arrays that are filled by the host. A device's workspace cannot hold them.
pub(crate) fn on_host<T>(workspace: i64, f: impl FnOnce(Context) -> Result<T>) -> Result<T> {
    in_workspace(workspace, |cx| f(cx.on(Device::Cpu)?))
}

natives!(
    fn free<'l>(_: &mut Jvm, handle: i64) -> Result<()> {
        drop(TABLE.remove(handle as u64));
        Ok(())
    }

    fn freeAll<'l>(jvm: &mut Jvm, handles: JLongArray<'l>, count: i32) -> Result<()> {
        match &primitives::longs(jvm, &handles, count)?[..] {
            few if few.len() < 4 * TOGETHER => {
                few.iter().for_each(|&handle| drop(TABLE.remove(handle as u64)))
            }
            many => many.chunks(TOGETHER).for_each(free_together),
        }
        Ok(())
    }
);

/// The handles whose cache misses overlap.
const TOGETHER: usize = 16;

/// Frees the arrays of a long scope, which have left the cache. Each step leads to the next address.
fn free_together(handles: &[i64]) {
    handles.iter().for_each(|&handle| TABLE.prefetch(handle as u64));
    let mut removed = [const { None }; TOGETHER];
    for (removed, &handle) in removed.iter_mut().zip(handles) {
        *removed = TABLE.remove(handle as u64);
        if let Some(Resource::Array(array)) = removed {
            array.prefetch();
        }
    }
    for resource in removed.iter().flatten() {
        if let Resource::Array(array) = resource {
            array.prefetch_parts();
        }
    }
}
