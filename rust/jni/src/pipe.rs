//! Reading and writing through `dev.tenure.internal.io.Pipe`, which is Java code.
//!
//! What that code throws stays pending while Rust unwinds by an error, so it is what the caller
//! catches. No lock may be held across a call, since the code may block or use Tenure itself.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use bytemuck::{cast_slice, cast_slice_mut};
use jni::objects::{JByteArray, JObject};
use jni::{Env, JValue, jni_sig, jni_str};
use tenure_formats::Supply;
use tenure_ir::{ErrorKind, Result, cancel};

use crate::boundary::Jvm;
use crate::resources::on_host;

/// The most bytes in one call: a whole number of any element, and small enough for the cache.
pub(crate) const PIECE: usize = 64 << 10;

pub(crate) struct Pipe<'a, 'l>(RefCell<Link<'a, 'l>>);

struct Link<'a, 'l> {
    jvm: &'a mut Jvm<'l>,
    object: &'a JObject<'l>,
    /// The Java array that the bytes pass through, and its length. It grows on demand.
    piece: (JByteArray<'l>, usize),
}

/// Runs `f` with a pipe over `object`, and with memory that asks it for room when there is none.
pub(crate) fn through<'l, T>(
    jvm: &mut Jvm<'l>,
    object: &JObject<'l>,
    workspace: i64,
    f: impl FnOnce(Supply, &Pipe) -> Result<T>,
) -> Result<T> {
    let pipe = Pipe(RefCell::new(Link { jvm, object, piece: Default::default() }));
    let make_room = || pipe.call(0, |env, object, _| call_make_room(env, object));
    on_host(workspace, |cx| {
        f(Supply { allocator: cx.allocator(), make_room: Some(&make_room) }, &pipe)
    })
}

/// As [`Supply::retrying`], for a step before or after a transfer through `object`.
pub(crate) fn beside<'l, T>(
    jvm: &mut Jvm<'l>,
    object: &JObject<'l>,
    mut step: impl FnMut(&mut Jvm<'l>) -> Result<T>,
) -> Result<T> {
    match step(jvm) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => {
            jvm.with(|env| call_make_room(env, object))?;
            step(jvm)
        }
        result => result,
    }
}

impl Pipe<'_, '_> {
    /// Runs `f` on the object and a piece of at least `len` bytes.
    fn call<T>(
        &self,
        len: usize,
        f: impl FnOnce(&mut Env, &JObject, &JByteArray) -> jni::errors::Result<T>,
    ) -> Result<T> {
        let Link { jvm, object, piece } = &mut *self.0.borrow_mut();
        jvm.with(|env| {
            if env.exception_check() {
                return Err(jni::errors::Error::JavaException);
            }
            if piece.1 < len {
                let len = len.next_power_of_two();
                let (outgrown, _) = std::mem::replace(piece, (env.new_byte_array(len)?, len));
                env.delete_local_ref(outgrown);
            }
            env.with_local_frame(4, |env| f(env, object, &piece.0))
        })
    }
}

fn call_make_room(env: &mut Env, object: &JObject) -> jni::errors::Result<()> {
    env.call_method(object, jni_str!("makeRoom"), jni_sig!("()V"), &[]).map(drop)
}

fn call_move(
    env: &mut Env,
    object: &JObject,
    piece: &JByteArray,
    len: usize,
) -> jni::errors::Result<i32> {
    let arguments = [JValue::Object(piece), JValue::Int(len as i32)];
    env.call_method(object, jni_str!("move"), jni_sig!("([BI)I"), &arguments)?.i()
}

impl Read for &Pipe<'_, '_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = out.len().min(PIECE);
        if len == 0 {
            return Ok(0);
        }
        cancel::poll(cancel::STEP);
        let count = self.call(len, |env, object, piece| {
            let count = call_move(env, object, piece, len)? as usize;
            if count <= len {
                piece.get_region(env, 0, cast_slice_mut(&mut out[..count]))?;
            }
            Ok(count)
        });
        match count.map_err(io::Error::other)? {
            count if count <= len => Ok(count),
            _ => Err(io::Error::other("the stream claims more bytes than it was asked for")),
        }
    }
}

impl Write for &Pipe<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(PIECE);
        if len == 0 {
            return Ok(0);
        }
        cancel::poll(cancel::STEP);
        let moved = self.call(len, |env, object, piece| {
            piece.set_region(env, 0, cast_slice(&bytes[..len]))?;
            call_move(env, object, piece, len)
        });
        moved.map(|_| len).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
