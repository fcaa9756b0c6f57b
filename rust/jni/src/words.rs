//! Decoding arguments from the `long`s into which `dev.tenure.Call` packs them.

use tenure_graph::Lineage;
use tenure_ir::{DType, Index, Number, Result, error};
use tenure_memory::Array;
use tenure_ops::{ParamKind, Selector, Value};

use crate::devices;
use crate::resources::{self, Resource};

/// The words that are left to read, and what to make of the handles among them.
pub(crate) struct Words<'a, R>(pub(crate) &'a [i64], pub(crate) R);

/// Turns handles into arguments.
pub(crate) trait Resolver {
    fn array(&mut self, handle: i64) -> Result<Array>;

    /// Puts an array, a scalar's number or a generator in `slot`, which is [`Value::Absent`].
    fn resource(&mut self, handle: i64, slot: &mut Value) -> Result<()>;
}

/// Gives their present values, and gathers what those descend from.
#[derive(Default)]
pub(crate) struct Eager(pub(crate) Lineage);

impl Resolver for Eager {
    #[inline(always)]
    fn array(&mut self, handle: i64) -> Result<Array> {
        resources::operand(handle, &mut self.0)
    }

    #[inline(always)]
    fn resource(&mut self, handle: i64, slot: &mut Value) -> Result<()> {
        let found = resources::with(handle, |resource| match resource {
            Resource::Array(array) => put(slot, Value::Array(array.clone())).map(|()| true),
            Resource::Scalar(scalar) => put(slot, Value::Number(scalar.get())).map(|()| true),
            Resource::Generator(generator) => {
                put(slot, Value::Generator(generator.clone())).map(|()| true)
            }
            _ => Ok(false),
        });
        if found? { Ok(()) } else { put(slot, Value::Array(self.array(handle)?)) }
    }
}

impl<R: Resolver> Words<'_, R> {
    #[inline(always)]
    fn next(&mut self) -> Result<i64> {
        self.0.split_off_first().copied().ok_or_else(|| error!(Argument, "an argument is missing"))
    }

    /// Decodes one argument into `slot`, which is [`Value::Absent`]. An optional one starts with a
    /// word that says whether it is there.
    #[inline(always)]
    pub(crate) fn read(&mut self, kind: ParamKind, optional: bool, slot: &mut Value) -> Result<()> {
        if optional && self.next()? == 0 {
            return Ok(());
        }
        match (kind, self.next()?) {
            (ParamKind::Array | ParamKind::Generator, handle) => self.1.resource(handle, slot),
            (ParamKind::Operand | ParamKind::Number, HANDLE) => {
                self.next().and_then(|handle| self.1.resource(handle, slot))
            }
            (ParamKind::Operand | ParamKind::Number, tag) => {
                let (dtype, bits) = (dtype(tag)?, self.next()?);
                put(slot, Value::Number(number_of(dtype, bits)))
            }
            (ParamKind::Int | ParamKind::Long, word) => put(slot, Value::Number(Number::Int(word))),
            (ParamKind::Double, bits) => {
                put(slot, Value::Number(Number::Float(f64::from_bits(bits as u64))))
            }
            (ParamKind::Flag, word) => put(slot, Value::Number(Number::Bool(word != 0))),
            (ParamKind::Text, len) => put(slot, Value::Text(self.list(len, Self::character)?)),
            (ParamKind::DType, ordinal) => put(slot, Value::DType(dtype(ordinal)?)),
            (ParamKind::Device, index) => put(slot, Value::Device(devices::decode(index)?)),
            (ParamKind::Axes | ParamKind::Sizes | ParamKind::Pair, len) => {
                put(slot, Value::List(self.list(len, Self::next)?))
            }
            (ParamKind::Arrays, len) => put(
                slot,
                Value::Arrays(
                    self.list(len, |words| words.next().and_then(|handle| words.1.array(handle)))?,
                ),
            ),
            (ParamKind::Indices, len) => {
                let mut items = Vec::with_capacity((len as usize).min(self.0.len()));
                for _ in 0..len {
                    items.push(self.index()?);
                }
                put(slot, Value::Indices(items))
            }
        }
    }

    #[inline(never)]
    fn list<T, L: Default + Extend<T>>(
        &mut self,
        len: i64,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<L> {
        let mut list = L::default();
        for _ in 0..len {
            list.extend([item(self)?]);
        }
        Ok(list)
    }

    fn character(&mut self) -> Result<char> {
        Ok(char::from_u32(self.next()? as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// A tag in three bits, and a bit that says whether the item's numbers are in the rest of the
    /// word. If not, a slice's three numbers follow, or else a position or an array's handle.
    #[inline(always)]
    fn index(&mut self) -> Result<Selector> {
        let word = self.next()?;
        let (tag, is_short) = (word & 7, word & 8 != 0);
        Ok(Selector::Basic(match tag {
            0..4 => {
                let [start, stop, step] = match is_short {
                    true => [word >> 38, word << 26 >> 38, word << 52 >> 56],
                    false => [self.next()?, self.next()?, self.next()?],
                };
                // The two low bits say which bounds are given.
                Index::Slice {
                    start: (tag & 1 != 0).then_some(start),
                    stop: (tag & 2 != 0).then_some(stop),
                    step,
                }
            }
            4 => Index::At(if is_short { word >> 4 } else { self.next()? }),
            5 => Index::NewAxis,
            6 => Index::Ellipsis,
            _ => return self.next().and_then(|handle| self.1.array(handle)).map(Selector::Array),
        }))
    }
}

/// The tag of an operand that is a handle. That of a number is its dtype's ordinal.
const HANDLE: i64 = -1;

/// Writes a value where it is needed. Returning it would copy it just after it is stored, which
/// stalls the processor for as long as a small operation's arithmetic takes.
#[inline(always)]
fn put(slot: &mut Value, value: Value) -> Result<()> {
    std::mem::forget(std::mem::replace(slot, value));
    Ok(())
}

#[inline]
pub(crate) fn dtype(ordinal: i64) -> Result<DType> {
    DType::ALL
        .get(ordinal as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "there is no dtype {ordinal}"))
}

/// The number that a dtype's ordinal and 64 bits stand for.
pub(crate) fn number(tag: i64, bits: i64) -> Result<Number> {
    dtype(tag).map(|dtype| number_of(dtype, bits))
}

#[inline(always)]
fn number_of(dtype: DType, bits: i64) -> Number {
    match dtype {
        DType::Bool => Number::Bool(bits != 0),
        DType::Float64 => Number::Float(f64::from_bits(bits as u64)),
        _ => Number::Int(bits),
    }
}
