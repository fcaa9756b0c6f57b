//! The native methods of `dev.tenure.text.NativeText`.
//!
//! This is a library of its own, so that only those who use text carry it. Java holds tokenizers by
//! number, and text crosses as UTF-8. Java also counts the memory, under the core's limit.

mod heap;
mod template;
mod tokenizer;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Once, PoisonError, RwLock};

use jni::objects::{JByteArray, JClass, JIntArray};
use jni::{Env, EnvUnowned, JValue, jni_sig, jni_str};
use tokenizers::Result;

use crate::tokenizer::{Loaded, Request};

/// The stack that a call needs, and what it gets if a JVM's thread has less left.
const STACK: [usize; 2] = [256 << 10, 2 << 20];

static TOKENIZERS: RwLock<BTreeMap<i64, Arc<Loaded>>> = RwLock::new(BTreeMap::new());

/// Runs `work`, which must not use the JNI environment, with a tokenizer. It keeps its own reference, so
/// a close on another thread cannot pull that away.
fn with<T>(id: i64, work: impl FnOnce(&Loaded) -> Result<T>) -> Result<T> {
    stacker::maybe_grow(STACK[0], STACK[1], || {
        let found = TOKENIZERS.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        work(&*found.ok_or("it is closed")?)
    })
}

/// Has `NativeText.fail` throw if `body` fails or panics.
fn guard<'l, T: Default>(
    mut env: EnvUnowned<'l>,
    class: &JClass<'l>,
    body: impl FnOnce(&mut Env<'l>) -> Result<T>,
) -> T {
    // The libraries panic on some bad files, and Java reports that.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| panic::set_hook(Box::new(|_| ())));
    let outcome = env.with_env(|env| {
        let message = match panic::catch_unwind(AssertUnwindSafe(|| body(env))) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error.to_string(),
            Err(payload) => match payload.downcast::<String>() {
                Ok(text) => *text,
                Err(other) => other.downcast_ref::<&str>().unwrap_or(&"no reason").to_string(),
            },
        };
        if !env.exception_check() {
            let message = env.new_string(format!("{message:.500}"))?;
            let signature = jni_sig!("(Ljava/lang/String;)V");
            env.call_static_method(
                class,
                jni_str!("fail"),
                signature,
                &[JValue::Object(&message)],
            )?;
        }
        Ok::<_, jni::errors::Error>(T::default())
    });
    match outcome.into_outcome() {
        jni::Outcome::Ok(value) => value,
        _ => T::default(),
    }
}

fn text(env: &Env, bytes: &JByteArray) -> Result<String> {
    Ok(String::from_utf8(env.convert_byte_array(bytes)?)?)
}

macro_rules! natives {
    ($(fn $name:ident<$local:lifetime>($env:tt $(, $param:ident: $type:ty)* $(,)?) -> $result:ty $body:block)+) => {$(
        #[unsafe(export_name = concat!("Java_dev_tenure_text_NativeText_", stringify!($name)))]
        extern "system" fn $name<$local>(env: EnvUnowned<$local>, class: JClass<$local>, $($param: $type),*) -> $result {
            guard(env, &class, |$env| $body)
        }
    )+};
}

natives!(
    fn load<'l>(env, json: JByteArray<'l>) -> i64 {
        static LAST: AtomicI64 = AtomicI64::new(0);
        let json = env.convert_byte_array(&json)?;
        let loaded = Arc::new(Loaded::parse(&json)?);
        heap::trim();
        let id = LAST.fetch_add(1, Ordering::Relaxed) + 1;
        TOKENIZERS.write().unwrap_or_else(PoisonError::into_inner).insert(id, loaded);
        Ok(id)
    }

    fn free<'l>(_, id: i64) -> () {
        let loaded = TOKENIZERS.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
        stacker::maybe_grow(STACK[0], STACK[1], || drop(loaded));
        Ok(())
    }

    fn describe<'l>(env, id: i64) -> JByteArray<'l> {
        Ok(env.byte_array_from_slice(with(id, |loaded| Ok(loaded.describe()))?.as_bytes())?)
    }

    fn encode<'l>(
        env,
        id: i64,
        first: JByteArray<'l>,
        second: JByteArray<'l>,
        adds_special: bool,
        is_plain: bool,
        most: i32,
        mark: i32,
    ) -> JIntArray<'l> {
        let first = text(env, &first)?;
        let second = (!second.is_null()).then(|| text(env, &second)).transpose()?;
        let request = Request { adds_special, is_plain, most: most as usize, mark: char::from_u32(mark as u32) };
        let numbers = with(id, |loaded| loaded.encode(&first, second.as_deref(), request))?;
        let array = env.new_int_array(numbers.len())?;
        array.set_region(env, 0, &numbers)?;
        Ok(array)
    }

    fn decode<'l>(env, id: i64, tokens: JIntArray<'l>, skips_special: bool) -> JByteArray<'l> {
        let mut numbers = vec![0; tokens.len(env)?];
        tokens.get_region(env, 0, &mut numbers)?;
        let tokens: Vec<_> = numbers.into_iter().map(|token| token as u32).collect();
        let text = with(id, |loaded| loaded.tokenizer.decode(&tokens, skips_special))?;
        Ok(env.byte_array_from_slice(text.as_bytes())?)
    }

    fn number<'l>(env, id: i64, token: JByteArray<'l>) -> i64 {
        let token = text(env, &token)?;
        with(id, |loaded| Ok(loaded.tokenizer.token_to_id(&token).map_or(-1, i64::from)))
    }

    fn spelling<'l>(env, id: i64, token: i32) -> JByteArray<'l> {
        match with(id, |loaded| Ok(loaded.tokenizer.id_to_token(token as u32)))? {
            Some(text) => Ok(env.byte_array_from_slice(text.as_bytes())?),
            None => Ok(JByteArray::default()),
        }
    }

    fn render<'l>(env, source: JByteArray<'l>, variables: JByteArray<'l>, date: JByteArray<'l>) -> JByteArray<'l> {
        let [source, variables, date] = [text(env, &source)?, text(env, &variables)?, text(env, &date)?];
        let rendered = template::render(&source, &variables, &date)?;
        Ok(env.byte_array_from_slice(rendered.as_bytes())?)
    }
);
