//! References to Java objects that outlast a native method.

use std::ptr::null_mut;
use std::sync::Mutex;

use jni_sys::{JNI_OK, JNI_VERSION_1_8, JNIEnv, JavaVM, jobject};
use tenure_backend::is_on_own_stack;
use tenure_ir::{Result, ensure, locked};

/// Those that were dropped where the JVM could not be called.
static ORPHANS: Mutex<Vec<Reference>> = Mutex::new(Vec::new());

/// A global reference, which is deleted when it is dropped.
pub(crate) struct Reference {
    vm: *mut JavaVM,
    pub(crate) object: jobject,
    is_weak: bool,
}

// SAFETY: a JVM and its global references serve on any thread.
unsafe impl Send for Reference {}
// SAFETY: as above, and nothing changes it.
unsafe impl Sync for Reference {}

impl Reference {
    /// One that keeps `object` alive, unless it `is_weak`.
    ///
    /// # Safety
    ///
    /// `env` must be this thread's, and `object` a reference that it may use.
    pub(crate) unsafe fn new(env: *mut JNIEnv, object: jobject, is_weak: bool) -> Result<Self> {
        drop(std::mem::take(&mut *locked(&ORPHANS)));
        let mut vm = null_mut();
        // SAFETY: the caller vouches for both.
        let object = unsafe {
            let jni = &(**env).v1_2;
            ensure!((jni.GetJavaVM)(env, &mut vm) == JNI_OK, Internal, "the JVM cannot be reached");
            (if is_weak { jni.NewWeakGlobalRef } else { jni.NewGlobalRef })(env, object)
        };
        ensure!(
            !object.is_null(),
            Argument,
            "an object is null, or the JVM has no room to refer to it"
        );
        Ok(Self { vm, object, is_weak })
    }

    /// This thread's environment, if it may call into the JVM from where it is.
    pub(crate) fn env(&self) -> Option<*mut JNIEnv> {
        let mut env = null_mut();
        // SAFETY: the JVM outlives the library.
        let is_known = is_on_own_stack()
            && unsafe { ((**self.vm).v1_2.GetEnv)(self.vm, &mut env, JNI_VERSION_1_8) } == JNI_OK;
        is_known.then(|| env.cast())
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        let Some(env) = self.env() else {
            return locked(&ORPHANS).push(Self { ..*self });
        };
        // SAFETY: it is a reference of this kind, and deleting one is allowed while an exception is pending.
        unsafe {
            let jni = &(**env).v1_2;
            (if self.is_weak { jni.DeleteWeakGlobalRef } else { jni.DeleteGlobalRef })(
                env,
                self.object,
            );
        }
    }
}
