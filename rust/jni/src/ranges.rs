//! Moving runs of elements, in row-major order, through a [`Pipe`].
//!
//! Each run is one call, so it reads one value of an array or makes one change to it, whatever
//! other threads do between its pieces.

use std::io::{Read, Write};

use jni::objects::{JLongArray, JObject};
use tenure_backend::read_with;
use tenure_formats::Supply;
use tenure_ir::{DType, Layout, Result, cancel, error, shape};
use tenure_memory::Array;
use tenure_ops::{Context, Update};

use crate::boundary::natives;
use crate::pipe::{PIECE, Pipe, beside, through};
use crate::resources::{self, Resource, publish, with_array};
use crate::writes::write;
use crate::{devices, primitives, words};

natives!(
    fn fromPipe<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        source: JObject<'l>,
        dtype: i32,
        sizes: JLongArray<'l>,
    ) -> Result<i64> {
        let dtype = words::dtype(dtype.into())?;
        let shape = shape::from_sizes(&primitives::longs(jvm, &sizes, i32::MAX)?)?;
        let array =
            through(jvm, &source, workspace, |supply, pipe| receive(supply, pipe, dtype, &shape))?;
        beside(jvm, &source, |_| publish(Resource::Array(array.clone())))
    }

    fn readRange<'l>(
        jvm: &mut Jvm,
        handle: i64,
        first: i64,
        count: i64,
        target: JObject<'l>,
        dtype: i32,
    ) -> Result<()> {
        let array = beside(jvm, &target, |_| resources::array(handle))?;
        let dtype = words::dtype(dtype.into())?;
        let ((first, count), width) = (within(&array, first, count)?, dtype.size());
        through(jvm, &target, 0, |supply, mut pipe| {
            let (array, first) = supply.retrying(|_| devices::fetch_range(&array, first, count))?;
            let mut send = |bytes: &[u8]| pipe.write_all(bytes).map_err(broken);
            if let Some(ready) = array.contiguous_bytes().filter(|_| array.dtype() == dtype) {
                return send(&ready[first * width..][..count * width]);
            }
            let step = PIECE / width;
            let mut scratch =
                supply.retrying(|allocator| allocator.scratch(step.min(count) * width))?;
            (0..count).step_by(step).try_for_each(|done| {
                let piece = &mut scratch[..step.min(count - done) * width];
                supply.retrying(|allocator| {
                    read_with(allocator, &array, dtype, first + done, piece)
                })?;
                send(piece)
            })
        })
    }

    fn writeRange<'l>(
        jvm: &mut Jvm,
        handle: i64,
        first: i64,
        count: i64,
        source: JObject<'l>,
        dtype: i32,
    ) -> Result<()> {
        let dtype = words::dtype(dtype.into())?;
        let (first, count) =
            beside(jvm, &source, |_| with_array(handle, |target| within(target, first, count)))?;
        if count == 0 {
            return Ok(());
        }
        through(jvm, &source, 0, |supply, pipe| {
            // All of it is fetched first: the pipe may throw, and must not run under the lock.
            let values = receive(supply, pipe, dtype, &[count])?;
            supply.retrying(|allocator| {
                write(Context::new(allocator), handle, Update::Range(first, &values))
            })
        })
    }
);

fn within(array: &Array, first: i64, count: i64) -> Result<(usize, usize)> {
    let size = array.size();
    let fits = first >= 0 && count >= 0 && first as usize + count as usize <= size;
    fits.then_some((first as usize, count as usize)).ok_or_else(|| {
        error!(Index, "{count} elements from {first} are out of range for an array of {size}")
    })
}

fn receive(supply: Supply, mut pipe: &Pipe, dtype: DType, shape: &[usize]) -> Result<Array> {
    let layout = Layout::contiguous(shape)?;
    supply.retrying(|allocator| {
        Array::build(allocator, dtype, layout.clone(), |bytes| {
            pipe.read_exact(bytes).map_err(broken)?;
            if dtype == DType::Bool {
                cancel::chunks_mut(bytes).flatten().for_each(|byte| *byte = (*byte).min(1));
            }
            Ok(())
        })
    })
}

/// Java sees this only if the pipe ended early: an exception of the pipe's own comes first.
fn broken(cause: std::io::Error) -> tenure_ir::Error {
    error!(Internal, "a transfer broke off: {cause}")
}
