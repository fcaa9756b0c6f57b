//! The types that an operation's parameters may have, and their dynamic form.

use smallvec::SmallVec;
use tenure_ir::{DType, Device, Error, Index, Number, Result, error};
use tenure_memory::Array;

use crate::{Generator, Operand, Selector};

/// Axis numbers as the caller gave them: Java's `int[]`.
#[derive(Clone, Copy)]
pub struct Axes<'a>(pub &'a [i64]);

/// A shape as the caller gave it: Java's `long...` or `Shape`.
#[derive(Clone, Copy)]
pub struct Sizes<'a>(pub &'a [i64]);

/// One number or several, as for the height and the width: Java's `int` or `int[]`.
#[derive(Clone, Copy)]
pub struct Pair<'a>(pub &'a [i64]);

/// An operand whose number is a position or a count: Java's `NDArray` or `long`.
pub type ArrayOrLong<'a> = Operand<'a>;

/// An operand whose number is a truth value: Java's `NDArray` or `boolean`.
pub type ArrayOrFlag<'a> = Operand<'a>;

/// What a parameter takes, which decides its Java types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// `&Array`: an `NDArray`.
    Array,
    /// `&[Array]`: a `List<NDArray>`.
    Arrays,
    /// [`Operand`]: an `NDArray`, or whatever [`Self::Number`] takes.
    Operand,
    /// [`Number`]: a `double`, a `long` or a `Scalar`.
    Number,
    /// `i32`: an `int`, such as an axis.
    Int,
    /// `i64`: a `long`, such as a size.
    Long,
    /// `f64`: a `double`.
    Double,
    /// `bool`: a `boolean`.
    Flag,
    /// `&str`: a `String`.
    Text,
    /// [`DType`]: a `DType`.
    DType,
    /// [`Device`]: a `Device`.
    Device,
    /// [`Axes`].
    Axes,
    /// [`Sizes`].
    Sizes,
    /// [`Pair`].
    Pair,
    /// `&[Selector]`: `Index...`, or the same as a `String`.
    Indices,
    /// `&Generator`: a `Generator`.
    Generator,
}

/// An argument of any kind.
#[derive(Clone)]
pub enum Value {
    /// An optional argument that was left out.
    Absent,
    /// For an `Array` or an `Operand`.
    Array(Array),
    /// For `Arrays`.
    Arrays(Vec<Array>),
    /// For an `Operand`, a `Number`, an `Int`, a `Long`, a `Double` or a `Flag`.
    Number(Number),
    /// For a `Text`.
    Text(String),
    /// For a `DType`.
    DType(DType),
    /// For a `Device`.
    Device(Device),
    /// For `Axes`, `Sizes` or a `Pair`.
    List(SmallVec<[i64; 4]>),
    /// For `Indices`.
    Indices(Vec<Selector>),
    /// For a `Generator`.
    Generator(Generator),
}

impl Value {
    /// Whether it asks for no device but the CPU, and has nothing complex.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        match self {
            Self::Array(array) => is_plain(array),
            Self::Arrays(_) | Self::Indices(_) => self.is_all_plain(),
            Self::DType(dtype) => !dtype.is_complex(),
            Self::Device(device) => *device == Device::Cpu,
            _ => true,
        }
    }

    #[inline(never)]
    fn is_all_plain(&self) -> bool {
        self.arrays().all(is_plain)
    }

    /// The dtype that it is, or that of each array in it.
    pub(crate) fn dtypes(&self) -> impl Iterator<Item = DType> {
        let own = if let &Self::DType(dtype) = self { Some(dtype) } else { None };
        self.arrays().map(Array::dtype).chain(own)
    }

    /// The device of each array in it.
    pub(crate) fn devices(&self) -> impl Iterator<Item = Device> {
        self.arrays().map(Array::device)
    }

    fn arrays(&self) -> impl Iterator<Item = &Array> {
        let (arrays, items) = match self {
            Self::Array(array) => (std::slice::from_ref(array), &[][..]),
            Self::Arrays(arrays) => (&arrays[..], &[][..]),
            Self::Indices(items) => (&[][..], &items[..]),
            _ => Default::default(),
        };
        arrays.iter().chain(items.iter().filter_map(Selector::array))
    }

    /// Calls `visit` with each array in it, in order.
    pub fn for_each_array(&mut self, mut visit: impl FnMut(&mut Array)) {
        match self {
            Self::Array(array) => visit(array),
            Self::Arrays(arrays) => arrays.iter_mut().for_each(visit),
            Self::Indices(items) => items.iter_mut().for_each(|item| {
                if let Selector::Array(array) = item {
                    visit(array);
                }
            }),
            _ => (),
        }
    }

    /// Puts `integers` in its place, or in that of one `part` of it. It must have their kind already.
    ///
    /// The parts of a list are its items. An index has three for each item: the position or the
    /// start, the stop, and the step.
    pub fn set_integers(&mut self, part: Option<usize>, integers: &[i64]) -> Result<()> {
        let one = || match integers {
            &[integer] => Ok(integer),
            _ => {
                Err(error!(Shape, "an array of {} elements stands for one integer", integers.len()))
            }
        };
        match (self, part) {
            (Self::Number(Number::Int(int)), None) => *int = one()?,
            (Self::List(list), None) => *list = integers.into(),
            (Self::List(list), Some(n)) => *list.get_mut(n).ok_or_else(mismatch)? = one()?,
            (Self::Indices(items), Some(n)) => match (items.get_mut(n / 3), n % 3) {
                (Some(Selector::Basic(Index::At(at))), 0) => *at = one()?,
                (Some(Selector::Basic(Index::Slice { start, .. })), 0) => *start = Some(one()?),
                (Some(Selector::Basic(Index::Slice { stop, .. })), 1) => *stop = Some(one()?),
                (Some(Selector::Basic(Index::Slice { step, .. })), 2) => *step = one()?,
                _ => return Err(mismatch()),
            },
            _ => return Err(mismatch()),
        }
        Ok(())
    }
}

#[inline(always)]
fn is_plain(x: &Array) -> bool {
    x.device() == Device::Cpu && !x.dtype().is_complex()
}

/// A type that `operations!` accepts for a parameter.
pub(crate) trait Parameter<'a>: Sized {
    const KIND: ParamKind;
    const OPTIONAL: bool = false;

    fn from_value(value: &'a Value) -> Option<Self>;
}

pub(crate) fn mismatch() -> Error {
    error!(Argument, "the arguments do not match the parameters")
}

macro_rules! parameters {
    ($($kind:ident: $type:ty { $($pattern:pat => $result:expr),+ })+) => {$(
        impl<'a> Parameter<'a> for $type {
            const KIND: ParamKind = ParamKind::$kind;

            #[inline]
            fn from_value(value: &'a Value) -> Option<Self> {
                match value {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }
        }
    )+};
}

parameters! {
    Array: &'a Array { Value::Array(array) => array }
    Arrays: &'a [Array] { Value::Arrays(arrays) => arrays }
    Operand: Operand<'a> { Value::Array(array) => array.into(), &Value::Number(number) => number.into() }
    Number: Number { &Value::Number(number) => number }
    Int: i32 { &Value::Number(Number::Int(int)) => int.try_into().ok()? }
    Long: i64 { &Value::Number(Number::Int(long)) => long }
    Double: f64 { Value::Number(number) => number.to_f64() }
    Flag: bool { &Value::Number(Number::Bool(flag)) => flag }
    Text: &'a str { Value::Text(text) => text }
    DType: DType { &Value::DType(dtype) => dtype }
    Device: Device { &Value::Device(device) => device }
    Axes: Axes<'a> { Value::List(list) => Axes(list) }
    Sizes: Sizes<'a> { Value::List(list) => Sizes(list) }
    Pair: Pair<'a> { Value::List(list) => Pair(list) }
    Indices: &'a [Selector] { Value::Indices(indices) => indices }
    Generator: &'a Generator { Value::Generator(generator) => generator }
}

impl<'a, T: Parameter<'a>> Parameter<'a> for Option<T> {
    const KIND: ParamKind = T::KIND;
    const OPTIONAL: bool = true;

    #[inline]
    fn from_value(value: &'a Value) -> Option<Self> {
        match value {
            Value::Absent => Some(None),
            value => T::from_value(value).map(Some),
        }
    }
}
