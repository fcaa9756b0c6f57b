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

/// Parsers recurse, and a JVM's thread may have little stack left.
const STACK: usize = 16 << 20;
const STACK_TO_ENCODE: usize = 256 << 10;

static TOKENIZERS: RwLock<BTreeMap<i64, Arc<Loaded>>> = RwLock::new(BTreeMap::new());

/// A call keeps its own reference, so a close on another thread cannot pull it away.
fn find(id: i64) -> Result<Arc<Loaded>> {
    let table = TOKENIZERS.read().unwrap_or_else(PoisonError::into_inner);
    Ok(table.get(&id).ok_or("it is closed")?.clone())
}

/// Runs `work` apart from the JNI environment, on a stack with so many `bytes` free.
fn deep<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, STACK, work)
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
        let loaded = Arc::new(deep(STACK, || Loaded::parse(&json))?);
        heap::trim();
        let id = LAST.fetch_add(1, Ordering::Relaxed) + 1;
        TOKENIZERS.write().unwrap_or_else(PoisonError::into_inner).insert(id, loaded);
        Ok(id)
    }

    fn free<'l>(_, id: i64) -> () {
        let loaded = TOKENIZERS.write().unwrap_or_else(PoisonError::into_inner).remove(&id);
        deep(STACK_TO_ENCODE, || drop(loaded));
        Ok(())
    }

    fn describe<'l>(env, id: i64) -> JByteArray<'l> {
        Ok(env.byte_array_from_slice(find(id)?.describe().as_bytes())?)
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
        let (loaded, first) = (find(id)?, text(env, &first)?);
        let second = (!second.is_null()).then(|| text(env, &second)).transpose()?;
        let request = Request { adds_special, is_plain, most: most as usize, mark: char::from_u32(mark as u32) };
        let numbers = deep(STACK_TO_ENCODE, || loaded.encode(&first, second.as_deref(), request))?;
        let array = env.new_int_array(numbers.len())?;
        array.set_region(env, 0, &numbers)?;
        Ok(array)
    }

    fn decode<'l>(env, id: i64, tokens: JIntArray<'l>, skips_special: bool) -> JByteArray<'l> {
        let (loaded, mut numbers) = (find(id)?, vec![0; tokens.len(env)?]);
        tokens.get_region(env, 0, &mut numbers)?;
        let tokens: Vec<_> = numbers.into_iter().map(|token| token as u32).collect();
        let text = deep(STACK_TO_ENCODE, || loaded.tokenizer.decode(&tokens, skips_special))?;
        Ok(env.byte_array_from_slice(text.as_bytes())?)
    }

    fn number<'l>(env, id: i64, token: JByteArray<'l>) -> i64 {
        Ok(find(id)?.tokenizer.token_to_id(&text(env, &token)?).map_or(-1, i64::from))
    }

    fn spelling<'l>(env, id: i64, token: i32) -> JByteArray<'l> {
        match find(id)?.tokenizer.id_to_token(token as u32) {
            Some(text) => Ok(env.byte_array_from_slice(text.as_bytes())?),
            None => Ok(JByteArray::default()),
        }
    }

    fn render<'l>(env, source: JByteArray<'l>, variables: JByteArray<'l>, date: JByteArray<'l>) -> JByteArray<'l> {
        let [source, variables, date] = [text(env, &source)?, text(env, &variables)?, text(env, &date)?];
        let rendered = deep(STACK, || template::render(&source, &variables, &date))?;
        Ok(env.byte_array_from_slice(rendered.as_bytes())?)
    }
);
