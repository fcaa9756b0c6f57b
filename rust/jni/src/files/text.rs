//! Paths and names from Java, taken exactly: JNI's own conversion replaces what is not Unicode.

use std::ffi::OsString;
use std::path::PathBuf;

use jni::objects::{JObjectArray, JString};
use jni::{Env, errors};
use tenure_ir::{Result, cancel, error};

use crate::boundary::Jvm;
use crate::pool::POOL;

pub(crate) type Strings<'l> = JObjectArray<'l, JString<'l>>;

/// The path that `PathAccess.toNative` gave, with one of the system's own units in each char.
pub(crate) fn path(jvm: &mut Jvm, path: &JString) -> Result<PathBuf> {
    let units = jvm.with(|env| units(env, path))?;
    #[cfg(unix)]
    let name: OsString = std::os::unix::ffi::OsStringExt::from_vec(
        units.into_iter().map(|unit| unit as u8).collect(),
    );
    #[cfg(windows)]
    let name: OsString = std::os::windows::ffi::OsStringExt::from_wide(&units);
    Ok(name.into())
}

/// Names or metadata. A string that UTF-8 cannot hold is refused, since it would come back changed.
pub(crate) fn strings(jvm: &mut Jvm, array: &Strings) -> Result<Vec<String>> {
    let len = jvm.with(|env| array.len(env))?;
    POOL.admit(len * size_of::<String>())?;
    let mut strings = Vec::with_capacity(len);
    for n in 0..len {
        let units = jvm.with(|env| {
            env.with_local_frame(2, |env| {
                let string = array.get_element(env, n)?;
                units(env, &string)
            })
        })?;
        cancel::poll(256 + units.len());
        POOL.admit(3 * units.len())?;
        strings.push(String::from_utf16(&units).map_err(|_| {
            error!(
                Argument,
                "the text \"{}\" has half of a surrogate pair, which no file can hold. Was it cut \
                 in the middle of a character?",
                escaped(&units)
            )
        })?);
    }
    Ok(strings)
}

/// The start of a string, as Java's source would spell its lone surrogates.
fn escaped(units: &[u16]) -> String {
    let spell = |lone: std::char::DecodeUtf16Error| format!("\\u{:04X}", lone.unpaired_surrogate());
    char::decode_utf16(units.iter().copied())
        .take(80)
        .map(|c| c.map_or_else(spell, String::from))
        .collect()
}

fn units(env: &Env, string: &JString) -> errors::Result<Vec<u16>> {
    if string.is_null() {
        return Err(errors::Error::NullPtr("a string"));
    }
    let (env, string) = (env.get_raw(), string.as_raw());
    // SAFETY: the string is a live reference, and the buffer has room for all of its chars.
    unsafe {
        let len = ((**env).v1_1.GetStringLength)(env, string);
        let mut units = vec![0; len as usize];
        ((**env).v1_2.GetStringRegion)(env, string, 0, len, units.as_mut_ptr());
        Ok(units)
    }
}
