//! Reading and writing regions of Java's primitive arrays.

use bytemuck::{cast_slice, cast_slice_mut};
use jni::objects::{JLongArray, JObject};
use jni_sys::{jarray, jsize};
use smallvec::SmallVec;
use tenure_ir::{DType, Result, ensure, error};

use crate::boundary::Jvm;

/// A Java array whose elements are those of `dtype`.
pub(crate) struct JavaArray {
    env: *mut jni_sys::JNIEnv,
    array: jarray,
    dtype: DType,
    pub(crate) len: usize,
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
    pub(crate) unsafe fn new(jvm: &Jvm, array: &JObject, dtype: DType) -> Result<Self> {
        ensure!(!array.is_null(), Argument, "an array is null");
        let (env, array) = (jvm.raw(), array.as_raw());
        // SAFETY: it is an array, and `env` is that of the running method.
        let len = unsafe { ((**env).v1_1.GetArrayLength)(env, array) } as usize;
        Ok(Self { env, array, dtype, len })
    }

    pub(crate) fn read(&self, start: usize, out: &mut [u8]) {
        copy_region!(self, start, out, cast_slice_mut, as_mut_ptr;
            Bool => GetBooleanArrayRegion: u8, Int8 => GetByteArrayRegion: i8,
            Int16 => GetShortArrayRegion: i16, UInt16 => GetCharArrayRegion: u16,
            Int32 => GetIntArrayRegion: i32, Int64 => GetLongArrayRegion: i64,
            Float32 => GetFloatArrayRegion: f32, Float64 => GetDoubleArrayRegion: f64);
        self.acknowledge();
    }

    pub(crate) fn write(&self, start: usize, bytes: &[u8]) {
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
