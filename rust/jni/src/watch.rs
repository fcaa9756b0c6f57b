//! Asking `dev.tenure.internal.scope.Watch` whether the running call has been cancelled.
//!
//! Only Java can say: a virtual thread has no native thread of its own, and an interrupt leaves no
//! trace outside the JVM.

use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

use jni_sys::{JNI_OK, JNI_VERSION_1_8, JNIEnv, JavaVM};
use tenure_ir::cancel::{self, Watcher};
use tenure_ir::ensure;

use crate::boundary::natives;

/// How long a call goes on between two questions, each of which takes a few microseconds.
const INTERVAL: Duration = Duration::from_millis(1);

// The answers of `Watch.state`.
const UNWATCHED: i32 = 0;
const FIRED: i32 = 2;

struct Java(AtomicPtr<JavaVM>);

static JAVA: Java = Java(AtomicPtr::new(null_mut()));

natives!(in scope.Watch:
    fn begin<'l>(jvm: &mut Jvm) -> Result<()> {
        if JAVA.0.load(Acquire).is_null() {
            let (env, mut vm) = (jvm.raw(), null_mut());
            // SAFETY: `env` is that of the running method.
            let status = unsafe { ((**env).v1_1.GetJavaVM)(env, &mut vm) };
            ensure!(status == JNI_OK, Internal, "the JVM cannot be reached: status {status}");
            JAVA.0.store(vm, Release);
        }
        cancel::watch(&JAVA);
        Ok(())
    }

    fn end<'l>(_: &mut Jvm) -> Result<()> {
        cancel::unwatch();
        Ok(())
    }
);

impl Watcher for Java {
    fn is_watching(&self) -> bool {
        self.state().is_some_and(|state| state != UNWATCHED)
    }

    fn has_fired(&self) -> bool {
        thread_local!(static ASKED: Cell<Option<Instant>> = const { Cell::new(None) });
        let now = Instant::now();
        if ASKED.get().is_some_and(|asked| now - asked < INTERVAL) {
            return false;
        }
        ASKED.set(Some(now));
        self.state() == Some(FIRED)
    }
}

impl Java {
    /// `None` if this thread cannot ask: it is not the JVM's, has an exception pending, or has too
    /// little stack left for Java.
    fn state(&self) -> Option<i32> {
        let (vm, mut env) = (self.0.load(Acquire), null_mut());
        // SAFETY: the JVM outlives the library. A thread that it knows polls only inside one of
        // Tenure's native methods, on its own stack and in no critical section.
        unsafe {
            if vm.is_null() || ((**vm).v1_2.GetEnv)(vm, &mut env, JNI_VERSION_1_8) != JNI_OK {
                return None;
            }
            let env = env.cast::<JNIEnv>();
            let jni = &(**env).v1_2;
            if (jni.ExceptionCheck)(env) {
                return None;
            }
            // A reference that was kept would keep the class loader from being collected.
            let class = (jni.FindClass)(env, c"dev/tenure/internal/scope/Watch".as_ptr());
            let state = (!class.is_null())
                .then(|| (jni.GetStaticMethodID)(env, class, c"state".as_ptr(), c"()I".as_ptr()))
                .filter(|method| !method.is_null())
                .map(|method| (jni.CallStaticIntMethodA)(env, class, method, [].as_ptr()));
            // The call itself can go on, and may not be one that anybody can cancel.
            let failed = (jni.ExceptionCheck)(env);
            (jni.ExceptionClear)(env);
            (jni.DeleteLocalRef)(env, class);
            state.filter(|_| !failed)
        }
    }
}
