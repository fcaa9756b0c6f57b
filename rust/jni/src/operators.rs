//! Operators whose declarations and kernels are methods of a `dev.tenure.graph.Operator`.
//!
//! A graph refers to that object weakly, since its kernel may well capture whatever owns the graph. Java
//! keeps it alive beside each compiled function and symbol, and a recording does so for pending arrays.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use jni::objects::{JLongArray, JObject, JObjectArray, JString};
use jni::{jni_sig, jni_str};
use jni_sys::{JNIEnv, jobject, jvalue};
use tenure_graph::{Declaration, Lineage, Operator};
use tenure_ir::{Error, Layout, Result, Spec, ensure, error, locked, shape};
use tenure_memory::{Array, HEADER_BYTES};

use crate::boundary::{Jvm, natives};
use crate::calls::settle_all;
use crate::lineage::{descendants, stray};
use crate::pool::POOL;
use crate::recordings::recording;
use crate::references::Reference;
use crate::resources::{self, cells, deliver, in_workspace};
use crate::words;

/// The most bytes in one `ByteBuffer`, as `Elements` knows.
const PIECE: usize = 1 << 30;

/// How many declarations one operator remembers.
const REMEMBERED: usize = 16;

natives!(
    in bridge.NativeOperators:

    fn run<'l>(
        jvm: &mut Jvm,
        operator: JObject<'l>,
        workspace: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let (operator, mut lineage) = (adopt(jvm, &operator)?, [Lineage::default()]);
        let inputs = resources::operand_handles(jvm, &inputs, i32::MAX)?.into_iter();
        let inputs = inputs.map(|input| resources::operand(input, &mut lineage[0]));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let results = in_workspace(workspace, |cx| settle_all(cx, cx.operate(&operator, &inputs)?))?;
        stray(jvm, &mut lineage)?;
        let lineages = vec![lineage[0].clone(); results.len()];
        deliver(jvm, descendants(results, &lineages))
    }

    fn record<'l>(
        jvm: &mut Jvm,
        operator: JObject<'l>,
        into: i64,
        inputs: JLongArray<'l>,
    ) -> Result<JLongArray<'l>> {
        let (operator, inputs) = (adopt(jvm, &operator)?, cells(jvm, &inputs)?);
        deliver(jvm, recording(into)?.operate(operator, &inputs)?)
    }

    fn keep<'l>(jvm: &mut Jvm, handle: i64, keepsake: JObject<'l>) -> Result<()> {
        // SAFETY: both belong to the running method.
        let keepsake = unsafe { Reference::new(jvm.raw(), keepsake.as_raw(), false) }?;
        recording(handle).map(|recording| recording.keep(Box::new(keepsake)))
    }
);

/// The operators in an `Operator[]`.
pub(crate) fn adopt_all(jvm: &mut Jvm, array: &JObjectArray) -> Result<Vec<Arc<dyn Operator>>> {
    let adopt_at = |jvm: &mut Jvm, n| {
        let operator = jvm.with(|env| array.get_element(env, n))?;
        let adopted = adopt(jvm, &operator)?;
        jvm.with(|env| {
            env.delete_local_ref(operator);
            Ok(adopted)
        })
    };
    (0..jvm.with(|env| array.len(env))?).map(|n| adopt_at(jvm, n)).collect()
}

/// Java's signatures make sure that `operator` is one, or is null.
fn adopt(jvm: &mut Jvm, operator: &JObject) -> Result<Arc<dyn Operator>> {
    // SAFETY: both belong to the running method.
    let object = unsafe { Reference::new(jvm.raw(), operator.as_raw(), true) }?;
    let (name, identity) = jvm.with(|env| {
        env.with_local_frame(4, |env| {
            let name = env.get_field(operator, jni_str!("name"), jni_sig!("Ljava/lang/String;"))?;
            let identity = env.get_field(operator, jni_str!("identity"), jni_sig!("J"))?.j()?;
            Ok((env.cast_local::<JString>(name.l()?)?.try_to_string(env)?, identity as u64))
        })
    })?;
    Ok(Arc::new(JvmOperator { object, name, identity, declared: Mutex::default() }))
}

struct JvmOperator {
    object: Reference,
    name: String,
    identity: u64,
    /// Planning asks again, perhaps from a stack on which Java cannot run.
    declared: Mutex<Vec<Arc<Declaration>>>,
}

impl Operator for JvmOperator {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> u64 {
        self.identity
    }

    fn declare(&self, inputs: &[Array]) -> Result<Arc<Declaration>> {
        let spec = |x: &Array| Ok((x.dtype(), Layout::contiguous(x.shape())?));
        let inputs = inputs.iter().map(spec).collect::<Result<Vec<_>>>()?;
        if let Some(known) = locked(&self.declared).iter().find(|known| known.inputs == inputs) {
            return Ok(known.clone());
        }
        let call = Upcall::begin(&self.object)?;
        let words =
            call.words(call.invoke(c"declare", c"([J)[J", &[call.specs(&[&inputs])?])?)?;
        let mut words = &words[..];
        let (outputs, scratch) = (read_specs(&mut words)?, read_specs(&mut words)?);
        ensure!(!outputs.is_empty(), Argument, "an operator must give one output at least");
        let declaration = Arc::new(Declaration { inputs, outputs, scratch });
        let known = &mut *locked(&self.declared);
        known.truncate(REMEMBERED - 1);
        known.insert(0, declaration.clone());
        Ok(declaration)
    }

    fn run(&self, of: &Declaration, read: &[&[u8]], written: &mut [&mut [u8]]) -> Result<()> {
        let read = read.iter().flat_map(|bytes| bytes.chunks(PIECE));
        let written = written.iter_mut().flat_map(|bytes| bytes.chunks_mut(PIECE));
        let pieces = Vec::from_iter(
            (read.map(|piece| (piece.as_ptr().cast_mut(), piece.len())))
                .chain(written.map(|piece| (piece.as_mut_ptr(), piece.len()))),
        );
        let call = Upcall::begin(&self.object)?;
        // SAFETY: the bytes are borrowed until this returns. `Operator.run` never writes to those of an
        // input, lets no other thread use any, and cuts every way to them before it returns or throws.
        let buffers = unsafe { call.buffers(&pieces) }?;
        let arguments = [call.specs(&[&of.inputs, &of.outputs, &of.scratch])?, buffers];
        call.invoke(c"run", c"([J[Ljava/nio/ByteBuffer;)Ljava/lang/Void;", &arguments).map(drop)
    }
}

/// Takes a list of specs from `words`: its length, and then the dtype, the rank and the sizes of each.
fn read_specs(words: &mut &[i64]) -> Result<Vec<Spec>> {
    let mut take = |count: i64| {
        words
            .split_off(..count as usize)
            .ok_or_else(|| error!(Internal, "a declaration is cut short"))
    };
    let count = take(1)?[0];
    POOL.admit((count as usize).saturating_mul(HEADER_BYTES))?;
    let spec = |_| {
        let head = take(2)?;
        let (dtype, shape) = (words::dtype(head[0])?, shape::from_sizes(take(head[1])?)?);
        ensure!(!dtype.is_complex(), DType, "it cannot declare {dtype}. Give the two parts.");
        Ok((dtype, Layout::contiguous(&shape)?))
    };
    (0..count).map(spec).collect()
}

/// One call of a method of an operator, in a frame of local references. It leaves no exception pending.
struct Upcall {
    env: *mut JNIEnv,
    object: jobject,
}

macro_rules! jni {
    ($call:ident.$function:ident($($argument:expr),*)) => {
        ((**$call.env).v1_4.$function)($call.env, $($argument),*)
    };
}

impl Upcall {
    fn begin(operator: &Reference) -> Result<Self> {
        let env = operator.env().ok_or_else(|| {
            error!(
                TooLarge,
                "the thread has too little stack left to run an operator's code here. Give it 512 KiB or more"
            )
        })?;
        // SAFETY: `env` is this thread's. The frame is popped on drop, unless it could not be pushed.
        unsafe {
            let mut call = std::mem::ManuallyDrop::new(Self { env, object: null_mut() });
            jni!(call.PushLocalFrame(8));
            call.checked(())?;
            call.object = jni!(call.NewLocalRef(operator.object));
            let call = std::mem::ManuallyDrop::into_inner(call);
            ensure!(!call.object.is_null(), Closed, "the operator has been collected");
            Ok(call)
        }
    }

    /// `value`, unless Java has thrown. The error then takes that exception along.
    fn checked<T>(&self, value: T) -> Result<T> {
        // SAFETY: `env` is this thread's.
        unsafe {
            if !jni!(self.ExceptionCheck()) {
                return Ok(value);
            }
            let thrown = jni!(self.ExceptionOccurred());
            jni!(self.ExceptionClear());
            Err(Error::thrown(Arc::new(Reference::new(self.env, thrown, false)?)))
        }
    }

    /// Calls a method that takes and gives objects.
    fn invoke(&self, name: &CStr, signature: &CStr, arguments: &[jobject]) -> Result<jobject> {
        let arguments = Vec::from_iter(arguments.iter().map(|&l| jvalue { l }));
        // SAFETY: each of the two callers gives what its signature says.
        unsafe {
            let class = jni!(self.GetObjectClass(self.object));
            let method =
                self.checked(jni!(self.GetMethodID(class, name.as_ptr(), signature.as_ptr())))?;
            self.checked(jni!(self.CallObjectMethodA(self.object, method, arguments.as_ptr())))
        }
    }

    /// A `long[]` of some lists, each as [`read_specs`] takes it.
    fn specs(&self, lists: &[&[Spec]]) -> Result<jobject> {
        let mut words = Vec::new();
        for list in lists {
            words.push(list.len() as i64);
            for (dtype, layout) in *list {
                words.extend([*dtype as i64, layout.rank() as i64]);
                words.extend(layout.shape().iter().map(|&size| size as i64));
            }
        }
        let len =
            i32::try_from(words.len()).map_err(|_| error!(TooLarge, "it has too many arrays"))?;
        // SAFETY: the array has just that length.
        unsafe {
            let array = self.checked(jni!(self.NewLongArray(len)))?;
            jni!(self.SetLongArrayRegion(array, 0, len, words.as_ptr()));
            self.checked(array)
        }
    }

    /// The elements of the `long[]` that `declare` gave.
    fn words(&self, array: jobject) -> Result<Vec<i64>> {
        // SAFETY: that method never gives null, and there is room for all the elements.
        unsafe {
            let len = jni!(self.GetArrayLength(array));
            POOL.admit(len as usize * size_of::<i64>())?;
            let mut words = vec![0; len as usize];
            jni!(self.GetLongArrayRegion(array, 0, len, words.as_mut_ptr()));
            self.checked(words)
        }
    }

    /// A `ByteBuffer[]` over some `pieces` of memory.
    ///
    /// # Safety
    ///
    /// They must be valid for as long as Java uses the buffers.
    unsafe fn buffers(&self, pieces: &[(*mut u8, usize)]) -> Result<jobject> {
        // SAFETY: the caller vouches for the memory, and the array has a place for each piece.
        unsafe {
            let class = self.checked(jni!(self.FindClass(c"java/nio/ByteBuffer".as_ptr())))?;
            let array =
                self.checked(jni!(self.NewObjectArray(pieces.len() as i32, class, null_mut())))?;
            for (n, &(start, len)) in (0..).zip(pieces) {
                let buffer =
                    self.checked(jni!(self.NewDirectByteBuffer(start.cast(), len as i64)))?;
                jni!(self.SetObjectArrayElement(array, n, buffer));
                jni!(self.DeleteLocalRef(buffer));
                self.checked(())?;
            }
            Ok(array)
        }
    }
}

impl Drop for Upcall {
    fn drop(&mut self) {
        // SAFETY: `begin` has pushed it.
        unsafe { jni!(self.PopLocalFrame(null_mut())) };
    }
}
