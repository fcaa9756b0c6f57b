//! Decoding arguments from the `long`s into which `dev.tenure.Call` packs them.

use tenure_core::{ParamKind, Value};
use tenure_ir::{DType, Index, Number, Result, error};

use crate::resources::{self, Resource};

/// The words that are left to read.
pub(crate) struct Words<'a>(pub(crate) &'a [i64]);

impl Words<'_> {
    #[inline(always)]
    fn next(&mut self) -> Result<i64> {
        self.0.split_off_first().copied().ok_or_else(|| error!(Argument, "an argument is missing"))
    }

    /// An optional argument starts with a word that says whether it is there.
    #[inline(always)]
    pub(crate) fn value(&mut self, kind: ParamKind, optional: bool) -> Result<Value> {
        if optional && self.next()? == 0 {
            return Ok(Value::Absent);
        }
        let word = self.next()?;
        Ok(match kind {
            ParamKind::Array | ParamKind::Generator => resource(word)?,
            ParamKind::Operand | ParamKind::Number => match word {
                HANDLE => resource(self.next()?)?,
                _ => Value::Number(number(word, self.next()?)?),
            },
            ParamKind::Int | ParamKind::Long => Value::Number(Number::Int(word)),
            ParamKind::Double => Value::Number(Number::Float(f64::from_bits(word as u64))),
            ParamKind::Flag => Value::Number(Number::Bool(word != 0)),
            ParamKind::DType => Value::DType(dtype(word)?),
            ParamKind::Axes | ParamKind::Sizes => Value::List(self.list(word, Self::next)?),
            ParamKind::Arrays => {
                Value::Arrays(self.list(word, |words| resources::array(words.next()?))?)
            }
            ParamKind::Indices => Value::Indices(self.list(word, Self::index)?),
        })
    }

    #[inline(never)]
    fn list<T, L: FromIterator<T>>(
        &mut self,
        len: i64,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<L> {
        (0..len).map(|_| item(self)).collect()
    }

    /// Four words: a tag, then a position or a slice's three numbers.
    fn index(&mut self) -> Result<Index> {
        let [tag, start, stop, step] = [self.next()?, self.next()?, self.next()?, self.next()?];
        Ok(match tag {
            // The two low bits say which bounds are given.
            0..4 => Index::Slice {
                start: (tag & 1 != 0).then_some(start),
                stop: (tag & 2 != 0).then_some(stop),
                step,
            },
            4 => Index::At(start),
            5 => Index::NewAxis,
            _ => Index::Ellipsis,
        })
    }
}

/// The tag of an operand that is a handle. That of a number is its dtype's ordinal.
const HANDLE: i64 = -1;

#[inline(always)]
fn resource(handle: i64) -> Result<Value> {
    resources::with(handle, |resource| match resource {
        Resource::Array(array) => Ok(Value::Array(array.clone())),
        Resource::Scalar(number) => Ok(Value::Number(*number)),
        Resource::Generator(generator) => Ok(Value::Generator(generator.clone())),
        Resource::Arena(_) => Err(resources::wrong_kind()),
    })
}

#[inline]
pub(crate) fn dtype(ordinal: i64) -> Result<DType> {
    DType::ALL
        .get(ordinal as usize)
        .copied()
        .ok_or_else(|| error!(Argument, "there is no dtype {ordinal}"))
}

/// The number that a dtype's ordinal and 64 bits stand for.
#[inline]
pub(crate) fn number(tag: i64, bits: i64) -> Result<Number> {
    Ok(match dtype(tag)? {
        DType::Bool => Number::Bool(bits != 0),
        DType::Float64 => Number::Float(f64::from_bits(bits as u64)),
        _ => Number::Int(bits),
    })
}
