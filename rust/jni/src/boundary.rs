//! The one place where errors and panics become Java exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use jni::objects::{JClass, JLongArray, JString};
use jni::{Env, EnvUnowned, JValue, jni_sig, jni_str};
use tenure_ir::cancel::Stopped;
use tenure_ir::{Error, Result, error};

use crate::references::Reference;

/// The JNI environment of the native method that is running. Hot methods never touch it.
pub(crate) struct Jvm<'local>(EnvUnowned<'local>);

impl<'local> Jvm<'local> {
    pub(crate) fn raw(&self) -> *mut jni_sys::JNIEnv {
        self.0.as_raw()
    }

    /// Runs `f` with the checked JNI interface, which takes some 60 ns to set up.
    pub(crate) fn with<T>(
        &mut self,
        f: impl FnOnce(&mut Env<'local>) -> jni::errors::Result<T>,
    ) -> Result<T> {
        match self.0.with_env(f).into_outcome() {
            jni::Outcome::Ok(value) => Ok(value),
            jni::Outcome::Err(cause) => {
                Err(error!(Internal, "a call into the JVM failed: {cause}"))
            }
            jni::Outcome::Panic(payload) => Err(from_panic(payload)),
        }
    }

    pub(crate) fn string(&mut self, string: &JString) -> Result<String> {
        self.with(|env| string.try_to_string(env))
    }

    pub(crate) fn new_longs(&mut self, values: &[i64]) -> Result<JLongArray<'local>> {
        self.with(|env| {
            let array = env.new_long_array(values.len())?;
            array.set_region(env, 0, values).map(|()| array)
        })
    }
}

/// Runs the body of a native method. If it fails, panics or is stopped, it has freed what it took, and
/// Java gets an exception and ignores the default that is returned.
#[inline(always)]
pub(crate) fn guard<'local, T: Default>(
    env: EnvUnowned<'local>,
    class: JClass<'local>,
    body: impl FnOnce(&mut Jvm<'local>) -> Result<T>,
) -> T {
    let mut jvm = Jvm(env);
    let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut jvm)));
    outcome.unwrap_or_else(|payload| Err(from_panic(payload))).unwrap_or_else(|error| {
        throw(&mut jvm, &class, &error);
        T::default()
    })
}

#[cold]
fn from_panic(payload: Box<dyn Any + Send>) -> Error {
    if payload.is::<Stopped>() {
        return error!(Cancelled, "the call was cancelled");
    }
    if let Some(error) = payload.downcast_ref::<Error>() {
        return error.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    error!(Internal, "a bug in Tenure stopped this call, and nothing was lost: {text}")
}

/// Has `NativeMethods.fail` throw. An exception that the JVM has already raised is left to stand, and
/// one that the error carries is thrown as it is.
#[cold]
fn throw(jvm: &mut Jvm, class: &JClass, error: &Error) {
    let _ends_with_an_exception_pending = jvm.with(|env| {
        if env.exception_check() {
            return Ok(());
        }
        if let Some(thrown) = error.cause::<Reference>() {
            let env = env.get_raw();
            // SAFETY: it refers to the exception that an operator's code threw.
            unsafe { ((**env).v1_1.Throw)(env, thrown.object) };
            return Ok(());
        }
        let message = env.new_string(error.to_string())?;
        let arguments = [JValue::Int(error.kind() as i32), JValue::Object(&message)];
        env.call_static_method(
            class,
            jni_str!("fail"),
            jni_sig!("(ILjava/lang/String;)V"),
            &arguments,
        )?;
        Ok(())
    });
}

/// Exports functions as the static native methods of the same names, each inside [`guard`]. They
/// belong to `Native`, unless the list begins with another class under `dev.tenure.internal`, as
/// in `in bridge.NativeFiles:`.
macro_rules! natives {
    (in $($class:ident).+: $($methods:tt)+) => {
        natives!(@ concat!("Java_dev_tenure_internal_", $(stringify!($class), "_"),+), $($methods)+);
    };
    (@ $prefix:expr, $(
        $(#[doc = $doc:literal])*
        fn $name:ident<$local:lifetime>($jvm:tt: &mut Jvm $(, $param:ident: $type:ty)* $(,)?)
            -> Result<$result:ty> $body:block
    )+) => {$(
        $(#[doc = $doc])*
        #[unsafe(export_name = concat!($prefix, stringify!($name)))]
        #[allow(non_snake_case, reason = "it is the Java method's name")]
        extern "system" fn $name<$local>(
            env: jni::EnvUnowned<$local>,
            class: jni::objects::JClass<$local>,
            $($param: $type),*
        ) -> $result {
            $crate::boundary::guard(env, class, #[inline(always)] |$jvm| $body)
        }
    )+};
    ($($methods:tt)+) => { natives!(in bridge.Native: $($methods)+); };
}

pub(crate) use natives;
