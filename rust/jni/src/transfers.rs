//! Copying between Java's primitive arrays and native memory.
//!
//! Copies go in pieces, with no critical section, so the collector never waits for long.

use bytemuck::{cast_slice, cast_slice_mut};
use jni::objects::{JLongArray, JObject};
use jni_sys::{jarray, jsize};
use smallvec::SmallVec;
use tenure_backend::backend;
use tenure_ir::Device;
use tenure_ir::{DType, Layout, Result, Tuple, cancel, ensure, error, shape};
use tenure_memory::Array;

use crate::boundary::{Jvm, natives};
use crate::resources::{self, Resource, on_host, publish};
use crate::{devices, words};

/// The bytes in one piece.
const PIECE: usize = 256 << 10;

/// A Java array whose elements are those of `dtype`.
struct JavaArray {
    env: *mut jni_sys::JNIEnv,
    array: jarray,
    dtype: DType,
    len: usize,
}

/// Calls the JNI function, out of one per primitive type, that copies a region of `$this`.
macro_rules! copy_region {
    ($this:ident, $start:ident, $bytes:ident, $cast:ident, $pointer:ident; $($dtype:ident => $function:ident: $type:ty),+) => {{
        let len = $bytes.len() / $this.dtype.size();
        assert!($start + len <= $this.len, "a region past the end of a Java array");
        match $this.dtype {
            $(DType::$dtype => {
                let native = $cast::<u8, $type>($bytes).$pointer();
                // SAFETY: the array has this type, and both it and `native` hold the region.
                unsafe {
                    ((**$this.env).v1_1.$function)($this.env, $this.array, $start as jsize, len as jsize, native.cast());
                }
            })+
            other => unreachable!("Java has no array of {other}"),
        }
    }};
}

impl JavaArray {
    /// # Safety
    ///
    /// `array` must be null or a Java array of the primitive type that `dtype` stands for.
    unsafe fn new(jvm: &Jvm, array: &JObject, dtype: DType) -> Result<Self> {
        ensure!(!array.is_null(), Argument, "an array is null");
        let (env, array) = (jvm.raw(), array.as_raw());
        // SAFETY: it is an array, and `env` is that of the running method.
        let len = unsafe { ((**env).v1_1.GetArrayLength)(env, array) } as usize;
        Ok(Self { env, array, dtype, len })
    }

    fn read(&self, start: usize, out: &mut [u8]) {
        copy_region!(self, start, out, cast_slice_mut, as_mut_ptr;
            Bool => GetBooleanArrayRegion: u8, Int8 => GetByteArrayRegion: i8,
            Int16 => GetShortArrayRegion: i16, UInt16 => GetCharArrayRegion: u16,
            Int32 => GetIntArrayRegion: i32, Int64 => GetLongArrayRegion: i64,
            Float32 => GetFloatArrayRegion: f32, Float64 => GetDoubleArrayRegion: f64);
        self.acknowledge();
    }

    fn write(&self, start: usize, bytes: &[u8]) {
        copy_region!(self, start, bytes, cast_slice, as_ptr;
            Bool => SetBooleanArrayRegion: u8, Int8 => SetByteArrayRegion: i8,
            Int16 => SetShortArrayRegion: i16, UInt16 => SetCharArrayRegion: u16,
            Int32 => SetIntArrayRegion: i32, Int64 => SetLongArrayRegion: i64,
            Float32 => SetFloatArrayRegion: f32, Float64 => SetDoubleArrayRegion: f64);
        self.acknowledge();
    }

    /// JNI wants a check for an exception after each copy, though one in range raises none.
    fn acknowledge(&self) {
        // SAFETY: `env` is that of the running method.
        assert!(!unsafe { ((**self.env).v1_2.ExceptionCheck)(self.env) }, "a copy in range failed");
    }
}

/// The first `count` elements of a `long[]`.
pub(crate) fn longs(jvm: &Jvm, array: &JLongArray, count: i32) -> Result<SmallVec<[i64; 16]>> {
    // SAFETY: the JVM has checked the type.
    let array = unsafe { JavaArray::new(jvm, array, DType::Int64) }?;
    let (len, mut values) = ((count as usize).min(array.len), SmallVec::new());
    values.try_reserve_exact(len).map_err(|_| {
        error!(OutOfMemory, "the system has no memory for a list of {len} arguments")
    })?;
    values.resize(len, 0);
    array.read(0, cast_slice_mut(&mut values));
    Ok(values)
}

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
                    backend(Device::Cpu).read(
                        cx.allocator(),
                        &array,
                        dtype,
                        first + done,
                        &mut scratch[..bytes],
                    )?;
                    target.write(offset + done, &scratch[..bytes]);
                }
            }
            Ok(())
        })
    }
);
