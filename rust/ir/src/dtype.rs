//! Element types and NumPy 2's rules for mixing them.

use std::fmt;
use std::ops::RangeInclusive;

/// An element type. The order is that of `dev.tenure.DType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    BFloat16,
    Float32,
    Float64,
}

/// A family of dtypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
}

use DType::*;

impl DType {
    /// Every dtype, in discriminant order.
    pub const ALL: [Self; 13] = [
        Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, BFloat16, Float32,
        Float64,
    ];

    /// NumPy's name for it.
    pub const fn name(self) -> &'static str {
        [
            "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
            "float16", "bfloat16", "float32", "float64",
        ][self as usize]
    }

    /// Bytes per element.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Bool | Int8 | UInt8 => 1,
            Int16 | UInt16 | Float16 | BFloat16 => 2,
            Int32 | UInt32 | Float32 => 4,
            Int64 | UInt64 | Float64 => 8,
        }
    }

    /// Its family.
    #[inline]
    pub const fn kind(self) -> Kind {
        match self {
            Bool => Kind::Bool,
            Int8 | Int16 | Int32 | Int64 => Kind::Signed,
            UInt8 | UInt16 | UInt32 | UInt64 => Kind::Unsigned,
            Float16 | BFloat16 | Float32 | Float64 => Kind::Float,
        }
    }

    /// Whether it is one of the four floating-point types.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), Kind::Float)
    }

    /// Whether it is a signed or unsigned integer type. Booleans are not.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// The values of an integer type, or `None` for any other.
    pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
        let bits = self.size() * 8;
        match self.kind() {
            Kind::Signed => Some(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1),
            Kind::Unsigned => Some(0..=(1 << bits) - 1),
            Kind::Bool | Kind::Float => None,
        }
    }

    /// The type of a result that mixes arrays of the two types: `numpy.promote_types`.
    ///
    /// `bfloat16` mixes as `float16` does, and the two together give `float32`.
    #[inline]
    pub fn promote(self, other: Self) -> Self {
        if self == other { self } else { self.promote_unequal(other) }
    }

    fn promote_unequal(self, other: Self) -> Self {
        let wider = if self.size() >= other.size() { self } else { other };
        match (self.kind(), other.kind()) {
            (Kind::Bool, _) => other,
            (Kind::Float, Kind::Float) if self.size() == other.size() => Float32,
            (a, b) if a == b => wider,
            (Kind::Float, _) if self.size() > other.size() => self,
            (Kind::Float, _) => other.to_float(),
            (Kind::Signed, Kind::Unsigned) if self.size() > other.size() => self,
            (Kind::Signed, Kind::Unsigned) => match other {
                UInt8 => Int16,
                UInt16 => Int32,
                UInt32 => Int64,
                _ => Float64,
            },
            _ => other.promote_unequal(self),
        }
    }

    /// The type in which NumPy gives `exp` and its kin of this type.
    #[inline]
    pub const fn to_float(self) -> Self {
        match self {
            Bool | Int8 | UInt8 => Float16,
            Int16 | UInt16 => Float32,
            Int32 | Int64 | UInt32 | UInt64 => Float64,
            float => float,
        }
    }

    /// The type in which arithmetic on it is done: the 16-bit floats compute in `float32`.
    #[inline]
    pub const fn widened(self) -> Self {
        match self {
            Float16 | BFloat16 => Float32,
            other => other,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
