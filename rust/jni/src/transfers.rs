//! Copying between Java's primitive arrays and native memory.
//!
//! Copies go in pieces, with no critical section, so the collector never waits for long.

use jni::objects::{JLongArray, JObject};
use tenure_backend::read_with;
use tenure_ir::{Layout, Tuple, cancel, ensure, error, shape};
use tenure_memory::Array;

use crate::boundary::natives;
use crate::primitives::{JavaArray, longs};
use crate::resources::{self, Resource, on_host, publish};
use crate::{devices, words};

/// The bytes in one piece.
const PIECE: usize = 256 << 10;

natives!(
    fn copyIn<'l>(
        jvm: &mut Jvm,
        workspace: i64,
        data: JObject<'l>,
        dtype: i32,
        sizes: JLongArray<'l>,
    ) -> Result<i64> {
        let dtype = words::dtype(dtype.into())?;
        // SAFETY: the method is private, and its one caller takes `dtype` from the array's class.
        let data = unsafe { JavaArray::new(jvm, &data, dtype) }?;
        let layout = Layout::contiguous(&shape::from_sizes(&longs(jvm, &sizes, i32::MAX)?)?)?;
        ensure!(
            layout.size() == data.len,
            Shape,
            "array: shape {} takes {} elements, not {}",
            Tuple(layout.shape()),
            layout.size(),
            data.len
        );
        let array = on_host(workspace, |cx| {
            Array::build(cx.allocator(), dtype, layout, |out| {
                for (start, piece) in (0..).step_by(PIECE / dtype.size()).zip(out.chunks_mut(PIECE))
                {
                    cancel::poll(piece.len());
                    data.read(start, piece);
                }
                Ok(())
            })
        })?;
        publish(Resource::Array(array))
    }

    fn copyOut<'l>(
        jvm: &mut Jvm,
        handle: i64,
        first: i64,
        target: JObject<'l>,
        dtype: i32,
        offset: i32,
        count: i32,
    ) -> Result<()> {
        let (array, dtype) = (resources::array(handle)?, words::dtype(dtype.into())?);
        // SAFETY: the method is private, and its one caller takes `dtype` from the array's class.
        let target = unsafe { JavaArray::new(jvm, &target, dtype) }?;
        let within = |start: i64, len: usize, what: &str| {
            let fits = start >= 0 && count >= 0 && start as usize + count as usize <= len;
            fits.then_some(start as usize).ok_or_else(|| {
                error!(Index, "{count} elements from {start} are out of range for {what} of {len}")
            })
        };
        let (first, offset) = (
            within(first, array.size(), "an array")?,
            within(offset.into(), target.len, "a target")?,
        );
        let (count, width) = (count as usize, dtype.size());
        let (array, first) = devices::fetch_range(&array, first, count)?;

        let ready = array.contiguous_bytes().filter(|_| array.dtype() == dtype);
        on_host(0, |cx| {
            let mut scratch = cx.allocator().scratch(if ready.is_some() {
                0
            } else {
                PIECE.min(count * width)
            })?;
            for done in (0..count).step_by(PIECE / width) {
                let bytes = PIECE.min((count - done) * width);
                cancel::poll(bytes);
                if let Some(ready) = ready {
                    target.write(offset + done, &ready[(first + done) * width..][..bytes]);
                } else {
                    read_with(cx.allocator(), &array, dtype, first + done, &mut scratch[..bytes])?;
                    target.write(offset + done, &scratch[..bytes]);
                }
            }
            Ok(())
        })
    }
);
